"""Is this picture good enough to analyse? The same check runs on the live view and on the photo."""

from models.quality.inspector import Inspector
from models.quality.problem import Inspection, Problem

__all__ = ["Inspection", "Inspector", "Problem"]
