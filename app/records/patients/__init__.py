"""Registering and finding patients, and their consent."""
