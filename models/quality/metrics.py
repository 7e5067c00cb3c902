"""The numbers that the quality check goes by. None favours a hue, or depends on the surface's texture."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from models.segmentation import face_mesh as mesh
from models.segmentation.face_regions import above_brows, fill, outline
from models.segmentation.surface import Part, SurfaceMap
from models.subject import SIDE, Labels, Pixels, Square, Subject
from resources.colour import unexplained_colour

_CLIPPED = 253  # JPEG scatters a saturated 255 down to about here
_WHITE = 240  # in all three channels; the whitest coatings stay below it
_EDGE_PX = 3  # of the square, inside the photo's edge, where an outline is still sure
_BLACK = 8  # and darker: what overhangs the picture, or has no colour to speak of
_COLOUR_SIDE = 48  # px; each is the mean of many, and so free of noise
_INSIDE_OUTLINE = 0.88  # the mesh's outline is loose, so hair is looked for well inside it


@dataclass(frozen=True)
class QualityMetrics:
    brightness: int  # 0-255: the strongest channel, at the subject's 98th percentile
    clipped: float  # share of the bare surface with a saturated channel
    glare: float  # share of the subject that is white
    size_px: float  # the subject's longer side
    length: float  # from top to bottom, as a multiple of the width
    below: float  # how far the picture goes on under the subject, likewise
    off_centre: float  # of the picture's width or height
    at_edge: float  # length that the picture's edge cuts through, as a share of the subject's extent that way
    beyond: float  # share of the subject that lies outside the picture
    hidden: float  # share of it behind something
    in_mouth: float  # share of it that is the inside of the mouth, or a face's eyes and brows
    defocus: float  # Gaussian sigma, as a share of the subject's width
    streak: float  # likewise


@dataclass(frozen=True)
class FaceMetrics:
    hair: float  # share of the face below the brows that shows no face
    low_hair: float  # the same, below the eyes
    glasses: float  # share of the face behind glasses
    yaw_deg: float
    pitch_deg: float  # positive with the chin tucked in
    roll_deg: float
    mouth_gap: float  # of the face's height


def quality_metrics(subject: Subject, surface: SurfaceMap, shape: tuple[int, ...]) -> QualityMetrics:
    """`shape` is that of the whole picture."""
    inside = surface.parts[_in_picture(surface.square, len(surface.parts))]
    whole = max(int(np.count_nonzero(surface.parts)), 1)
    left, top, width, height = cv2.boundingRect(subject.labels)
    square = subject.square
    x = square.left + square.width * (left + width / 2) / SIDE
    y = square.top + square.height * (top + height / 2) / SIDE
    # A tongue's outline may leave out a highlight, and dark skin is lit well if the eyes' whites are.
    hull = fill(np.zeros_like(subject.labels), _hull(subject.labels))
    red, green, blue = cv2.split(subject.rgb)
    strongest, weakest = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    return QualityMetrics(
        brightness=_percentile(strongest, hull, 0.98),
        clipped=_share(strongest >= _CLIPPED, subject.labels),
        glare=_share(weakest >= _WHITE, hull),
        size_px=max(width, height) / SIDE * square.width * shape[1],
        length=height / width,
        below=((1 - square.top) / square.height * SIDE - top - height) / width,
        off_centre=max(abs(x - 0.5), abs(y - 0.5)),
        at_edge=_at_edge(subject, width, height),
        beyond=1 - np.count_nonzero(inside) / whole if surface.parts.any() else 0.0,
        hidden=np.count_nonzero(inside == Part.HIDDEN) / whole,
        in_mouth=np.count_nonzero(inside == Part.FEATURE) / whole,
        defocus=surface.defocus,
        streak=surface.streak,
    )


def face_metrics(points: mesh.Points, surface: SurfaceMap) -> FaceMetrics:
    edge = outline(points)
    within = fill(np.zeros_like(surface.parts), edge.mean(0) + (edge - edge.mean(0)) * _INSIDE_OUTLINE)
    down = points[mesh.CHIN] - points[mesh.TOP]
    gap = points[mesh.LOWER_LIP] - points[mesh.UPPER_LIP]
    below_brows, below_eyes = fill(within.copy(), above_brows(points), 0), within.copy()
    below_eyes[: max(int(points[mesh.EYE_CORNERS, 1].mean()), 0)] = 0
    return FaceMetrics(
        hair=_share(surface.parts == Part.GROUND, below_brows),
        low_hair=_share(surface.parts == Part.GROUND, below_eyes),
        glasses=_share(surface.parts == Part.GLASSES, within),
        yaw_deg=yaw_deg(points),
        pitch_deg=float(np.degrees(np.arcsin(down[2] / np.linalg.norm(down)))),
        roll_deg=roll_deg(points),
        mouth_gap=float(np.linalg.norm(gap[:2]) / np.linalg.norm(down[:2])),
    )


def yaw_deg(points: mesh.Points) -> float:
    across = points[mesh.RIGHT_SIDE] - points[mesh.LEFT_SIDE]
    return float(np.degrees(np.arcsin(across[2] / np.linalg.norm(across))))


def roll_deg(points: mesh.Points) -> float:
    """Clockwise."""
    across = points[mesh.RIGHT_SIDE] - points[mesh.LEFT_SIDE]
    return float(np.degrees(np.arctan2(across[1], across[0])))


def colour_spread(rgb: Pixels) -> float | None:
    """The colour that lightness does not explain, as a share of the mean lightness; None for a blank."""
    sampled = cv2.resize(rgb, (4 * _COLOUR_SIDE,) * 2)  # averaging by a whole factor is much the quicker
    small = cv2.resize(sampled, (_COLOUR_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    pixels = cv2.cvtColor(small.astype(np.float32), cv2.COLOR_RGB2YCrCb).reshape(-1, 3)
    pixels = pixels[pixels[:, 0] > _BLACK]
    if len(pixels) < _COLOUR_SIDE or pixels[:, 0].std() < _BLACK:
        return None
    left = unexplained_colour(pixels[:, 1:].astype(float), pixels[:, 0].astype(float) / 128 - 1, 5)
    return float(np.sqrt((left**2).sum(1).mean()) / pixels[:, 0].mean())


def within_picture(subject: Subject) -> Pixels:
    """The subject's square, less what overhangs."""
    return subject.rgb[_in_picture(subject.square, SIDE)]


