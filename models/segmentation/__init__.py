"""Finding the tongue and the regions of the face."""
