"""One visit, from the patient's details to paper."""
