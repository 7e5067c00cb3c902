"""A close look at a tongue or a face: what is bare, what is hidden, and how sharp it is."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np

from models.network import Network
from models.subject import Labels, Pixels, Square, View
from resources import FOLDER
from resources.weights import in_use

WEIGHTS = FOLDER / "surface_reader"
INPUT_SIDE: dict[View, int] = {"tongue": 160, "face": 224}
TONGUE_ROOM = 1.1  # a tongue's square is widened so, to take in whatever hides its edge
BLUR_UNITS = np.array([0.01, 0.04])  # of the subject's width: the defocus and the streak that output 1 means


class Part(IntEnum):
    GROUND = 0  # not the subject. Hair is ground too, also where it hangs over the face
    BARE = 1  # skin, or tongue
    HIDDEN = 2  # the subject, behind something or beyond the edge of the photo
    FEATURE = 3  # eyes, brows and the inside of the mouth, with a tongue that lies there
    LIPS = 4
    GLASSES = 5


@dataclass(frozen=True, eq=False)
class SurfaceMap:
    square: Square
    parts: Labels  # a `Part` for each pixel of the square
    defocus: float  # Gaussian sigma, as a fraction of the subject's width
    streak: float  # length of the movement during the exposure, likewise


class SurfaceReader:
    def __init__(self, view: View) -> None:
        self.network = Network(in_use(WEIGHTS) / f"{view}.onnx")
        self._side = INPUT_SIDE[view]

    def read(self, cut: Pixels, square: Square) -> SurfaceMap:
        """From this square's pixels. The parts come back at their size."""
        small = cv2.resize(cut, (self._side,) * 2, interpolation=cv2.INTER_AREA)
        (logits,) = self.network.run(("logits",), rgb=cv2.dnn.blobFromImage(small, 1 / 255))
        scores, blur = logits[0, : len(Part)], logits[0, len(Part) :]
        # Only the bare surface has a say in the blur: the ground may be out of focus.
        bare = scores[Part.BARE] >= scores.max(0)
        defocus, streak = blur[:, bare].sum(1) / max(bare.sum(), 1) * BLUR_UNITS
        return SurfaceMap(square, _likeliest(scores, len(cut)), max(float(defocus), 0), max(float(streak), 0))


def _likeliest(scores: np.ndarray, side: int) -> Labels:
    """Enlarging the scores, not the labels, keeps the borders' sub-pixel accuracy."""
    first, *others = np.flatnonzero((scores >= scores.max(0)).any(axis=(1, 2))).tolist()
    parts, best = np.full((side, side), first, np.uint8), cv2.resize(scores[first], (side, side))
    for part in others:
        score = cv2.resize(scores[part], (side, side))
        np.copyto(parts, part, where=score > best)
        best = cv2.max(best, score)
    return parts
