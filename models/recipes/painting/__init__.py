"""Rare signs, painted on real tongues so that a network has examples of them, and their masks.

A painter takes a `Subject`'s picture and mask. It returns a new picture, and a map from 0 to 1 of what it
painted, which lies within the mask.
"""

from models.recipes.painting.coatings import grey_black, peeling, thick_coating
from models.recipes.painting.distractions import harmless
from models.recipes.painting.lesions import lesion, stasis

__all__ = ["grey_black", "harmless", "lesion", "peeling", "stasis", "thick_coating"]
