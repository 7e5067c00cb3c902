"""Finding the face and its six regions.

Face Mesh says where the regions lie. Our own network says which pixels are bare skin or lip.
"""

from dataclasses import replace

import cv2
import numpy as np

from models.segmentation.face_hair import with_hair_marked
from models.segmentation.face_mesh import NOSE_TIP, FaceMesh, Points
from models.segmentation.face_regions import outline, region_map
from models.segmentation.surface import Part, SurfaceMap, SurfaceReader
from models.segmentation.tongue import largest_patch
from models.subject import SIDE, Labels, Pixels, Region, Square, Subject

_MIN_SKIN = 0.08  # of the square; a bare face has about 0.35, one behind a surgical mask 0.15
_HAIR = 0.62  # of the face's median red; the shaded jaw of a shaven face stays above it


class FaceSegmenter:
    def __init__(self) -> None:
        self.mesh = FaceMesh()
        self._surface = SurfaceReader("face")
        self.networks = [*self.mesh.networks, self._surface.network]

    def find(self, rgb: Pixels) -> Subject | None:
        found = self.examine(rgb)
        return found[0] if found else None

    def examine(self, rgb: Pixels, near: Subject | None = None) -> tuple[Subject, SurfaceMap] | None:
        """The face, and what hides or blurs it. `near` is the last frame's face, to save the search."""
        before = None
        if near is not None and near.landmarks is not None:
            origin, scale = _placement(near.square, rgb.shape)
            before = near.landmarks / scale + origin
        points = self.mesh.find(rgb, before)
        if points is None:
            return None
        square = square_around_face(points, rgb.shape)
        origin, scale = _placement(square, rgb.shape)
        points, cut = (points - origin) * scale, square.cut(rgb)
        surface = self._surface.read(cut, square)
        surface = replace(surface, parts=with_hair_marked(cut, points, surface.parts))
        labels = _labels(cut, points, surface.parts)
        if np.count_nonzero(labels) < _MIN_SKIN * labels.size:
            return None
        return Subject("face", square, cut, labels, points), surface


def square_around_face(points: Points, shape: tuple[int, ...]) -> Square:
    edge = outline(points)
    (left, top), (width, height) = edge.min(0), np.ptp(edge, axis=0)
    return Square.around((left, top, width, height), shape)


def _placement(square: Square, shape: tuple[int, ...]) -> tuple[Points, float]:
    """The square's corner in the photo's pixels, and how many of its own pixels make one of those."""
    origin = np.array([square.left * shape[1], square.top * shape[0], 0], np.float32)
    return origin, SIDE / (square.width * shape[1])


def _labels(cut: Pixels, points: Points, parts: Labels) -> Labels:
    face = largest_patch(parts != Part.GROUND)
    labels = region_map(points) * (face & (parts == Part.BARE))
    if labels.any():
        _drop_hair(labels, cut, int(np.clip(points[NOSE_TIP, 1], 0, SIDE)))
    labels[(face & (parts == Part.LIPS)) > 0] = Region.LIPS
    return labels


def _drop_hair(labels: Labels, cut: Pixels, from_row: int) -> None:
    """Thin beard, stray locks and nostrils pass for skin, but are much darker than the face."""
    red = cv2.blur(cut[..., 0], (3, 3))
    hairy = labels == Region.FOREHEAD
    hairy[from_row:] = True
    labels[hairy & (red < _HAIR * np.median(red[labels > 0]))] = Region.OUTSIDE
