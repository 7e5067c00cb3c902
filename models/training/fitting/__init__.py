"""One fit of a method, and its conversion into a pack's files."""
