"""The open visit and its rules, without Qt. `open_visit.py` is the place to start."""
