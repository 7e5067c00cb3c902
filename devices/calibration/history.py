"""The station's calibrations, one file each, and what they show of the lamp. They hold no patient's data."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from devices.calibration.calibration import Calibration, load_calibration
from resources.colour import luminance
from resources.files import make_folder, write_whole
from resources.language import Text, UserError, text

LAMP_TOLERANCE_PERCENT = 10.0  # the DS01-B protocol: 3,000 lux ± 10%
_MAX_READ = 1000  # about three years


@dataclass(frozen=True)
class LampLevel:
    made_at: datetime
    brightness_percent: float  # of the first calibration with the same camera and settings
    yellowness: float  # b* of the chart's greys, as photographed
    leave_one_out_00: float


class CalibrationHistory:
    def __init__(self, data: Path) -> None:
        self._folder = data / "calibrations"

    def add(self, calibration: Calibration) -> None:
        # Numbered, not dated: the last one made stays the last when the clock is put back.
        number = int(files[-1].stem) + 1 if (files := self._files()) else 1
        make_folder(self._folder)
        write_whole(self._folder / f"{number:06}.json", msgspec.json.encode(calibration))

    def latest(self) -> Calibration | None:
        """Expired or not. None if its file is damaged: an earlier one must not stand in for it."""
        return next(iter(self.all(1)), None)

    def in_force(self, now: datetime | None = None) -> Calibration | None:
        latest = self.latest()
        return latest if latest and latest.grades_colour and not latest.expiry(now) else None

    def all(self, most: int = _MAX_READ) -> list[Calibration]:
        """The last few that can be read, oldest first."""
        calibrations = []
        for file in self._files()[-most:]:
            with suppress(UserError):
                calibrations.append(load_calibration(file))
        return calibrations

    def _files(self) -> list[Path]:
        return sorted(self._folder.glob("[0-9]" * 6 + ".json"))


def lamp_levels(calibrations: list[Calibration]) -> list[LampLevel]:
    """Of those made with the last one's camera and settings, since only they can be compared."""
    alike = [each for each in calibrations if each.setup == calibrations[-1].setup]
    return [
        LampLevel(
            each.made_at,
            float(100 * luminance(each.grey) / luminance(alike[0].grey)),
            each.cast[1],
            each.leave_one_out_00,
        )
        for each in alike
    ]


def lamp_warning(levels: list[LampLevel]) -> Text | None:
    if not levels or abs(levels[-1].brightness_percent - 100) <= LAMP_TOLERANCE_PERCENT:
        return None
    return text(
        "The lamp gives {percent:.0f}% of the light that it gave on {date}. Have it checked.",
        percent=levels[-1].brightness_percent,
        date=f"{levels[0].made_at:%Y-%m-%d}",
    )
