"""Fitting the bundled colour grades and the network for cracks and tooth marks."""
