"""Recipes that build the shipped weights and the model packs."""
