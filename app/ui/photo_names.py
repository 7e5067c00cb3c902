"""What the window calls each of a visit's photos."""

from app.records.entities import PhotoKind
from app.screening.presentation import VIEW_NAMES
from resources.language import Text, text

PHOTO_NAMES: dict[PhotoKind, Text] = {**VIEW_NAMES, "veins": text("Veins")}  # type: ignore[dict-item]
