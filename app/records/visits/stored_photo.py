"""A photo as it is stored, and the way back from there to a screening."""

import math
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import numpy as np

from app.records.entities import PhotoKind, PreShotAnswers
from app.records.storage.sealed import SealedFile
from app.screening.result import Shot
from devices.calibration import Calibration
from devices.photo import Photo, decode_photo
from models.subject import VIEWS, Labels, Square, View


@dataclass(frozen=True)
class StoredMask:
    square: Square
    packed: bytes

    @classmethod
    def of(cls, square: Square, labels: Labels) -> "StoredMask":
        return cls(square, zlib.compress(labels.astype(np.uint8).tobytes()))

    @property
    def labels(self) -> Labels:
        flat = np.frombuffer(bytearray(zlib.decompress(self.packed)), np.uint8)
        return flat.reshape(math.isqrt(flat.size), -1)


@dataclass(frozen=True)
class StoredPhoto:
    name: str
    stored_at: datetime
    file: SealedFile  # the original bytes
    calibration: Calibration | None
    passed_on: bool  # the best of the failed shots, left to the physician
    accepted_by: str | None  # who had it analysed despite its quality
    mask: StoredMask | None  # as the physician corrected it
    used_mask: StoredMask | None  # the one behind the latest results, corrected or not
    brought: bool = False  # a file from elsewhere, not shot at the station

    def read(self) -> Photo:
        return decode_photo(self.file.read(), self.name, stored=True)

    def shot(self, discoloured: bool, decoded: Photo | None = None) -> Shot:
        """`decoded` spares reading the photo again."""
        mask = (self.mask.square, self.mask.labels) if self.mask else None
        return Shot(decoded or self.read(), self.calibration, discoloured, self.accepted_by is not None, mask)


def shots(
    photos: Mapping[PhotoKind, StoredPhoto], shooting: PreShotAnswers
) -> dict[View, Callable[[], Shot]]:
    """For `Screener.screen`. Nothing is decrypted until a shot is called for."""
    return {view: partial(photos[view].shot, shooting.discoloured(view)) for view in VIEWS if view in photos}
