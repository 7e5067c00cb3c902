"""The station's own noise: how far a measurement moves when nothing about the patient has."""

from functools import cache
from pathlib import Path

import msgspec

from resources import FOLDER
from resources.weights import weights_in_use

NOISE_FILE = FOLDER / "findings" / "noise.json"
FOLLOWED = (
    "tongue.body.lab_l",
    "tongue.body.lab_a",
    "tongue.body.lab_b",
    "tongue.coating.lab_l",
    "tongue.coating.lab_b",
    "tongue.coating.share",
    "tongue.tip.lab_a",
    "tongue.crack_share",
    "tongue.spot_count",
    "face.lab_l",
    "face.lab_a",
    "face.lab_b",
    "face.zygoma.lab_a",
    "face.lips.lab_a",
)
"""Those worth a line at follow-up."""


def noise(key: str) -> float:
    """Two photos of an unchanged patient differ by less than this 19 times in 20."""
    return _limits(weights_in_use().folder)[key]


@cache
def _limits(weights: Path) -> dict[str, float]:
    return msgspec.json.decode((weights / NOISE_FILE.relative_to(FOLDER)).read_bytes(), type=dict[str, float])


def change(key: str, before: float, after: float) -> float:
    """0 within the noise."""
    return after - before if abs(after - before) > noise(key) else 0.0
