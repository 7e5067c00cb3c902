"""Where, with what and when a table's photos were taken, by its columns or else by the photos themselves."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from app.tables.columns import key
from app.tables.row import Row
from devices.calibration.calibration import shot_time
from devices.photo import read_header
from devices.setup import Setup
from models.training.data.cohort import Case

_COMMON = 0.1  # of the rows; a rarer size is a crop's, and says nothing of the camera


@dataclass(frozen=True)
class RowSetting:
    site: str
    camera: tuple[str | None, ...]
    sizes: tuple[tuple[int, ...], ...]
    calibration: str
    day: date | None

    @classmethod
    def of(cls, row: Row, photos: Iterable[Path]) -> "RowSetting":
        headers = [read_header(path) for path in photos]
        site, camera, calibration = (
            row[name] if row.filled(name) else "" for name in ("site", "camera", "calibration")
        )
        bodies = [
            name for _, exif in headers for setup in [Setup.of(exif)] for name in (setup.model, setup.serial)
        ]
        taken = [moment.date() for _, exif in headers if (moment := shot_time(exif))]
        sizes = tuple(tuple(sorted(size)) for size, _ in headers)
        day = row.day("date") or min(taken, default=None)
        return cls(site, (key(camera), *bodies), sizes, key(calibration), day)


def with_settings(cases: Sequence[Case], settings: Sequence[RowSetting]) -> list[Case]:
    """A site is known by its first spelling, whatever the others' case and spaces."""
    spellings = {key(setting.site): setting.site for setting in reversed(settings)}
    sizes = Counter(size for setting in settings for size in setting.sizes[:1])

    def camera(setting: RowSetting) -> str | None:
        usual = [f"{size[1]}x{size[0]}" for size in setting.sizes[:1] if sizes[size] >= _COMMON * len(cases)]
        return " ".join(dict.fromkeys(filter(None, (*setting.camera, *usual)))) or None

    return [
        replace(
            case,
            site=spellings[key(it.site)] or None,
            camera=camera(it),
            calibration=it.calibration or None,
            day=it.day,
        )
        for case, it in zip(cases, settings, strict=True)
    ]
