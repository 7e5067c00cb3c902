"""A folder that the vendor's software saves into: the camera on Windows, and for any other make."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from devices import jpeg
from devices.calibration.calibration import shot_time
from devices.cameras.camera import Camera, CameraLost, Capture, Notice, Remedy
from devices.photo import RAW_SUFFIXES, SUFFIXES, Photo, raw_file, read_photo
from resources.files import in_use
from resources.held_files import is_held
from resources.language import Text, UserError, text

DEPTH = 2  # EOS Utility and digiCamControl make a folder for each day or session
MAX_ENTRIES = 5000  # a day's photos are 400, and they are removed as they are stored
SETTLE_S = 0.3  # unchanged for this long, a file is tried; one that does not decode to its end waits on
UNENDED_S = 3  # a JPEG that lacks only its end marker may be about to get it
GIVE_UP_S = 20
CLOCK_SLACK_S = 4  # EXIF counts whole seconds, and transfers vary


@dataclass
class _File:
    stamp: tuple[int, int]  # size and time of change
    absent_at_s: float  # the last scan that did not find it
    changed_s: float
    old: bool  # there before the station was watching
    tried: bool = False
    unreadable: Text | None = None  # why, at the last try
    given: bool = False
    stored: bool = False


class CameraClock:
    """Tells when a photo was really taken, although the camera's clock may be wrong by any amount."""

    def __init__(self) -> None:
        self._behind_s = 0.0
        self._previous = (0.0, 0.0)  # arrival and lag

    def age_s(self, taken: float, arrived: float) -> float:
        lag_s = arrived - taken
        previous_arrived, previous_lag_s = self._previous
        # Photos that come well apart with the same lag are from a slow clock. Old ones come in a heap.
        steady = (
            arrived - previous_arrived > CLOCK_SLACK_S and abs(lag_s - previous_lag_s) < CLOCK_SLACK_S / 2
        )
        if lag_s < self._behind_s or steady:
            self._behind_s = lag_s
        self._previous = (arrived, lag_s)
        return lag_s - self._behind_s


