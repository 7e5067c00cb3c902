"""Rebuilding every shipped weight from a clinic's own data. See `docs/weights.md`."""
