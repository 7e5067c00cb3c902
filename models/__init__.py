"""Pixels and numbers in, results out."""