def brightest(rgb: Pixels) -> int:
    """`QualityMetrics.brightness`, for a whole picture in which nothing was found."""
    step = max(len(rgb) // 100, 1)
    return _percentile(rgb[::step, ::step].max(axis=2), None, 0.98)


def _in_picture(square: Square, side: int) -> tuple[slice, slice]:
    """The rows and columns of the square that the picture fills."""
    rows = np.clip(np.rint(np.array([-square.top, 1 - square.top]) / square.height * side), 0, side)
    columns = np.clip(np.rint(np.array([-square.left, 1 - square.left]) / square.width * side), 0, side)
    return slice(*rows.astype(int)), slice(*columns.astype(int))


def _at_edge(subject: Subject, width: int, height: int) -> float:
    inside = subject.labels[_in_picture(subject.square, SIDE)]
    if min(inside.shape) <= _EDGE_PX:
        return 1.0
    ends = [_EDGE_PX, -1 - _EDGE_PX]
    across, down = np.count_nonzero(inside[ends], axis=1), np.count_nonzero(inside[:, ends], axis=0)
    if subject.view == "tongue":  # a whole tongue is wide at its root, so there only `beyond` can tell
        across = across[1:]
    return float(max(across.max() / width, down.max() / height))


def _hull(labels: Labels) -> NDArray[np.int32]:
    contours, _ = cv2.findContours(labels, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.convexHull(np.vstack(contours)).reshape(-1, 2)


def _share(chosen: NDArray[np.bool_], within: Labels) -> float:
    return cv2.mean(chosen.view(np.uint8), within)[0]


def _percentile(values: NDArray[np.uint8], within: Labels | None, share: float) -> int:
    counts = cv2.calcHist([values], [0], within, [256], (0, 256)).cumsum()
    return int(np.searchsorted(counts, share * counts[-1]))
