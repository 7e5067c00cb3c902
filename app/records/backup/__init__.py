"""Backups: making, restoring, and how the last one went."""
