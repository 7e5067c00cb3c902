"""The recipes of the shipped weights and pictures. The station never imports these."""
