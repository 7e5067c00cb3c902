"""Reading a backup folder again, a part at a time, to find damage while the other copy is intact."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

import msgspec

from app.records.backup import layout
from app.records.backup.copying import Copier, supersedes
from app.records.backup.destinations import Folder
from app.records.backup.layout import CHUNK_PAGES, Contents
from app.records.storage.pages import PageChecker
from app.records.storage.store import DATABASE
from resources.sealing import seal, unseal

# The parts: the snapshots, and each folder of `files/`, over which the photos are spread at random.
HISTORY = "history"
PARTS = (HISTORY, *(f"{prefix:02x}" for prefix in range(256)))
PARTS_A_DAY = 9  # so all are read in 29 working days
KEPT_DAYS = 30  # the last snapshot of each; a mistake that old has been noticed
KEPT_LATEST = 3
_SCHEDULE = "last-read"


class RereadSchedule:
    """The day on which each part was last read. It is kept in the backup folder itself."""

    def __init__(self, folder: Folder, key: bytes, today: date) -> None:
        self._folder, self._key, self._today = folder, layout.chunk_key(key), today
        self._days: dict[str, date] = {}
        with suppress(msgspec.DecodeError):
            json = unseal(self._key, layout.read(folder.root, _SCHEDULE)) or b""
            days = msgspec.json.decode(json, type=dict[str, date])
            self._days = {part: day for part, day in days.items() if day <= today}

    @property
    def since(self) -> date | None:
        """Everything has been read on this day or later."""
        return min(self._days.values()) if len(self._days) == len(PARTS) else None

    def due(self) -> list[str]:
        """What is left of today's share, the longest unread first."""
        done = sum(day == self._today for day in self._days.values())
        return sorted(PARTS, key=lambda part: self._days.get(part, date.min))[: max(PARTS_A_DAY - done, 0)]

    def mark_read(self, *parts: str) -> None:
        self._days |= dict.fromkeys(parts, self._today)
        self._folder.put(_SCHEDULE, seal(self._key, msgspec.json.encode(self._days)))


def reread_files(copier: Copier, parts: list[str], schedule: RereadSchedule) -> Iterator[str]:
    """Yields each part when it has been read."""
    by_subfolder = defaultdict(list)
    for row in copier.rows:
        if row.name not in copier.verified:
            by_subfolder[row.name.split("/")[1]].append(row)
    read = []
    try:
        for part in parts:
            for row in by_subfolder[part]:
                copier.compare(row)
            read.append(part)
            yield part
    finally:  # a round that was stopped goes on from there
        if read:
            schedule.mark_read(*read)


def drop_damaged_snapshots(copier: Copier, folder: Folder) -> int:
    """Those that could not be restored. Call it only after an intact one has been added."""
    key, intact = copier.store.key, set(copier.verified)

    def is_intact(contents: Contents) -> bool:
        checker = None
        for name, chunks in contents.chunks.items():
            unsigned = name == DATABASE and not contents.signed
            for index, chunk in enumerate(chunks):
                if unsigned or layout.chunk_path(chunk) not in intact:
                    copier.step()
                    if (data := layout.read_chunk(folder.root, key, chunk)) is None:
                        return False
                    intact.add(layout.chunk_path(chunk))
                    if unsigned:
                        checker = checker or PageChecker(key, data)
                        if checker.damaged(data, index * CHUNK_PAGES):
                            return False
        return True

    damaged = [name for name, contents in copier.snapshots.items() if not (contents and is_intact(contents))]
    for name in damaged:
        folder.remove(name)
        del copier.snapshots[name]
    return len(damaged)


def prune(copier: Copier, folder: Folder) -> None:
    """Drop old snapshots, then the chunks that only they needed. Photos and reports always stay.

    Call it only when all the chunks of the newest have just been read.
    """
    readable = {name: contents for name, contents in reversed(copier.snapshots.items()) if contents}
    last_of_day = {contents.made_at.date(): name for name, contents in readable.items()}
    tested = [name for name, contents in readable.items() if contents.tested]
    kept = {*list(last_of_day.values())[-KEPT_DAYS:], *list(readable)[-KEPT_LATEST:], *tested[-1:]}
    days = list(last_of_day)[-KEPT_DAYS:]
    recent = [name for name in readable if name not in kept and readable[name].made_at.date() in days]
    # Another copy of the records may back up here too, and its last snapshot is not theirs to drop.
    kept.update([name for name in recent if not supersedes(copier.store, readable[name])][-1:])
    for name in readable.keys() - kept:
        folder.remove(name)
        del copier.snapshots[name]
    needed = {chunk for name in kept for chunks in readable[name].chunks.values() for chunk in chunks}
    for name in [name for name in folder.stored if name.startswith(layout.CHUNKS)]:
        if name.rpartition("/")[2] not in needed:
            folder.remove(name)
