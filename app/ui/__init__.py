"""The window. Widgets show state and forward intent; rules live outside this package."""
