"""The real photos that the surface reader learns from, cut to size and labelled by `Part`."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import RBFInterpolator

from models.recipes import london
from models.recipes.pictures import read_mask, read_rgb, write_picture
from models.recipes.tongue.sources import lot_of, public_sources
from models.segmentation import face_mesh
from models.segmentation.face import square_around_face
from models.segmentation.face_regions import fill
from models.segmentation.surface import Part
from models.subject import Labels, Pixels

Named: TypeAlias = tuple[str, Pixels, Labels]
"""`VIEW/COLLECTION/NAME`, the picture and its labels."""

UNKNOWN = 255  # a label that the loss passes over
FACE_SIDE, FACE_ROOM = 480, 1.3  # a kept face: its side in px, and how much wider it is than its square
_TONGUE_PX = 180  # a kept tongue's longer side
IN_MOUTH = "in-mouth"  # the collection of the `lower-face` tongues whose tip is behind the lower lip
# Model-labelled.
IN_MOUTH_PHOTOS = (
    *("DSC_0035", "DSC_0038", "DSC_0048", "DSC_0073"),
    *("_DSC_0178", "_DSC_0383", "_DSC_0507", "_DSC_0655", "_DSC_0799"),
)


def held_back(collection: str, photo: Path) -> bool:
    """Half of the tongues, which includes all that the tongue network holds back."""
    return lot_of(collection, photo) % 2 == 0


def public_examples(datasets: Path, box_masks: Path) -> Iterator[Named]:
    yield from _faces(datasets)
    for source in public_sources(datasets, box_masks):
        if source.mask and not held_back(source.collection, source.photo):
            collection = IN_MOUTH if source.photo.stem in IN_MOUTH_PHOTOS else source.collection
            yield f"tongue/{collection}/{source.photo.stem}", *kept_tongue(source.photo, source.mask)


def write_examples(examples: Iterable[Named], folder: Path) -> None:
    """`folder/VIEW/COLLECTION/NAME.jpg`, each beside its labels in `NAME.png`."""
    for name, rgb, labels in examples:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_picture(folder / f"{name}.jpg", rgb, cv2.IMWRITE_JPEG_QUALITY, 93)
        write_picture(folder / f"{name}.png", labels, cv2.IMWRITE_PNG_COMPRESSION, 9)


def kept_tongue(photo: Path, drawn: Path) -> tuple[Pixels, Labels]:
    rgb = read_rgb(photo)
    mask = read_mask(drawn, like=rgb)
    left, top, width, height = cv2.boundingRect(mask)
    x, y, size = left + width // 2, top + height // 2, max(width, height)
    near, scale = np.s_[max(y - size, 0) : y + size, max(x - size, 0) : x + size], _TONGUE_PX / size
    resized = partial(cv2.resize, dsize=None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return resized(rgb[near]), (resized(mask[near]) > 127).astype(np.uint8)


def _faces(datasets: Path) -> Iterator[Named]:
    mesh = face_mesh.FaceMesh()
    for volunteer in london.volunteers(datasets):
        if volunteer.held_back:
            continue
        neutral = cv2.imread(str(volunteer.neutral), cv2.IMREAD_COLOR_RGB)
        smiling = cv2.imread(str(volunteer.smiling), cv2.IMREAD_COLOR_RGB)
        still, moved = mesh.find(neutral), mesh.find(smiling)
        assert still is not None and moved is not None
        labels = _drawn(volunteer.points, neutral)
        yield f"face/neutral/{volunteer.neutral.stem}", *kept_face(neutral, labels, still)
        # The smiles have no points of their own. The mesh carries them over, too loosely for the lips' edges.
        carried = RBFInterpolator(still[:, :2], moved[:, :2], smoothing=1e3)(volunteer.points)
        labels = _drawn(carried, smiling)
        lips = fill((labels == Part.LIPS).astype(np.uint8), moved[list(face_mesh.OUTER_LIPS)])
        labels[cv2.dilate(lips, np.ones((11, 11))) > 0] = UNKNOWN
        outer = fill(np.zeros_like(labels), moved[list(face_mesh.OUTER_LIPS)])
        mouth = fill(np.zeros_like(labels), moved[list(face_mesh.INNER_LIPS)])
        labels[cv2.erode(outer - (outer & mouth), np.ones((5, 5))) > 0] = Part.LIPS
        labels[cv2.erode(mouth, np.ones((7, 7))) > 0] = Part.FEATURE
        yield f"face/smiling/{volunteer.smiling.stem}", *kept_face(smiling, labels, moved)


def _drawn(points: NDArray[np.float64], rgb: Pixels) -> Labels:
    labels = fill(np.zeros(rgb.shape[:2], np.uint8), points[london.OUTLINE], Part.BARE)
    mark_fringe(labels, points[london.BROWS[0], 1].mean(), rgb)
    features = np.zeros_like(labels)
    for feature in (*london.EYES, *london.BROWS):
        fill(features, points[feature])
    labels[cv2.dilate(features, np.ones((7, 7))) > 0] = Part.FEATURE  # with the lashes and stray hairs
    fill(labels, points[london.OUTER_LIPS], Part.LIPS)
    return labels


def mark_fringe(labels: Labels, brow_row: float, rgb: Pixels) -> None:
    """A drawn hairline runs on under a fringe, so tell hair from forehead by its darkness."""
    red = cv2.GaussianBlur(rgb[..., 0], (0, 0), 2)
    shade = red / np.median(red[labels == Part.BARE])
    forehead = labels == Part.BARE
    forehead[int(brow_row) :] = False
    labels[forehead & (shade < 0.8)] = UNKNOWN
    labels[forehead & (shade < 0.55)] = Part.GROUND


def kept_face(rgb: Pixels, labels: Labels, points: face_mesh.Points) -> tuple[Pixels, Labels]:
    room = square_around_face(points, rgb.shape).widened(FACE_ROOM)
    values = np.unique(labels)
    layers = [room.cut(np.uint8(255) * (labels == value), FACE_SIDE) for value in values]
    return room.cut(rgb, FACE_SIDE), values[np.argmax(layers, axis=0)]
