"""How much a rebuild learns from, and for how long."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Budget:
    trial: bool
    most_photos: int | None  # of each folder
    least_tongues: int  # with a mask, and likewise with labels
    least_faces: int
    least_cases: int  # with each outcome, and without it
    segmenter: tuple[int, int, float]  # steps, pictures a step, and the peak learning rate
    surface: tuple[int, int, float]
    bearing_steps: int
    map_steps: int


# The steps are those of the shipped weights' recipes. The least counts are a floor, below which the tests of
# the result would mean little: about the smallest sets that the shipped weights learned from.
FULL = Budget(
    trial=False,
    most_photos=None,
    least_tongues=300,
    least_faces=38,
    least_cases=100,
    segmenter=(9000, 48, 2e-3),
    surface=(6000, 32, 2e-3),
    bearing_steps=10_000,
    map_steps=2400,
)
TRIAL = Budget(
    trial=True,
    most_photos=20,
    least_tongues=10,
    least_faces=3,
    least_cases=10,
    segmenter=(200, 6, 1e-2),  # just enough for a plain tongue to be found
    surface=(80, 6, 1e-2),
    bearing_steps=200,
    map_steps=8,
)
