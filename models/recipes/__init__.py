"""The recipes of the shipped weights and pictures. A clinic never runs these."""
