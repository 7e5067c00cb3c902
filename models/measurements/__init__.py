"""Colour, texture and shape, as numbers."""

from models.measurements.names import describe
from models.measurements.values import measure

VERSION = 1  # raise it with any change to a value: packs and trends hold the version that they were made with

__all__ = ["VERSION", "describe", "measure"]
