"""Every item of an inspection, and the tongue's zones. An item or a grade is retired, never removed."""

from dataclasses import dataclass

from models.findings.face_items import FACE_ITEMS
from models.findings.item import Item
from models.findings.physician_items import PHYSICIAN_ITEMS
from models.findings.tongue_items import TONGUE_ITEMS
from resources.language import Text, text

ITEMS: dict[str, Item] = {item.name: item for item in (*TONGUE_ITEMS, *FACE_ITEMS, *PHYSICIAN_ITEMS)}


@dataclass(frozen=True)
class Zone:
    name: Text
    organs: Text

    @property
    def with_organs(self) -> Text:
        return text("{zone} ({organs} in TCM theory)", zone=self.name, organs=self.organs)


# Left and right are the patient's.
ZONES = {
    "tip": Zone(text("tip"), text("heart and lung")),
    "centre": Zone(text("centre"), text("spleen and stomach")),
    "root": Zone(text("root"), text("kidney")),
    "left": Zone(text("left edge"), text("liver and gallbladder")),
    "right": Zone(text("right edge"), text("liver and gallbladder")),
}
