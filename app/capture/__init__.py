"""Taking a visit's photos, without Qt. `flow.py` is the place to start."""
