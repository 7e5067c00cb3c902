"""The photos that the tongue network learns from, and the part of each source that it never sees."""

import csv
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from models.recipes import london
from models.segmentation.labelme import read_labelme
from models.segmentation.sam_prompt import Prompt, SamWeights, with_context
from models.segmentation.tongue import largest_patch
from models.subject import Square

_RUN = 20  # neighbouring `lower-face` numbers are often one person, so whole runs are held back


@dataclass(frozen=True)
class Source:
    collection: str
    photo: Path
    mask: Path | None  # a picture or LabelMe JSON; None where no tongue is out
    held_back: bool
    # Without a tongue: x, y and width, as fractions. By default, where the `lower-face` chin rest puts it.
    mouth: tuple[float, float, float] = (0.5, 0.68, 0.36)


def lower_face_boxes(datasets: Path) -> dict[str, tuple[float, ...]]:
    """Centre and size of the tongue as fractions of the photo; empty where no tongue is out."""
    with (datasets / "tongue/lower-face/boxes.csv").open() as file:
        return {
            row["id"]: tuple(float(row[key]) for key in ("cx", "cy", "w", "h") if row[key])
            for row in csv.DictReader(file)
        }


def make_box_masks(datasets: Path, folder: Path) -> None:
    """Turn each `lower-face` box into a model-labelled mask, `folder/ID.png`, unless it is there already."""
    folder.mkdir(parents=True, exist_ok=True)
    boxes = {name: box for name, box in lower_face_boxes(datasets).items() if box}
    missing = [name for name in boxes if not (folder / f"{name}.png").exists()]
    if not missing:
        return
    from models.segmentation.sam import Sam  # only needed while masks are missing

    sam = Sam(SamWeights())
    for done, name in enumerate(missing, 1):
        rgb = cv2.imread(str(datasets / "tongue/lower-face/photos" / f"{name}.jpg"), cv2.IMREAD_COLOR_RGB)
        centre, size = np.reshape(boxes[name], (2, 2))
        corner, opposite = centre - size / 2, centre + size / 2
        square = with_context(Square.around((*corner * len(rgb), *size * len(rgb)), rgb.shape))
        mask = sam.mask(sam.encode(rgb, square), Prompt((tuple(corner), tuple(opposite))))
        whole = largest_patch(mask > 0)
        cv2.imwrite(str(folder / f"{name}.png"), whole * np.uint8(255))
        print(f"SAM {done}/{len(missing)}", file=sys.stderr)


def labelme_sources(folder: Path) -> Iterator[Source]:
    """A clinic's corrected masks, as `wangzhen records masks` exports them."""
    for mask in sorted(folder.glob("*.json")):
        yield Source("labelme", read_labelme(mask, "tongue")[0], mask, held_back=False)


def lot_of(collection: str, photo: Path) -> int:
    """A number by which photos are held back. Those that may be of one person share it."""
    return int(photo.stem[-4:]) // _RUN if collection == "lower-face" else zlib.crc32(photo.stem.encode())


def public_sources(datasets: Path, box_masks: Path) -> Iterator[Source]:
    """Every training source. `biohit` is the test set and is not among them."""
    for collection in ("tonguexpert", "chinrest"):
        folder = datasets / "tongue" / collection
        for photo in sorted((folder / "photos").iterdir()):
            held_back = lot_of(collection, photo) % 10 == 0
            yield Source(collection, photo, folder / "masks" / f"{photo.stem}.png", held_back)
    for name, box in lower_face_boxes(datasets).items():
        photo = datasets / "tongue/lower-face/photos" / f"{name}.jpg"
        held_back = lot_of("lower-face", photo) % 4 == 0
        yield Source("lower-face", photo, box_masks / f"{name}.png" if box else None, held_back)
    for volunteer in london.volunteers(datasets):
        lips = volunteer.points[87:109] / 1350  # the side of these photos
        mouth = (lips[:, 0].mean(), lips[:, 1].mean(), np.ptp(lips[:, 0]))
        for photo in (volunteer.neutral, volunteer.smiling):
            yield Source("london", photo, None, volunteer.held_back, mouth)
