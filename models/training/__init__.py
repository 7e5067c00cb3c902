"""Training a model pack on a clinic's cohort. `run.py` is the place to start."""
