"""The public tongues, as the station cuts them out."""

import csv
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from models.recipes.tongue.sources import lower_face_boxes
from models.segmentation.tongue import TongueSegmenter
from models.subject import Subject

INSTRUMENTS = ("chinrest", "lower-face", "tonguexpert", "reshoots")  # those that are learned from


def photos_of(datasets: Path, collection: str) -> dict[str, Path]:
    """Those in which a tongue is out, by name."""
    photos = {photo.stem: photo for photo in sorted((datasets / "tongue" / collection / "photos").iterdir())}
    if collection == "lower-face":
        return {name: photos[name] for name, box in lower_face_boxes(datasets).items() if box}
    return photos


def reshoot_people(datasets: Path) -> dict[str, int]:
    """Each photo's person. Those with odd numbers are the test of repeatability."""
    with (datasets / "tongue/reshoots/people.csv").open() as file:
        return {Path(row["photo"]).stem: int(row["person"].removeprefix("p")) for row in csv.DictReader(file)}


def found_tongues(datasets: Path, collection: str) -> Iterator[tuple[str, Subject]]:
    """Those that are labelled."""
    segmenter, photos = TongueSegmenter(), photos_of(datasets, collection)
    if collection == "reshoots":
        photos = {name: photos[name] for name, person in reshoot_people(datasets).items() if person % 2 == 0}
    for name, photo in photos.items():
        if tongue := segmenter.find(cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB)):
            yield name, tongue


def masked_tongue(photo: Path) -> Subject:
    """Cut out by its collection's own mask."""
    mask = cv2.imread(str(photo.parent.with_name("masks") / f"{photo.stem}.png"), cv2.IMREAD_GRAYSCALE)
    return Subject.from_labels(
        "tongue", cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB), (mask > 0).view(np.uint8)
    )
