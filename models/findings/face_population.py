"""A face's colour among those of the clinic's own patients. No hue is usual or unusual in itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from models.findings.finding import EvidenceValues
from models.measurements.colour import Lab, at_standard_lightness
from resources.language import Text, text

AGAINST_POPULATION = ("complexion", "lip_colour")
MIN_FACES = 50  # their median is then known to a fifth of the spread
MOST_FACES = 300  # the latest, so that the norms follow the seasons and the lamp
_MIN_PEERS = 20
_PEER_L = 5  # pigment moves a* and b* too, so a face is compared only with skin about as light
_SD_PER_MAD = 1.4826
# In a* and b*. About the spread among white Londoners of one lightness, so that a clinic whose patients are
# all alike does not make the ordinary difference between ancestries look large.
_LEAST_SPREAD = {"complexion": (1.3, 2.5), "lip_colour": (3.0, 2.0)}
_SKIN = ("forehead", "zygoma", "cheek")  # the nose shines and the jaw may be shaven


@dataclass(frozen=True)
class FaceColours:
    by_item: dict[str, Lab]  # the complexion, and the lips if they show

    @classmethod
    def of(cls, measurements: Mapping[str, float]) -> "FaceColours | None":
        shown = {
            region: [measurements[f"face.{region}.lab_{axis}"] for axis in "lab"]
            for region in (*_SKIN, "lips")
            if all(f"face.{region}.lab_{axis}" in measurements for axis in "lab")
        }
        lips = shown.pop("lips", None)
        if not shown:
            return None
        # The median, because one region may lie in the shadow of a fringe, or under stubble.
        found = {"complexion": np.median(list(shown.values()), axis=0).tolist(), "lip_colour": lips}
        return cls({name: (lab[0], lab[1], lab[2]) for name, lab in found.items() if lab})

    @property
    def lightness(self) -> float:
        return self.by_item["complexion"][0]


Population: TypeAlias = Sequence[FaceColours]
"""One calibrated face for each of the clinic's recent patients."""


def compared(
    name: str, face: FaceColours, population: Population | None, calibrated: bool
) -> EvidenceValues | Text:
    """How far an item lies from the usual, in standard deviations, or else why that cannot be said."""
    if not calibrated:
        return text(
            "This colour is judged against the clinic's other patients, which needs a calibrated photo. "
            "Calibrate the camera, or judge it by eye."
        )
    if population is None:
        return text(
            "This colour is judged against the clinic's other patients, which needs its records. "
            "Open the visit at the station, or judge it by eye."
        )
    if len(population) < MIN_FACES:
        return text(
            "This colour is judged against the clinic's other patients, and {count} of the {needed} "
            "calibrated faces have been collected. Until then, judge it by eye.",
            count=len(population),
            needed=MIN_FACES,
        )
    alike = (other for other in population if abs(other.lightness - face.lightness) <= _PEER_L)
    peers = np.array([_chromas(name, other) for other in alike if name in other.by_item])
    if len(peers) < _MIN_PEERS:
        return text("Too few of the clinic's patients have skin of this tone to compare. Judge it by eye.")
    usual = np.median(peers, axis=0)
    spread = np.maximum(_SD_PER_MAD * np.median(np.abs(peers - usual), axis=0), _LEAST_SPREAD[name])
    redder, yellower = ((_chromas(name, face) - usual) / spread).tolist()
    return {"redder_sd": redder, "yellower_sd": yellower, "face_lightness": face.lightness}


def _chromas(name: str, face: FaceColours) -> tuple[float, float]:
    return at_standard_lightness(face.by_item[name])[1:]
