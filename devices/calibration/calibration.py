"""A colour calibration: the correction, how good it is, and which photos it holds for."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from devices.calibration.chart import EDITIONS, WHITE, Edition, reference_lab
from devices.calibration.correction import METHODS, Correction
from devices.calibration.flesh import for_flesh, shipped_mixtures
from devices.setup import Setup
from resources.colour import D50, Floats, decode, luminance, to_lab
from resources.held_files import patiently
from resources.language import Text, UserError, text

VALID_HOURS = 16.0  # a working day: with 24, yesterday's would still hold for this morning's first patients
MAX_VALID_HOURS = 24.0 * 366
# Two tongue colour grades lie 3.6 units apart, so a colour that the fit never saw must err by less.
GRADING_LIMIT_00 = 3.0
LOCK_MARK = "Wangzhen video frame, lock "  # begins the EXIF description that the station gives a frame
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
    frame_px: tuple[int, int] | None = None  # the shorter and longer side of the chart's photo
    steered: bool = False  # release 0.1.0 fitted the correction to the chart alone
    lock: str | None = None  # of the video camera that took the chart

    def __post_init__(self) -> None:
        if not 1971 <= self.made_at.year <= 3000:  # what every system can turn into local time
            raise ValueError("made_at")

    def correct(self, rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """A picture as it would be in true sRGB. A calibration that cannot grade colour leaves it alone."""
        return self._steered_correction.apply(rgb) if self.grades_colour else rgb

    @cached_property
    def _steered_correction(self) -> Correction:
        """An old one is steered from its stored patches, or the upgrade would look like a paler tongue."""
        if self.steered:
            return self.correction
        encoded = np.array([patch.photographed for patch in self.patches]) / 255
        return for_flesh(self.correction, encoded, reference_lab(self.edition), shipped_mixtures())

    def viewable(self, rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """For the quality check, to which a camera with no gamma or white balance looks unlit."""
        return self.correct(rgb) if self.correction.gains else rgb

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
    def grey(self) -> Floats:
        """The three greys after white, which are neither clipped nor noisy, as photographed: linear sRGB."""
        levels = np.array([patch.photographed for patch in self.patches[WHITE + 1 : WHITE + 4]])
        return decode(levels / 255).mean(0)

    @property
    def cast(self) -> tuple[float, float]:
        """The a* and b* of those greys, at one lightness."""
        _, a, b = to_lab(self.grey * 0.5 / max(float(luminance(self.grey)), 1e-6), D50).tolist()
        return a, b

    @property
    def grades_colour(self) -> bool:
        return self.grading_obstacle is None

    @property
    def grading_obstacle(self) -> Text | None:
        """Why it must not be trusted, and so corrects no photo."""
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
            return text(
                "The calibration is not good enough to use, so photos stay as taken. {why}", why=obstacle
            )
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

    def doubt(self, size: tuple[int, int]) -> Text | None:
        """Where no EXIF names the camera, only the size of its frame tells that a photo is from it."""
        if self.setup.model or self.frame_px == (min(size), max(size)):
            return None
        return text(
            "Nothing shows that the colour chart is from the same camera: "
            "the photos name none, and are not known to be of one size."
        )

    def objection(self, exif: dict[str, Any], now: datetime | None = None) -> Text | None:
        """Why it does not hold for the photo with this EXIF, or None if it does.

        Where both photos carry the camera's time, that decides, so a study can be analysed later.
        """
        setup, lock = Setup.of(exif), video_lock(exif)
        if lock == "":
            return text("The picture did not show that the camera's exposure and white balance were locked.")
        if lock and self.lock and lock != self.lock:
            return text("The camera has been restarted or reset since the colour chart was photographed.")
        if setup.model and not self.setup.model:
            return text(
                "The colour chart's photo names no camera, so it cannot calibrate a photo from the {model}.",
                model=setup.model,
            )
        if changed := self.setup.differences(setup):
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


def video_lock(exif: dict[str, Any]) -> str | None:
    """The name of the lock that a video frame was taken under: empty if unproven, None for other photos."""
    description = str(exif.get("ImageDescription", ""))
    return description.removeprefix(LOCK_MARK) if description.startswith(LOCK_MARK) else None


def load_calibration(path: Path) -> Calibration:
    try:
        with patiently(path.open, "rb") as file:
            return msgspec.json.decode(file.read(_MAX_FILE_BYTES), type=Calibration)
    except OSError as error:
        raise UserError(
            text("The calibration {path} cannot be read: {cause}.", path=str(path), cause=str(error.strerror))
        ) from None
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise UserError(
            text("{name} is not a calibration file of this version, or it is damaged.", name=path.name)
        ) from None