class WatchedFolder(Camera):
    """Keep one for as long as the folder is chosen: it remembers what it has seen across connections."""

    tethered = False

    def __init__(self, folder: Path, settle_s: float = SETTLE_S) -> None:
        self._folder, self._settle_s = folder, settle_s
        self._files: dict[Path, _File] = {}
        self._stored_stems: dict[Path, float] = {}
        self._looked_s: float | None = None
        self._clock = CameraClock()
        self._sweep = False

    def connect(self) -> Text:
        self._scan()
        return text("Folder {name}", name=self._folder.name or str(self._folder))

    def poll(self) -> list[Capture]:
        self._scan()
        self._remove_stored()
        waiting = (self._read(path, file) for path, file in self._files.items() if self._due(path, file))
        return list(islice(filter(None, waiting), 1))  # one a round, so that a heap does not fill the memory

    def warning(self) -> Notice | None:
        now_s = time.monotonic()
        for path, file in self._files.items():
            if file.stored:
                return Notice(
                    text("{name} is stored, but cannot be removed from the folder.", name=path.name)
                )
            if file.unreadable and not file.given and now_s - file.changed_s > GIVE_UP_S:
                damaged = text("{cause} Delete it, and shoot again.", cause=file.unreadable)
                return Notice(damaged if file.tried else file.unreadable)
            if _is_raw(path) and not file.old and now_s - file.changed_s > GIVE_UP_S:
                return Notice(raw_file(path.name))
        count = sum(file.old and not _is_raw(path) for path, file in self._files.items())
        if count:
            return Notice(
                text("Earlier photos lie unencrypted in the watched folder: {count}.", count=count),
                Remedy(text("Move them to the tray"), partial(setattr, self, "_sweep", True)),
            )
        return None

    def _scan(self) -> None:
        started_s = time.monotonic()
        stamps = dict(self._stamps())
        old = self._looked_s is None
        files = {}
        for path, stamp in stamps.items():
            file = self._files.get(path)
            if file is None or (file.given and file.stamp != stamp):  # the software may reuse a name
                file = _File(stamp, self._looked_s or 0, started_s, old)
            elif file.stamp != stamp:
                file = _File(stamp, file.absent_at_s, started_s, old=False)
            file.old &= not self._sweep
            files[path] = file
        self._files, self._looked_s = files, started_s
        self._sweep &= any(file.old for file in files.values())

    def _stamps(self) -> Iterator[tuple[Path, tuple[int, int]]]:
        try:
            entries = list(islice(_entries(self._folder, DEPTH), MAX_ENTRIES + 1))
        except OSError:
            raise CameraLost(
                text(
                    "The folder {path} cannot be opened: reconnect it, or choose another.",
                    path=str(self._folder),
                )
            ) from None
        if len(entries) > MAX_ENTRIES:
            raise CameraLost(
                text("The watched folder holds over {limit} files: choose an empty one.", limit=MAX_ENTRIES)
            )
        for entry in entries:
            if entry.name.lower().endswith(SUFFIXES + RAW_SUFFIXES) and entry.is_file(follow_symlinks=False):
                with suppress(OSError):  # renamed meanwhile
                    status = entry.stat()
                    yield Path(entry.path), (status.st_size, status.st_mtime_ns)

    def _due(self, path: Path, file: _File) -> bool:
        quiet_s = time.monotonic() - file.changed_s
        again = not file.tried or quiet_s < GIVE_UP_S
        return quiet_s >= self._settle_s and again and not (file.old or file.given or _is_raw(path))

    def _read(self, path: Path, file: _File) -> Capture | None:
        if is_held(path):  # the next round tries again, so that this thread never waits
            file.unreadable = in_use(path)
            return None
        file.tried = True
        try:
            photo = read_photo(path)
        except UserError as error:
            file.unreadable = error.message
            return None
        since_s = time.monotonic() - file.changed_s
        if _stamp(path) != file.stamp or (since_s < UNENDED_S and jpeg.lacks_end(photo.original)):
            return None
        file.given = True
        age_s = self._clock.age_s(_taken(photo) or file.stamp[1] / 1e9, time.time() - since_s)
        made_after_s = min(file.absent_at_s, file.changed_s - age_s + CLOCK_SLACK_S)
        return Capture(photo.original, path.name, partial(self._release, path, file), made_after_s)

    def _release(self, path: Path, file: _File) -> None:
        self._stored_stems[path.with_suffix("")] = time.monotonic()
        file.stored = not _remove(path, file)
        for suffix in RAW_SUFFIXES:
            for twin in (path.with_suffix(suffix), path.with_suffix(suffix.upper())):
                if other := self._files.get(twin):
                    _remove(twin, other)

    def _remove_stored(self) -> None:
        """What could not be removed at once, and the RAW twins that came after their JPEG."""
        for path, file in self._files.items():
            if file.stored or (_is_raw(path) and path.with_suffix("") in self._stored_stems):
                file.stored = not _remove(path, file)
        for stem, stored_s in list(self._stored_stems.items()):
            if time.monotonic() - stored_s > GIVE_UP_S:
                del self._stored_stems[stem]


def _entries(folder: Path, depth: int) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.name.startswith((".", "~")):
                yield entry
                if depth and entry.is_dir(follow_symlinks=False):
                    with suppress(OSError):  # such as a drive's System Volume Information
                        yield from _entries(Path(entry.path), depth - 1)


def _is_raw(path: Path) -> bool:
    return path.suffix.lower() in RAW_SUFFIXES


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _remove(path: Path, file: _File) -> bool:
    """True unless the file is still there. Another photo under the same name is left alone.

    One that is held is not waited for, since every round tries again.
    """
    try:
        if _stamp(path) == file.stamp:
            path.unlink(missing_ok=True)
    except OSError:
        return False
    return True


def _taken(photo: Photo) -> float | None:
    moment = shot_time(photo.exif)
    return moment.timestamp() if moment and 1970 < moment.year < 3000 else None  # the range on Windows
