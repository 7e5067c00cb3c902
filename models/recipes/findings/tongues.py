"""The public tongues, and what the TonguExpert authors and their model said of them."""

import csv
from pathlib import Path

import cv2
import numpy as np

from models.subject import Subject

FOLDS = 5


def photos_of(datasets: Path, collection: str) -> dict[str, Path]:
    return {photo.stem: photo for photo in sorted((datasets / "tongue" / collection / "photos").iterdir())}


def masked_tongue(photo: Path) -> Subject:
    """Cut out by its collection's own mask."""
    mask = cv2.imread(str(photo.parent.with_name("masks") / f"{photo.stem}.png"), cv2.IMREAD_GRAYSCALE)
    return Subject.from_labels(
        "tongue", cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB), (mask > 0).view(np.uint8)
    )


def tonguexpert_labels(datasets: Path) -> dict[str, dict[str, str]]:
    """By photo. An empty label means not labelled; `predicted_*` are model-labelled."""
    with (datasets / "tongue/tonguexpert/labels.csv").open() as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def fold_of(name: str) -> int:
    """The set has one photo a person, numbered in order."""
    return int(name.removeprefix("TE")) % FOLDS
