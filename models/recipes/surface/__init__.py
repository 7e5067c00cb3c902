"""The recipe of the surface reader. See the card in `resources/surface_reader/`."""
