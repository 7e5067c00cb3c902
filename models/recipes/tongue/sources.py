"""The photos that the tongue network learns from, and the part of each source that it never sees."""

import csv
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from models.recipes import london
from models.segmentation.labelme import read_labelme

_RUN = 20  # neighbouring `lower-face` numbers are often one person, so whole runs are held back
_LOWER_FACE_MOUTH = (0.5, 0.68, 0.36)  # where the chin rest puts a closed mouth


@dataclass(frozen=True)
class Source:
    collection: str
    photo: Path
    mask: Path | None  # a picture or LabelMe JSON; None where no tongue is out
    held_back: bool
    mouth: tuple[float, float, float] | None = None  # without a tongue: x, y and width, as fractions


def lower_face_boxes(datasets: Path) -> dict[str, tuple[float, ...]]:
    """Centre and size of the tongue as fractions of the photo; empty where no tongue is out."""
    with (datasets / "tongue/lower-face/boxes.csv").open() as file:
        return {
            row["id"]: tuple(float(row[key]) for key in ("cx", "cy", "w", "h") if row[key])
            for row in csv.DictReader(file)
        }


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
        if box:
            yield Source("lower-face", photo, box_masks / f"{name}.png", held_back)
        else:
            yield Source("lower-face", photo, None, held_back, _LOWER_FACE_MOUTH)
    for volunteer in london.volunteers(datasets):
        lips = volunteer.points[87:109] / 1350  # the side of these photos
        mouth = (lips[:, 0].mean(), lips[:, 1].mean(), np.ptp(lips[:, 0]))
        for photo in (volunteer.neutral, volunteer.smiling):
            yield Source("london", photo, None, volunteer.held_back, mouth)
