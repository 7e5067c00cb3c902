"""Shipped data (weights, cards, profiles, translations, pictures), and the little that every layer uses."""

from pathlib import Path

FOLDER = Path(__file__).parent
