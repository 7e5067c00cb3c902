"""One small network's reading of a tongue: where its coating and each sign lie, and how plain each is."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from models.measurements.colour import Plane
from models.measurements.image import SCALE
from models.network import Network
from models.subject import SIDE, Labels, Pixels, Subject
from resources import FOLDER
from resources.weights import in_use

WEIGHTS = FOLDER / "findings" / "tongue_map.onnx"
LOCAL = ("cracks", "tooth_marks", "spots", "stasis", "peeling", "grey_black", "unusual")  # scored by place
WHOLE = ("thickness", "greasiness", "yellowness", "red_tip", "breadth", "wetness", "redness", "dullness")
SCORES, LAYERS = (*LOCAL, *WHOLE), (*LOCAL, "coating")
INPUT_SIDE, MAP_SIDE = 288, 72
COPIES = 2  # as it is and mirrored; their mean is steadier than either
_SUREST = 50  # log odds; a mask with no area would give infinity
TRIM = 16  # px of the subject's margin, which shows no tongue


@dataclass(frozen=True, eq=False)
class TongueMap:
    scores: dict[str, float]  # log odds, which go on rising with a sign's severity
    layers: dict[str, Plane]  # log odds for each place, at the measured image's scale


class TongueMapper:
    def __init__(self, weights: Path | None = None) -> None:
        self.network = Network(weights or in_use(WEIGHTS))

    def map_of(self, subject: Subject) -> TongueMap | None:
        """None for a face."""
        return self.read(subject) if subject.view == "tongue" else None

    def read(self, tongue: Subject) -> TongueMap:
        inner = slice(TRIM, -TRIM)
        rgb = cv2.resize(tongue.rgb[inner, inner], (INPUT_SIDE,) * 2, interpolation=cv2.INTER_AREA)
        window = window_of(tongue.labels[inner, inner])
        scores, layers = self.network.run(("scores", "layers"), rgb=_both(rgb), window=_both(window))
        layers = (layers[0] + layers[1, ..., ::-1]) / 2
        return TongueMap(
            dict(zip(SCORES, scores.clip(-_SUREST, _SUREST).mean(axis=0).tolist(), strict=True)),
            dict(zip(LAYERS, map(_at_measured_scale, layers), strict=True)),
        )


def window_of(mask: Labels) -> Labels:
    """Soft and a little wider than the tongue, so that dents are read from its edge and not from a mask's."""
    coarse = cv2.resize(mask * np.uint8(255), (MAP_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(cv2.dilate(coarse, np.ones((5, 5), np.uint8)), (0, 0), 1)


def _both(picture: Pixels) -> Plane:
    return cv2.dnn.blobFromImages([picture, cv2.flip(picture, 1)], 1 / 255)


def _at_measured_scale(layer: Plane) -> Plane:
    margin = TRIM * SCALE // SIDE
    even = cv2.GaussianBlur(layer, (3, 3), 0)  # the network's last layer leaves a chequer of single pixels
    inner = cv2.resize(even, (SCALE - 2 * margin,) * 2)
    return cv2.copyMakeBorder(inner, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
