"""Telling a beard or a fringe from a hand or a mask. The surface reader takes thick hair for a cover."""

import cv2
import numpy as np
from numpy.typing import NDArray

from models.segmentation import face_mesh as mesh
from models.segmentation.face_regions import above_brows, beard_zone, fill, outline
from models.segmentation.surface import Part
from models.subject import SIDE, Labels, Pixels

# Each was set on the faces that the surface reader trained on, with hair and covers painted on them.
_DARK = 0.7  # of the skin's red
_GREY = 0.6  # of the skin's saturation
_DYED = 12  # levels of green or blue above the red: cloth, and no natural hair
_GRAINY = 0.018  # mean departure from the local lightness, as a share of it
_BEARDED = 0.3  # share of hair on each side of the chin, or on the upper lip
_LIP_REDDER = 4  # in a*, than the beard round it; over a mask the two are the same
_THICK, _THIN = 0.5, 0.15  # share of hair round a pixel: where no skin shows, and where the hair fades out
_STEP = 4  # hair is mapped in cells of so many px
_CHIN_SIDES = ((17, 84, 106, 170, 149, 176, 148, 152), (17, 314, 335, 395, 378, 400, 377, 152))
_MOUSTACHE = (186, 165, 167, 164, 393, 391, 410, 270, 267, 37, 40)
_CHEEKBONES_AND_NOSE = (117, 118, 119, 114, 197, 343, 348, 347, 346, 280, 4, 50)


def with_hair_marked(cut: Pixels, points: mesh.Points, parts: Labels) -> Labels:
    """A beard becomes a feature of the face, as the brows are, and a fringe becomes ground."""
    small = cv2.resize(cut, None, fx=1 / _STEP, fy=1 / _STEP, interpolation=cv2.INTER_AREA)
    skin, moustache = _cells(points, _CHEEKBONES_AND_NOSE), _cells(points, _MOUSTACHE)
    if not skin.any():
        return parts
    dark, grey, parts = _dark(small, skin), _grey(cut, small, skin), parts.copy()
    # Print and gauze are grey and grainy too, but over the chin they leave the upper lip bare.
    hair = dark | grey if _is_hairy(dark | grey, moustache) else dark
    if _has_beard(small, hair, points):
        zone, lips = _filled(beard_zone(points)), _filled(points[list(mesh.OUTER_LIPS)])
        covered = (parts == Part.HIDDEN) | (_filled(outline(points)) & (parts == Part.GROUND))
        parts[zone & covered & (_density(hair) > _THIN)] = Part.FEATURE
        parts[zone & (parts == Part.BARE) & (_density(hair & grey) > _THICK)] = Part.FEATURE
        parts[lips & covered & (_density(hair, 1) < _THIN)] = Part.LIPS
    if (hidden := parts == Part.HIDDEN).any():
        in_picture = cut[..., 0] > 0
        parts[hidden & in_picture & _filled(above_brows(points)) & (_density(dark) > _THICK)] = Part.GROUND
    return parts


def _dark(small: Pixels, skin: NDArray[np.bool_]) -> NDArray[np.bool_]:
    red, green, blue = cv2.split(small)
    return (red < _DARK * np.median(red[skin])) & (cv2.subtract(cv2.max(green, blue), red) < _DYED)


def _grey(cut: Pixels, small: Pixels, skin: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Greyer than this face's skin, and in fine strands."""
    green, saturation = cv2.extractChannel(cut, 1), cv2.cvtColor(small, cv2.COLOR_RGB2HSV)[..., 1]
    detail = cv2.absdiff(green, cv2.blur(green, (3, 3))).astype(np.float32)
    grain = cv2.medianBlur(cv2.resize(detail, saturation.shape, interpolation=cv2.INTER_AREA), 5)
    return (grain > _GRAINY * small[..., 1]) & (saturation < _GREY * np.median(saturation[skin]))


def _has_beard(small: Pixels, hair: NDArray[np.bool_], points: mesh.Points) -> bool:
    """A beard grows on both sides of the chin, and leaves some of the lips in sight."""
    (left, right), lips = (_cells(points, side) for side in _CHIN_SIDES), _cells(points, mesh.OUTER_LIPS)
    if not (lips.any() and _is_hairy(hair, left) and _is_hairy(hair, right)):
        return False
    redness = cv2.cvtColor(small, cv2.COLOR_RGB2Lab)[..., 1]
    return bool(np.percentile(redness[lips], 85) - np.median(redness[hair & (left | right)]) >= _LIP_REDDER)


def _is_hairy(hair: NDArray[np.bool_], where: NDArray[np.bool_]) -> bool:
    return bool(np.count_nonzero(hair & where) > _BEARDED * np.count_nonzero(where))


def _density(hair: NDArray[np.bool_], across_cells: int = 7) -> NDArray[np.float32]:
    """The share of hair round each pixel of the square."""
    return cv2.resize(cv2.blur(hair.astype(np.float32), (across_cells,) * 2), (SIDE, SIDE))


def _cells(points: mesh.Points, border: tuple[int, ...]) -> NDArray[np.bool_]:
    return _filled((points[list(border)] + 0.5) / _STEP - 0.5, SIDE // _STEP)


def _filled(polygon: NDArray[np.floating], side: int = SIDE) -> NDArray[np.bool_]:
    return fill(np.zeros((side, side), np.uint8), polygon).view(bool)
