"""Putting the records right: merging, moving, freezing, erasing and verifying."""
