"""Cracks and tooth marks, from a small network."""

from dataclasses import dataclass

import cv2
import numpy as np

from models.measurements.colour import Plane
from models.measurements.image import SCALE, halved
from models.network import Network
from models.subject import Labels, Subject
from resources import FOLDER

WEIGHTS = FOLDER / "findings" / "signs.onnx"
SIGNS = ("cracks", "tooth_marks")
SEVERE = 4.0  # the score from which a sign is marked, as 0 is where it is present; both are set in training
WINDOW_SIDE = SCALE // 4
STATION_COPIES = 4  # as it is and mirrored, then both again moved
_MOVE_PX = 5  # off every stride of the network, whose answer wobbles with them


@dataclass(frozen=True, eq=False)
class Sign:
    score: float  # above 0 where the sign is there; it goes on rising with severity
    heat: Plane  # the same, place by place, at the measured image's scale


Signs = dict[str, Sign]


class SignReader:
    def __init__(self) -> None:
        self._network = Network(WEIGHTS)

    def read(self, subject: Subject) -> Signs:
        rgb, window = network_inputs(subject)
        scores, heat = self._network.run(("scores", "heat"), rgb=rgb, window=window)
        layers = (heat[0] + heat[1, ..., ::-1]) / 2
        return {
            name: Sign(float(score), cv2.resize(layer, (SCALE, SCALE)))
            for name, score, layer in zip(SIGNS, scores.mean(axis=0), layers, strict=True)
        }


def network_inputs(subject: Subject) -> list[Plane]:
    """The pictures and the windows of all the copies. Their mean answer is steadier than any one's."""
    rgb, mask = halved(subject.rgb), halved(subject.labels * np.uint8(255))
    move = np.array([[1, 0, _MOVE_PX], [0, 1, _MOVE_PX]], float)
    rgbs, masks = ((each, cv2.warpAffine(each, move, (SCALE, SCALE))) for each in (rgb, mask))
    return [
        cv2.dnn.blobFromImages([copy for each in both for copy in (each, cv2.flip(each, 1))], 1 / 255)
        for both in (rgbs, map(_window, masks))
    ]


def _window(mask: Labels) -> Labels:
    """Soft and a little wider than the tongue, so that dents are read from its edge and not from a mask's."""
    coarse = cv2.resize(mask, (WINDOW_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(cv2.dilate(coarse, np.ones((3, 3), np.uint8)), (0, 0), 0.9)
