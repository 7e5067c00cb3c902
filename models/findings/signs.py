"""Cracks and tooth marks, from a small network."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from models.measurements.colour import Plane
from models.measurements.surface import SCALE, halved
from models.network import Network
from models.subject import Subject
from resources import FOLDER

WEIGHTS = FOLDER / "findings" / "signs.onnx"
SIGNS = ("cracks", "tooth_marks")
SEVERE = 4.0  # the score from which a sign is marked, as 0 is where it is present; both are set in training
WINDOW_SIDE = SCALE // 4


@dataclass(frozen=True, eq=False)
class Sign:
    score: float  # above 0 where the sign is there; it goes on rising with severity
    heat: Plane  # the same, place by place, at the surface's scale


class SignReader:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        self._network = Network(weights)

    def read(self, subject: Subject) -> dict[str, Sign]:
        rgb, window = network_inputs(subject)
        scores, heat = self._network.run(("scores", "heat"), rgb=rgb, window=window)
        layers = (heat[0] + heat[1, ..., ::-1]) / 2
        return {
            name: Sign(float(score), cv2.resize(layer, (SCALE, SCALE)))
            for name, score, layer in zip(SIGNS, scores.mean(axis=0), layers, strict=True)
        }


def network_inputs(subject: Subject) -> list[Plane]:
    """The picture, and a soft window a little wider than the tongue; each as it is and mirrored.

    The network so reads dents from the real edge, not from a mask's wobble. The mirror steadies its answer.
    """
    coarse = cv2.resize(subject.labels * np.uint8(255), (WINDOW_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    window = cv2.GaussianBlur(cv2.dilate(coarse, np.ones((3, 3), np.uint8)), (0, 0), 0.9)
    return [
        cv2.dnn.blobFromImages([each, cv2.flip(each, 1)], 1 / 255) for each in (halved(subject.rgb), window)
    ]
