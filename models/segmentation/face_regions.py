"""The borders of the six regions of facial inspection, drawn through Face Mesh's points.

The regions are those of the hypertension study, which names them but gives no coordinates. The borders
follow the anatomy: see `docs/face.md`.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from models.segmentation.face_mesh import CHIN, OVAL, TOP, Points
from models.subject import SIDE, Labels, Region

_BORDERS = (
    (Region.ZYGOMA, (143, 111, 228, 229, 230, 120, 100, 101, 50, 123, 137, 227)),
    (Region.ZYGOMA, (372, 340, 448, 449, 450, 349, 329, 330, 280, 352, 366, 447)),
    (Region.CHEEK, (137, 123, 50, 101, 100, 142, 203, 206, 216, 212, 214, 138, 215, 177)),
    (Region.CHEEK, (366, 352, 280, 330, 329, 371, 423, 426, 436, 432, 434, 367, 435, 401)),
    (Region.NOSE, (168, 193, 245, 114, 126, 129, 64, 218, 1, 438, 294, 358, 355, 343, 465, 417)),
    (
        Region.JAW,
        (
            *(138, 214, 212, 202, 106, 182, 83, 18, 313, 406, 335, 422, 432, 434, 367),
            *(397, 365, 379, 378, 400, 377, 152, 148, 176, 149, 150, 136, 172),
        ),
    ),
)
_BROW_LINE = (21, 70, 63, 105, 66, 107, 55, 8, 285, 336, 296, 334, 293, 300, 251)
_BEARD_LINE = (127, 116, 50, 142, 64, 94, 294, 371, 280, 345, 356)
_MESH_TOP = (21, 54, 103, 67, 109, 10, 338, 297, 332, 284, 251)
_HAIRLINE = 0.16  # of the mesh's height, above its top: the usual hairline in the London faces


def outline(points: Points) -> NDArray[np.float32]:
    """The face's outline up to the usual hairline, which the mesh stops short of."""
    lift = np.zeros(len(points), np.float32)
    lift[list(_MESH_TOP)] = np.sin(np.linspace(0.3, np.pi - 0.3, len(_MESH_TOP))) * _HAIRLINE
    return (points[:, :2] + np.outer(lift, points[TOP, :2] - points[CHIN, :2]))[list(OVAL)]


def region_map(points: Points) -> Labels:
    """The region that skin would belong to, at every pixel of the square. Lips are not drawn."""
    labels = np.full((SIDE, SIDE), Region.REST, np.uint8)
    fill(labels, above_brows(points), Region.FOREHEAD)
    for region, border in _BORDERS:
        fill(labels, points[list(border)], region)
    return labels


def above_brows(points: Points) -> NDArray[np.float32]:
    return _beyond(points[list(_BROW_LINE), :2], points[TOP, :2] - points[CHIN, :2])


def beard_zone(points: Points) -> NDArray[np.float32]:
    """Below the cheekbones and the nose."""
    return _beyond(points[list(_BEARD_LINE), :2], points[CHIN, :2] - points[TOP, :2])


def _beyond(line: NDArray[np.float32], away: NDArray[np.float32]) -> NDArray[np.float32]:
    """All of the square on one side of a line across the face."""
    left, right = 2 * line[0] - line[-1], 2 * line[-1] - line[0]
    return np.vstack([line, right, right + away, left + away, left])


def fill(layer: NDArray[np.uint8], polygon: NDArray[np.number], value: int = 1) -> NDArray[np.uint8]:
    """Paint a polygon whose corners lie between pixels."""
    return cv2.fillPoly(layer, [np.rint(polygon[:, :2] * 16).astype(np.int32)], int(value), shift=4)
