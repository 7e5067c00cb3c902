"""A colour calibration: the correction, how good it is, and which photos it holds for."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from devices.calibration.chart import EDITIONS, Edition
from devices.calibration.correction import METHODS, Correction
from devices.setup import Setup
from resources.files import write_whole
from resources.language import Text, UserError, text

VALID_HOURS = 16.0  # a working day: with 24, yesterday's would still hold for this morning's first patients
MAX_VALID_HOURS = 24.0 * 366
PATCH_LIMIT_AB = 10.0  # the DS01-B protocol: each corrected patch within this ΔE*ab
# Two tongue colour grades lie 3.6 units apart, so a colour that the fit never saw must err by less.
GRADING_LIMIT_00 = 3.0
_MAX_FILE_BYTES = 1_000_000  # a real one is about 8 kB

Triple: TypeAlias = tuple[float, float, float]
Moment: TypeAlias = Annotated[datetime, msgspec.Meta(tz=True)]


@dataclass(frozen=True)
class Patch:
    photographed: Triple  # sRGB, 0-255
    corrected: Triple
    before_00: float  # ΔE00 from the reference
    after_00: float
    left_out_00: float  # by a correction fitted to the other 23
    after_ab: float  # ΔE*ab


@dataclass(frozen=True)
class Calibration:
    version: Literal[1]
    made_at: Moment
    valid_hours: Annotated[float, msgspec.Meta(gt=0, le=MAX_VALID_HOURS)]
    edition: Edition
    setup: Setup
    shot_at: Annotated[datetime, msgspec.Meta(tz=False)] | None  # by the camera's clock
    correction: Correction
    patches: Annotated[tuple[Patch, ...], msgspec.Meta(min_length=24, max_length=24)]

    def __post_init__(self) -> None:
        if not 1971 <= self.made_at.year <= 3000:  # what every system can turn into local time
            raise ValueError("made_at")

    def correct(self, rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """A picture as it would be in true sRGB."""
        return self.correction.apply(rgb)

    @property
    def before_00(self) -> float:
        return float(np.mean([patch.before_00 for patch in self.patches]))

    @property
    def after_00(self) -> float:
        return float(np.mean([patch.after_00 for patch in self.patches]))

    @property
    def leave_one_out_00(self) -> float:
        return float(np.mean([patch.left_out_00 for patch in self.patches]))

    @property
    def grades_colour(self) -> bool:
        return self.grading_obstacle is None

    @property
    def grading_obstacle(self) -> Text | None:
        """Why it may correct photos, yet must not be trusted to grade their colour."""
        if automatic := self.setup.automatic():
            return text(
                "The camera chose its own {settings}, and will choose again for each patient.",
                settings=automatic,
            )
        if self.leave_one_out_00 > GRADING_LIMIT_00:
            return text(
                "Its error of {error:.2f} is above the limit of {limit:.1f} for grading colour.",
                error=self.leave_one_out_00,
                limit=GRADING_LIMIT_00,
            )
        return None

    @property
    def fitness(self) -> Text:
        if obstacle := self.grading_obstacle:
            return text("Calibrated, but not well enough to grade colour. {why}", why=obstacle)
        return text("Calibrated well enough to grade colour.")

    @property
    def summary(self) -> Text:
        return text(
            "Mean error (ΔE00): {before:.1f} before, {after:.1f} after, {left_out:.1f} leaving each patch "
            "out. Corrected by {method}, for a chart {edition}.",
            before=self.before_00,
            after=self.after_00,
            left_out=self.leave_one_out_00,
            method=METHODS[self.correction.method],
            edition=EDITIONS[self.edition],
        )

    @property
    def expires_at(self) -> datetime:
        return self.made_at + timedelta(hours=self.valid_hours)

    @property
    def period(self) -> Text:
        return text("From {start} to {end}", start=_local(self.made_at), end=_local(self.expires_at))

    def expiry(self, now: datetime | None = None) -> Text | None:
        """Says so once it has expired. A clock set back to before it was made counts too."""
        if self.made_at <= (now or datetime.now()).astimezone() < self.expires_at:
            return None
        return text(
            "The colour calibration expired at {time}. Photograph the chart again.",
            time=_local(self.expires_at),
        )

    def objection(self, exif: dict[str, Any], now: datetime | None = None) -> Text | None:
        """Why it does not hold for the photo with this EXIF, or None if it does.

        Where both photos carry the camera's time, that decides, so a study can be analysed later.
        """
        # A chart whose photo recorded nothing cannot be tied to a camera.
        if self.setup != Setup() and (changed := self.setup.differences(Setup.of(exif))):
            return text(
                "The photo was not taken as the colour chart was: {settings} changed.", settings=changed
            )
        if self.shot_at is None or (shot_at := shot_time(exif)) is None:
            return self.expiry(now)
        if abs(shot_at - self.shot_at) < timedelta(hours=self.valid_hours):
            return None
        return text(
            "The photo and the colour chart were taken more than {hours:g} hours apart.",
            hours=self.valid_hours,
        )


def _local(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def shot_time(exif: dict[str, Any]) -> datetime | None:
    try:
        return datetime.strptime(str(exif.get("DateTimeOriginal")).strip(" \0"), "%Y:%m:%d %H:%M:%S")
    except ValueError:  # absent, or the blanks of a camera whose clock was never set
        return None


def load_calibration(path: Path) -> Calibration:
    try:
        with path.open("rb") as file:
            return msgspec.json.decode(file.read(_MAX_FILE_BYTES), type=Calibration)
    except OSError as error:
        raise UserError(
            text("The calibration {path} cannot be read: {cause}.", path=str(path), cause=str(error.strerror))
        ) from None
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise UserError(
            text("{name} is not a calibration file of this version, or it is damaged.", name=path.name)
        ) from None


def save_calibration(calibration: Calibration, path: Path) -> None:
    write_whole(path, msgspec.json.encode(calibration))
