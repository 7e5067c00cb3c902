"""The manual, as the Help window shows it."""
