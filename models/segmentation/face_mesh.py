"""Google's Face Mesh: where the face is, and its 468 points."""

from functools import cache
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from models.network import Network
from models.subject import Pixels, Square
from resources import FOLDER

Points: TypeAlias = NDArray[np.float32]
"""468 x (x, y, z) in pixels; z grows away from the camera."""

# Left and right are the picture's throughout, not the patient's.
OUTER_LIPS = (61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291, 375, 321, 405, 314, 17, 84, 181, 91, 146)
INNER_LIPS = (78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308, 324, 318, 402, 317, 14, 87, 178, 88, 95)
OVAL = (
    *(10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377),
    *(152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109),
)
EYES = (
    (33, 246, 161, 160, 159, 158, 157, 173, 133, 155, 154, 153, 145, 144, 163, 7),
    (263, 466, 388, 387, 386, 385, 384, 398, 362, 382, 381, 380, 374, 373, 390, 249),
)
BROWS = ((70, 63, 105, 66, 107, 55, 65, 52, 53, 46), (300, 293, 334, 296, 336, 285, 295, 282, 283, 276))
TOP, CHIN, LEFT_SIDE, RIGHT_SIDE = 10, 152, 234, 454
NOSE_TIP, UPPER_LIP, LOWER_LIP = 4, 13, 14
EYE_CORNERS = [33, 263]

_DETECTOR_SIDE = 128
_MESH_SIDE = 192
_CONTEXT = 1.5  # the mesh was trained on the face's box enlarged so
_DETECTED = -1.0  # logit; below the makers' 0, so that a covered face still reaches the mesh, which decides
_PRESENT = 0.0  # logit; the makers' threshold
_SURELY_UPRIGHT = 2.6  # logit; no turned face has reached it
_CLEARER = 0.5  # logit; by how much a turn must beat the picture as it is
_CLEAR = 1.0  # logit; what a turn must reach
_FOLLOWED = 0.04  # of the face's width; after a longer jump the old box fits badly, and it is sought anew


class FaceMesh:
    """Loads at first use. Safe to call from several threads."""

    def __init__(self) -> None:
        self._detector = Network(FOLDER / "face_mesh" / "face_detection_short_range.tflite")
        self._mesh = Network(FOLDER / "face_mesh" / "face_landmark.tflite")
        self.networks = [self._detector, self._mesh]

    def find(self, rgb: Pixels, before: Points | None = None) -> Points | None:
        """The most evident face's points, in this photo's pixels. Where it was `before` is tried first."""
        if before is not None and (points := self._refit(rgb, before)) is not None:
            moved = np.abs(points - before)[:, :2].mean() / np.ptp(before[:, 0])
            if moved < _FOLLOWED:
                return points
        detected = self._detect(rgb)
        rough = self._fit(rgb, *detected) if detected else None
        # The detector's box is loose; fitted again in its own box, the mesh is steadier.
        return None if rough is None else self._refit(rgb, rough)

    def quarter_turns(self, rgb: Pixels, among: tuple[int, ...]) -> int:
        """How far anticlockwise from upright a face lies. The mesh alone fits one upside down as upright."""
        # Averaging every pixel costs more than detecting.
        shrink = min(3 * _DETECTOR_SIDE / max(rgb.shape[:2]), 1)
        small = cv2.resize(rgb, None, fx=shrink, fy=shrink)
        cut = _frame(small).cut(small, _DETECTOR_SIDE)
        if (upright := self._boxes(cut)[1].max()) >= _SURELY_UPRIGHT:
            return 0
        score, turns = max((self._boxes(np.rot90(cut, -turns).copy())[1].max(), turns) for turns in among)
        clearer = score > max(upright + _CLEARER, _CLEAR)
        return turns if clearer and self.find(np.rot90(rgb, -turns).copy()) is not None else 0

    def _boxes(self, cut: Pixels) -> list[NDArray]:
        """The detector's boxes, and their scores."""
        blob = cv2.dnn.blobFromImage(cut, 1 / 127.5, mean=(127.5,) * 3)
        return self._detector.run(("regressors", "classificators"), input=blob)

    def _refit(self, rgb: Pixels, points: Points) -> Points | None:
        low, high = points[:, :2].min(0), points[:, :2].max(0)
        left, right = points[EYE_CORNERS, :2]
        return self._fit(rgb, (low + high) / 2, float((high - low).max()), right - left)

    def _detect(self, rgb: Pixels) -> tuple[NDArray, float, NDArray] | None:
        """The face's centre, its size, and the line from eye to eye."""
        rows, columns = rgb.shape[:2]
        frame = _frame(rgb)
        boxes, scores = self._boxes(frame.cut(rgb, _DETECTOR_SIDE))
        best = int(scores.argmax())
        if scores.flat[best] < _DETECTED:
            return None
        box = boxes[0, best] * frame.width * columns / _DETECTOR_SIDE
        anchor = (_anchors()[best] * (frame.width, frame.height) + (frame.left, frame.top)) * (columns, rows)
        return anchor + box[:2], float(box[2:4].max()), box[6:8] - box[4:6]

    def _fit(self, rgb: Pixels, centre: NDArray, size: float, eye_line: NDArray) -> Points | None:
        step = size * _CONTEXT / _MESH_SIDE
        cos, sin = eye_line / max(float(np.hypot(*eye_line)), 1e-6)
        turn = step * np.array([[cos, -sin], [sin, cos]])
        origin = centre - turn @ np.full(2, _MESH_SIDE / 2)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        twice = np.column_stack([turn / 2, origin + turn @ (0.25, 0.25) - 0.5])  # halved below: no aliasing
        crop = cv2.warpAffine(rgb, twice, (2 * _MESH_SIDE,) * 2, flags=flags)
        blob = cv2.dnn.blobFromImage(crop, 1 / 255, (_MESH_SIDE,) * 2)
        points, present = self._mesh.run(("conv2d_21", "conv2d_31"), input_1=blob)
        if present.item() < _PRESENT:
            return None
        points = points.reshape(-1, 3)
        return np.column_stack([points[:, :2] @ turn.T + origin, points[:, 2] * step]).astype(np.float32)


def _frame(rgb: Pixels) -> Square:
    return Square.around((0, 0, rgb.shape[1], rgb.shape[0]), rgb.shape)


@cache
def _anchors() -> NDArray[np.float64]:
    """Centres of the detector's 896 boxes: two a cell on a grid of 16, then six on a grid of 8."""
    grids = [(np.mgrid[:cells, :cells][::-1].reshape(2, -1).T + 0.5) / cells for cells in (16, 8)]
    return np.concatenate([grids[0].repeat(2, 0), grids[1].repeat(6, 0)])
