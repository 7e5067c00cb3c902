"""Predictions for patients that a model never saw, and the gate that rests on them."""
