"""What the station, or the physician, says of one item."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

from models.findings.item import JOINER, Item
from models.findings.vocabulary import ITEMS
from resources.language import Text, text

EvidenceValues: TypeAlias = dict[str, float]
"""The numbers that were graded, from which a clinic refits its grades."""

Basis: TypeAlias = Literal["learned", "rule", "clinic", "physician"]
BASES: dict[Basis, Text] = {
    "learned": text("learned from labelled photos"),
    "rule": text("by a rule on the measurements"),
    "clinic": text("by this clinic's own grades"),
    "physician": text("by the physician"),
}


@dataclass(frozen=True)
class Verdict:
    """What a rule makes of the evidence."""

    value: str | None
    basis: Basis | None = "rule"
    reason: Text | None = None


def cannot_tell(reason: Text) -> Verdict:
    return Verdict(None, None, reason)


@dataclass(frozen=True)
class Finding:
    name: str  # a key of ITEMS
    value: str | None  # None: not assessed
    basis: Basis | None = None  # None with no value
    reason: Text | None = None  # why the station cannot tell
    zones: tuple[str, ...] = ()  # keys of ZONES, where the sign lies
    calibrated: bool = True  # whether the photo was
    lab: tuple[float, float, float] | None = None  # the measured swatch of a colour, under D65
    evidence: EvidenceValues = field(default_factory=dict, hash=False)
    grounds: tuple[Text, ...] = ()  # why the station drafted this value, in plain sentences

    @property
    def item(self) -> Item:
        return ITEMS[self.name]

    @property
    def word(self) -> Text:
        return self.item.word(self.value)

    @property
    def parts(self) -> list[str]:
        """A free item may have several values at once."""
        return self.value.split(JOINER) if self.value else []

    @property
    def listed(self) -> bool:
        """A retired item is left out, unless it was assessed."""
        return bool(self.value) or not self.item.retired

    @property
    def meaning(self) -> Text | None:
        return self.item.meaning(self.value)

    @property
    def uncalibrated(self) -> bool:
        """A colour that the station graded without a calibration. Mark it wherever it is shown."""
        return self.item.colour and not self.calibrated and self.basis not in (None, "physician")

    @property
    def remarkable(self) -> bool:
        return self.value not in (None, self.item.usual)


Findings: TypeAlias = Mapping[str, Finding]


def reviewed(station: Findings, physician: Mapping[str, str | None]) -> dict[str, Finding]:
    """Every item in the report's order, with the physician's values in place of the station's."""
    findings = {name: station.get(name, Finding(name, None)) for name in ITEMS}
    for name, value in physician.items():
        old = findings[name]
        if value is not None and not old.item.free and value not in old.item.values:
            raise ValueError(f"{name} cannot be {value!r}")
        zones = old.zones if value not in (None, old.item.usual) else ()
        basis: Basis | None = "physician" if value else None
        grounds = old.grounds if value == old.value else ()
        findings[name] = replace(
            old, value=value or None, basis=basis, reason=None, zones=zones, grounds=grounds
        )
    return findings
