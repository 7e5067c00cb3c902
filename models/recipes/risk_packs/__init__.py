"""The recipe of the bundled packs, which need no photos."""
