"""What to ask Segment Anything, and which weights to ask. Light to import: torch is not needed here."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

from models.subject import Square

Kind: TypeAlias = Literal["sam", "medsam"]
KINDS: dict[Kind, str] = {"sam": "SAM", "medsam": "MedSAM"}
WHOLE_PHOTO = Square(0, 0, 1, 1)
_CONTEXT = 1.25  # times a subject's square: SAM needs to see the lips to leave them out

Place: TypeAlias = tuple[float, float]
"""Fractions of the photo's width and height."""


@dataclass(frozen=True)
class SamWeights:
    kind: Kind = "sam"
    file: Path | None = None  # None: from the model hub


@dataclass(frozen=True)
class Prompt:
    box: tuple[Place, Place] | None = None  # two opposite corners
    inside: tuple[Place, ...] = ()
    outside: tuple[Place, ...] = ()

    def lies_in(self, square: Square) -> bool:
        return all(
            0 <= x - square.left <= square.width and 0 <= y - square.top <= square.height
            for x, y in (*(self.box or ()), *self.inside, *self.outside)
        )


def with_context(square: Square) -> Square:
    return square.widened(_CONTEXT)
