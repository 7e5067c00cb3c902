"""Cameras behind one interface (`camera.py`), and the thread that owns one (`link.py`)."""
