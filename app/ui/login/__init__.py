"""The way in: first start, login, the lock, a forgotten password, and restoring a backup."""
