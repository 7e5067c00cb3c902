"""Whether the station is fit to work. It never opens the records, so its report holds no patient's data."""

import platform
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, TypeAlias

from app import __version__
from app.packs.library import PackLibrary
from app.records.backup.status import FEW_DAYS, PLANNED_BYTES_A_DAY, backup_status
from app.records.storage.location import has_records
from app.rooms.folder import is_paired, read_pairing
from app.screening.screener import Screener
from app.station.instrument import Instrument
from devices.calibration.history import CalibrationHistory, lamp_levels, lamp_warning
from models.risk.pack import bundled_packs
from resources.error_log import log_paths, report_error
from resources.files import cause_of, nearest_existing, try_writing
from resources.language import Language, Text, text
from resources.weights import weights_in_use

Health: TypeAlias = Literal["good", "warning", "fault"]
Diagnostic: TypeAlias = tuple[Health, list[Text]]
STATES: dict[Health, Text] = {"good": text("Ready"), "warning": text("Attention"), "fault": text("Fault")}
PARTS = {
    "camera": text("Camera"),
    "calibration": text("Calibration"),
    "models": text("Models"),
    "fonts": text("Fonts"),
    "disk": text("Disk"),
    "backup": text("Backup"),
}

_CAMERA_WAIT_S = 10  # a Canon answers in two or three
_COMMON_CHARACTERS, _RARE_CHARACTERS = "舌淡红苔薄白", "䶮𠮷"  # the last two occur in names


@dataclass(frozen=True)
class Check:
    part: str
    state: Health
    lines: list[Text]


def check(part: str, data: Path, instrument: Instrument) -> Check:
    """A part that fails is reported, and does not stop the others."""
    checks: dict[str, Callable[[], Diagnostic]] = {
        "camera": lambda: _camera(instrument),
        "calibration": lambda: _calibration(data, instrument),
        "models": lambda: _models(data, instrument.practice),
        "fonts": _fonts,
        "disk": lambda: _disk(data, instrument.practice),
        "backup": lambda: _backup(data, instrument.practice),
    }
    try:
        if part in ("camera", "calibration") and _is_desk(data, instrument.practice):
            return Check(part, "good", [text("A physician's desk does not need this.")])
        return Check(part, *checks[part]())
    except Exception as error:  # a damaged installation fails in ways that cannot be listed
        return Check(part, "fault", [report_error(error)])


def installation() -> str:
    return f"Wangzhen {__version__}, Python {platform.python_version()}, {platform.platform(terse=True)}"


def as_words(checks: list[Check], say: Language) -> str:
    lines = [installation()]
    for each in checks:
        lines.append(f"[{say(STATES[each.state])}] {say(PARTS[each.part])}")
        lines += [f"    {say(line)}" for line in each.lines]
    return "\n".join(lines)


def _is_desk(data: Path, practice: bool) -> bool:
    return not practice and is_paired(data) and not read_pairing(data).camera


def _camera(instrument: Instrument) -> Diagnostic:
    deadline = time.monotonic() + _CAMERA_WAIT_S
    while not (status := instrument.link.status).ready and not status.trouble and time.monotonic() < deadline:
        time.sleep(0.05)
    if not status.ready or status.name is None:
        return "fault", [status.trouble or text("The camera does not answer. Switch it off and on.")]
    warning = status.warning
    if warning and not status.tethered:  # it may name a file, and so a patient
        warning = text("Photos are waiting in the watched folder. The shooting screen says what to do.")
    warnings = [*([warning] if warning else []), *instrument.profile_faults]
    found = text("{camera}, with the profile {profile}.", camera=status.name, profile=instrument.profile.name)
    return "warning" if warnings else "good", [found, *warnings]


def _calibration(data: Path, instrument: Instrument) -> Diagnostic:
    history = CalibrationHistory(data)
    if (latest := history.latest()) is None:
        return "warning", [text("There is no colour calibration. Photograph the chart.")]
    if ended := latest.expiry() or instrument.objection(latest):
        return "warning", [ended]
    lamp = lamp_warning(lamp_levels(history.all()))
    lines = [latest.fitness, latest.period, *([lamp] if lamp else [])]
    return "good" if latest.grades_colour and not lamp else "warning", lines


def _models(data: Path, practice: bool) -> Diagnostic:
    """Loaded afresh from the disk, and run on the practice pictures."""
    if not Screener().analyses_practice_pictures():
        return "fault", [text("The networks fail on the test pictures. Install Wangzhen again.")]
    working = [text("The tongue and face networks analyse the test pictures."), weights_in_use().description]
    if is_paired(data) and not practice:
        return "good", [*working, text("The risk models are those of the records' PC.")]
    packs, refused = PackLibrary(data, practice).active()
    lines = [
        *working,
        text(
            "Risk models intact: {bundled} bundled, {own} of the clinic.",
            bundled=len(bundled_packs()),
            own=len(packs),
        ),
    ]
    return "fault" if refused else "good", [*lines, *refused.values()]


def _fonts() -> Diagnostic:
    from app.report.fonts import missing_characters  # ReportLab is slow to import

    if missing := missing_characters(_COMMON_CHARACTERS + _RARE_CHARACTERS):
        advice = text("Reports cannot print {characters}. Install fonts-lxgw-wenkai.", characters=missing)
        return "fault" if missing[0] in _COMMON_CHARACTERS else "warning", [advice]
    return "good", [text("Reports can print Chinese, and rare characters in names.")]


def _disk(data: Path, practice: bool) -> Diagnostic:
    log = text("Unexpected errors are logged in {path}.", path=str(log_paths(data)[0]))
    nearest = nearest_existing(data)
    try:
        try_writing(nearest, b"\0")
    except OSError as error:
        cause = cause_of(error)
        return "fault", [text("{path} cannot be written: {cause}.", path=str(data), cause=cause)]
    free = shutil.disk_usage(nearest).free
    days = free // PLANNED_BYTES_A_DAY
    if is_paired(data) and not practice:  # only shots that wait are kept here
        return "good" if days else "warning", [text("{free:.1f} GB free.", free=free / 1e9), log]
    room = text("{free:.1f} GB free: about {days} days of 200 patients.", free=free / 1e9, days=days)
    health: Health = "good" if days >= FEW_DAYS else "warning" if days else "fault"
    return health, [room, text("Practice keeps no log.") if practice else log]


def _backup(data: Path, practice: bool) -> Diagnostic:
    if practice:
        return "good", [text("Practice records are not kept, so there is nothing to back up.")]
    if is_paired(data):
        kept = text(
            "The PC at {address} keeps the records and backs them up. Its own self-check covers the backup.",
            address=str(read_pairing(data).address),
        )
        return "good", [kept]
    if not has_records(data):
        return "warning", [text("There are no records here yet. Open the station to create them.")]
    status = backup_status(data)
    return "good" if status.is_healthy(datetime.now().astimezone()) else "warning", status.lines()
