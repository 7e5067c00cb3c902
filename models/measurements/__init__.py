"""Colour, texture and shape, as numbers. Record any change to a value in `versions.py`."""

from models.measurements.names import describe
from models.measurements.values import measure

__all__ = ["describe", "measure"]
