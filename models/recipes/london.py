"""The Face Research Lab London Set: its people, and what its 189 points mark."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

PUPILS = [0, 1]
CHIN, HAIRLINE = 129, 139
OUTLINE = [*range(134, 145), 112, 187, 113, 188, 114, *range(133, 124, -1), 111, 186, 110, 185, 109]
EYES = ([18, 19, 20, 21, 22, 30, 29, 28], [23, 24, 25, 26, 27, 33, 32, 31])
BROWS = ([71, 72, 73, 74, 75, 76, 84, 83], [77, 78, 79, 80, 81, 82, 86, 85])
OUTER_LIPS = [*range(87, 94), *range(108, 103, -1)]


@dataclass(frozen=True, eq=False)
class Volunteer:
    neutral: Path
    smiling: Path
    points: NDArray[np.float64]  # 189 x (x, y), on the neutral photo
    ethnic_group: str
    held_back: bool  # every other person


def volunteers(datasets: Path) -> list[Volunteer]:
    folder = datasets / "face/london"
    with (folder / "people.csv").open() as file:
        groups = {row["face_id"]: row["face_eth"] for row in csv.DictReader(file)}
    return [
        Volunteer(
            neutral=points.with_suffix(".jpg"),
            smiling=folder / "smiling" / f"{points.stem}.jpg",
            points=np.loadtxt(points),
            ethnic_group=groups[points.stem],
            held_back=index % 2 == 0,
        )
        for index, points in enumerate(sorted((folder / "neutral").glob("*.txt")))
    ]
