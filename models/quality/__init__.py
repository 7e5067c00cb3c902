"""Is this picture good enough to analyse? A photo gets the live view's check, and a little more."""

from models.quality.inspector import Inspection, Inspector
from models.quality.verdict import Problem

__all__ = ["Inspection", "Inspector", "Problem"]
