"""Making a backup while work goes on. Only what is new is copied, and all of that is read back."""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path

import msgspec
import sqlalchemy as sql

from app.records.backup import layout, status
from app.records.backup.destinations import Destination, Folder, destination
from app.records.backup.layout import Contents, Snapshot
from app.records.erasure import LEDGER, erased_ids, ledger, remove_files
from app.records.faults import DamagedStore
from app.records.keyring import load_keyring
from app.records.place import KEYS, REPLACED, refuse_inside
from app.records.rights import Right
from app.records.schema import AnyRow, files
from app.records.sealed import digest, seal, unseal
from app.records.seat import Seat
from app.records.store import CACHE, DATABASE, FILES, LOCK, Store
from app.records.verify import pages_are_whole
from resources.language import Text, UserError, text

EVERY = timedelta(hours=1)  # so about 25 visits can be lost with the disk
AFTER_FAILURE = timedelta(minutes=10)
KEPT_DAYS = 30  # the last snapshot of each; a mistake that old has been noticed
KEPT_LATEST = 3
SPOT_CHECKS = 50  # old files and old chunks read again each time, so that a failing disk shows
_NOT_BACKED_UP = (
    FILES,
    CACHE,
    LOCK,
    KEYS,
    LEDGER,
    status.LOG,
    f"{DATABASE}-*",
    f"{REPLACED}*",
    ".*",
    "*.log",
)


@dataclass
class Copied:
    files: int = 0
    size_bytes: int = 0

    @property
    def summary(self) -> Text:
        return text(
            "Backed up and verified: {files} new files, {size:.1f} MB.",
            files=self.files,
            size=self.size_bytes / 1e6,
        )


def back_up(seat: Seat, out: Path, step: Callable[[], object] = lambda: None) -> Copied:
    """To a place that an administrator names. `step` is called often, and may raise to stop."""
    seat.require(Right.ADMINISTER)
    return _logged(seat, out, step)


def back_up_if_due(seat: Seat, folder: str, closing: bool, step: Callable[[], object]) -> Copied | None:
    """Every hour and on closing, and at once to a new folder."""
    log = status.read_log(seat.store.folder)
    since, wait = (log.failed_at, AFTER_FAILURE) if log.problem else (log.succeeded_at, EVERY)
    resting = since and timedelta() <= seat.store.now() - since < wait
    if resting and not closing and (log.problem or log.folder == folder):
        return None
    return back_up_to_chosen(seat, folder, step)


def back_up_to_chosen(seat: Seat, folder: str, step: Callable[[], object] = lambda: None) -> Copied:
    """To the folder in the settings, whoever has the seat. It is never created: its disk may be unplugged."""
    if not folder or not Path(folder).is_dir():
        unplugged = text("The backup folder {folder} is not there. Is its disk plugged in?", folder=folder)
        problem = unplugged if folder else text("No backup folder has been chosen.")
        status.log_failure(seat.store.folder, problem)
        raise UserError(problem)
    return _logged(seat, Path(folder), step)


def _logged(seat: Seat, out: Path, step: Callable[[], object]) -> Copied:
    store = seat.store
    refuse_inside(out, store.folder)
    try:
        with store.copying, destination(out, load_keyring(store.folder).store_id) as place:
            copying = _Copying(store, place, step)
            damaged = copying.run()
        if damaged:
            raise UserError(
                text(
                    "The backup lacks {count} files that are damaged in the records, such as {name}.",
                    count=len(damaged),
                    name=damaged[0],
                )
            )
    except UserError as error:
        status.log_failure(store.folder, error.message, store.now())
        raise
    status.log_success(store.folder, out.absolute(), store.now(), copying.stored_bytes)
    with suppress(UserError), seat.change_as(seat.account) as change:  # the records' own disk may be full
        change.log("backup")
    return copying.copied


