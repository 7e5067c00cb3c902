"""Risk for each condition, from model packs, with its explanation."""
