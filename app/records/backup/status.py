"""The backups' status. It needs no password and holds no patient's data, so a self-check can read it."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from pathlib import Path

import msgspec

from app.records.storage.location import BACKUP_LOG
from resources.files import on_same_disk, write_whole
from resources.held_files import patiently
from resources.language import Text, UserError, text

PLANNED_BYTES_A_DAY = 200 * 2 * 6_000_000  # 200 patients with two 18 MP photos, until growth is measured
FEW_DAYS = 14  # time enough to buy a disk
STALE = timedelta(days=3)  # longer than a weekend
_GROWTH_DAYS = 30
_EARLIER_LOCATIONS = 8


@dataclass(frozen=True)
class BackupLog:
    folder: str = ""
    succeeded_at: datetime | None = None
    problem: Text | None = None  # of the latest attempt
    failed_at: datetime | None = None  # None where only the disk was missing
    sizes: dict[date, int] = field(default_factory=dict)  # bytes of photos and reports, by working day
    absent: bool = False  # the problem is that the disk was not there
    lost: int = 0  # files that neither the records nor the backup have intact
    read_since: date | None = None  # every photo of both has been read on this day or later
    earlier: list[str] = field(default_factory=list)  # other backups' locations, latest first, for repairs


@dataclass(frozen=True, kw_only=True)
class BackupStatus(BackupLog):
    """The log, with what the disks show now."""

    same_disk: bool
    days_left: int  # working days until the records' disk or the backup's is full

    def lines(self) -> list[Text]:
        lines = [text("No backup has succeeded yet.")]
        if self.succeeded_at:
            lines = [text("Last backup: {time}.", time=f"{self.succeeded_at:%Y-%m-%d %H:%M}")]
        if self.problem:
            lines.append(text("The latest attempt failed: {problem}", problem=self.problem))
        if self.lost:
            lines.append(
                text(
                    "Files lost from the records and the backup: {count}. Verify the records to see whose.",
                    count=self.lost,
                )
            )
        if self.same_disk:
            lines.append(text("It is on the same disk as the records."))
        elif self.succeeded_at and not self.problem:
            lines.append(text("It is on another disk."))
        if self.days_left > 999:
            return [*lines, text("There is space for over 999 days.")]
        return [*lines, text("There is space for about {days} days.", days=self.days_left)]

    def is_healthy(self, now: datetime) -> bool:
        recent = self.succeeded_at is not None and abs(now - self.succeeded_at) < STALE
        return recent and not (self.problem or self.lost or self.same_disk) and self.days_left >= FEW_DAYS


def backup_status(data: Path) -> BackupStatus:
    log = read_log(data)
    free, same_disk = shutil.disk_usage(data).free, False
    with suppress(OSError):  # the disk is unplugged, and the next attempt says so
        if log.folder and not log.absent:
            same_disk = on_same_disk(Path(log.folder), data)
            free = free // 2 if same_disk else min(free, shutil.disk_usage(log.folder).free)
    sizes = list(log.sizes.values())
    growth = (sizes[-1] - sizes[0]) // (len(sizes) - 1) if len(sizes) > 1 else 0
    days_left = free // (growth if growth > 0 else PLANNED_BYTES_A_DAY)
    return BackupStatus(**vars(log), same_disk=same_disk, days_left=days_left)


def reading_line(since: date | None) -> Text:
    if since is None:
        return text("The older photos have not all been read again yet.")
    return text("Every photo has been read again on {day} or later.", day=since.isoformat())


def read_log(data: Path) -> BackupLog:
    try:
        return msgspec.json.decode(patiently((data / BACKUP_LOG).read_bytes), type=BackupLog)
    except (OSError, ValueError, msgspec.DecodeError):
        return BackupLog()


def log_success(
    data: Path, folder: Path, at: datetime, stored_bytes: int, lost: int, read_since: date | None
) -> None:
    log = read_log(data)
    sizes = dict(sorted({**log.sizes, at.date(): stored_bytes}.items())[-_GROWTH_DAYS:])
    locations = [it for it in dict.fromkeys([log.folder, *log.earlier]) if it not in ("", str(folder))]
    locations.sort(key=lambda it: it.endswith(".wzb"))  # folders are kept first
    earlier = locations[:_EARLIER_LOCATIONS]
    _write(data, BackupLog(str(folder), at, sizes=sizes, lost=lost, read_since=read_since, earlier=earlier))


def log_failure(data: Path, problem: Text, at: datetime | None = None, absent: bool = False) -> None:
    _write(data, replace(read_log(data), problem=problem, failed_at=at, absent=absent))


def _write(data: Path, log: BackupLog) -> None:
    with suppress(UserError):  # a full disk is when a backup matters most, so it must not need this
        write_whole(data / BACKUP_LOG, msgspec.json.encode(log))