class _Copying:
    def __init__(self, store: Store, place: Destination, step: Callable[[], object]) -> None:
        self._store, self._place, self._step = store, place, step
        self.copied, self.stored_bytes = Copied(), 0
        old = [[name for name in place.held if name.startswith(kind)] for kind in (FILES, layout.CHUNKS)]
        self._suspect = {name for names in old for name in random.sample(names, min(SPOT_CHECKS, len(names)))}

    def run(self) -> list[str]:
        """Returns the store's damaged files. The snapshot comes last, so one that exists is complete."""
        store, place = self._store, self._place
        last = status.read_log(store.folder).succeeded_at
        # Once a day, since it reads every page: else a damaged database would push out the good copies.
        if (last is None or last.date() != store.now().date()) and not pages_are_whole(store):
            raise DamagedStore(store.folder)
        with store.still() as connection:
            keyring, made_at = load_keyring(store.folder), store.now()
            rows = connection.execute(sql.select(*files.c["name", "sealed_sha256", "sealed_bytes"])).all()
            chunks = {DATABASE: self._copy_chunks(store.folder / DATABASE)}
        for path in _other_files(store.folder):
            with suppress(FileNotFoundError):  # such as a pack that was removed just now
                chunks[path.relative_to(store.folder).as_posix()] = self._copy_chunks(path)
        self.stored_bytes = sum(row.sealed_bytes for row in rows)
        damaged = [row.name for row in rows if not self._copy_file(row)]

        erased, known = erased_ids(store.folder), erased_ids(place.root)
        self._put(LEDGER, ledger(erased | known))
        earlier = layout.snapshots(place.root)
        name = f"{layout.SNAPSHOTS}/{int(earlier[-1].stem) + 1 if earlier else 1:06}{layout.SUFFIX}"
        self._put(name, msgspec.json.encode(Snapshot.of(keyring, store.key, Contents(made_at, chunks))))
        if isinstance(place, Folder):
            remove_files(
                place.root, erased & {Path(name).name.split("-")[0] for name in place.held} if erased else ()
            )
            _prune(place, store.key)
        return damaged

    def _copy_chunks(self, path: Path) -> list[str]:
        key, chunks = layout.chunk_key(self._store.key), []
        with path.open("rb") as file:
            for data in iter(partial(file.read, layout.CHUNK_BYTES), b""):
                self._step()
                chunks.append(layout.chunk_id(self._store.key, data))
                name = layout.chunk_path(chunks[-1])
                rotten = name in self._suspect and unseal(key, self._place.get(name)) != data
                if rotten or name not in self._place.held:
                    self._put(name, seal(key, data))
        return chunks

    def _copy_file(self, row: AnyRow) -> bool:
        rotten = row.name in self._suspect and digest(self._place.get(row.name)) != row.sealed_sha256
        if rotten or row.name not in self._place.held:
            self._step()
            source = self._store.folder / row.name
            data = source.read_bytes() if source.exists() else b""
            if digest(data) != row.sealed_sha256:
                return False
            self._put(row.name, data)
        return True

    def _put(self, name: str, data: bytes) -> None:
        self._place.put(name, data)
        if self._place.get(name) != data:
            if isinstance(self._place, Folder):
                self._place.remove(name)
            raise UserError(text("The backup disk gave back other data than was written. Replace it."))
        self.copied.files += 1
        self.copied.size_bytes += len(data)


def _other_files(folder: Path) -> Iterator[Path]:
    """Calibrations, model packs, profiles: whatever else the station keeps."""
    for entry in sorted(folder.iterdir()):
        if not any(map(entry.match, (DATABASE, *_NOT_BACKED_UP))):
            yield from (path for path in (entry, *sorted(entry.rglob("*"))) if path.is_file())


def _prune(place: Folder, key: bytes) -> None:
    """Drop old snapshots, then the chunks that only they needed. Photos and reports always stay."""
    readable: dict[str, Contents] = {}
    for path in layout.snapshots(place.root):
        with suppress(UserError):
            readable[f"{layout.SNAPSHOTS}/{path.name}"] = Snapshot.read(path).contents(key)
    last_of_day = {contents.made_at.date(): name for name, contents in readable.items()}
    kept = {*list(last_of_day.values())[-KEPT_DAYS:], *list(readable)[-KEPT_LATEST:]}
    for name in readable.keys() - kept:
        place.remove(name)
    needed = {chunk for name in kept for chunks in readable[name].chunks.values() for chunk in chunks}
    for name in [name for name in place.held if name.startswith(layout.CHUNKS)]:
        if name.rpartition("/")[2] not in needed:
            place.remove(name)
