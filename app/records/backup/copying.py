"""Adding a snapshot while work goes on. Only what is new is copied, and it is checked on its way."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

import msgspec
import sqlalchemy as sql

from app.records.backup import layout
from app.records.backup.destinations import Folder, OneFile
from app.records.backup.layout import CHUNK_BYTES, CHUNK_PAGES, Contents, Snapshot
from app.records.backup.repair import ReachableBackups, intact_copy
from app.records.maintenance.verify import is_consistent
from app.records.storage.erasure import erased_ids, ledger, remove_files
from app.records.storage.faults import DamagedStore, DiskFault
from app.records.storage.keyring import sync_keyring
from app.records.storage.location import LEDGER
from app.records.storage.pages import PAGE_BYTES, SALT_BYTES, PageChecker
from app.records.storage.schema import AnyRow, audit, files
from app.records.storage.sealed import write_durably
from app.records.storage.store import DATABASE, FILES, STORE_FILES, Step, Store
from app.records.visits.lost_files import is_stored
from resources.held_files import patiently
from resources.sealing import seal

_ENTRY = sql.func.printf("%s %s %s %s", *audit.c["at", "action", "patient_id", "visit_id"])
# About a patient, because two copies can both log a login or a backup in one second.
_LAST_ENTRY = sql.select(_ENTRY).where(audit.c.patient_id != "").order_by(audit.c.id.desc()).limit(1)
_SETTLED_NS = 3 * 10**9  # FAT keeps times to two seconds, so a younger file could change and keep its time


class Copier:
    """One backup's work. Whichever side has an intact copy of something repairs the other."""

    def __init__(self, store: Store, target: Folder | OneFile, backups: ReachableBackups, step: Step) -> None:
        self.store, self.target, self.step, self._backups = store, target, step, backups
        self.snapshots = dict(layout.history(target.root, store.key))  # newest first
        self.last = next(filter(None, self.snapshots.values()), None) or Contents(store.now(), {})
        self.rows: list[AnyRow] = []  # of the photos and reports
        self.verified: set[str] = set()  # the chunks and files of the backup that were read this time
        self.lost: set[str] = set()  # damaged on both sides
        self.new_files = self.new_bytes = self.repaired = 0

    def add_snapshot(self, test: bool, reread: bool) -> None:
        """The snapshot comes last, so one that exists is complete.

        `test` runs SQLite's checks on the database, and `reread` reads the old chunks that it shares.
        """
        store, keyring = self.store, sync_keyring(self.store)
        while True:
            with store.copying, store.snapshot() as connection:
                made_at, chunks = store.now(), {DATABASE: self._copy_database(connection)}
                if test and not is_consistent(connection, self.step):
                    raise DamagedStore(store.folder)
                columns = files.c["name", "owner_id", "sealed_sha256", "sealed_bytes"]
                self.rows = list(connection.execute(sql.select(*columns)))
                last_entry = connection.scalar(_LAST_ENTRY) or ""
            self.lost &= {row.name for row in self.rows}
            stamps = self._copy_other_files(chunks)
            # Either fails only if something went meanwhile, or was damaged and has been removed.
            if self._copy_files() and not (reread and self._drop_damaged(chunks)):
                break
        self._share_erasures()
        contents = Contents(made_at, chunks, True, test, frozenset(self.lost), stamps, last_entry)
        name = layout.next_snapshot(self.target.root)
        self._put(name, msgspec.json.encode(Snapshot.of(keyring, store.key, contents)))
        self.snapshots = {name: contents, **self.snapshots}
        self.last = contents

    def compare(self, row: AnyRow) -> bool:
        """Reads a photo or report on both sides. False if it was erased from the records meanwhile."""
        self.step()
        stored = row.name in self.target.stored
        local = intact_copy([self.store.folder], row)
        copy = intact_copy([self.target.root], row) if stored else None
        if local is None and not is_stored(self.store, row.name):
            return False
        if (data := local or copy or intact_copy(self._backups.roots, row)) is None:
            self.lost.add(row.name)
            return True
        if local is None:
            with self.store.writing:
                if is_stored(self.store, row.name):  # it may have been erased just now
                    write_durably(self.store.folder / row.name, data)
        if copy is None:
            self._put(row.name, data)
        self.repaired += local is None or (stored and copy is None)
        self.lost.discard(row.name)
        self.verified.add(row.name)
        return True

    def _copy_database(self, connection: sql.Connection) -> list[str]:
        """The very bytes that are copied have their signatures checked, unless they passed last time."""
        store, chunks = self.store, []
        passed = self.last.chunks[DATABASE] if self.last.signed else []
        pages = connection.exec_driver_sql("PRAGMA page_count").scalar_one()
        with patiently((store.folder / DATABASE).open, "rb") as file:
            checker = PageChecker(store.key, file.read(SALT_BYTES))
            file.seek(0)
            for index, (chunk, data) in enumerate(self._chunks(file)):
                if passed[index : index + 1] != [chunk] and checker.damaged(data, index * CHUNK_PAGES):
                    raise DamagedStore(store.folder)
                chunks.append(self._store_chunk(chunk, data))
            if file.tell() < pages * PAGE_BYTES:
                raise DamagedStore(store.folder)
        return chunks

    def _copy_other_files(self, chunks: dict[str, list[str]]) -> dict[str, tuple[int, int]]:
        """Calibrations, packs and profiles. One that changed but kept its size and time is corrupt."""
        before = self.last if self.last.chunks else self._backups.latest(self.store.key) or self.last
        stamps = {}
        for path in _other_files(self.store.folder):
            name = path.relative_to(self.store.folder).as_posix()
            with suppress(FileNotFoundError):  # such as a pack that was removed just now
                stamp, found = _stamp(path), self._copy_chunks(path)
                if stamp == before.stamps.get(name) == _stamp(path):
                    expected = before.chunks[name]
                    corrupt = found != expected
                    if name in before.lost or (corrupt and not self._repair_other_file(path, expected)):
                        self.lost.add(name)
                    elif corrupt:
                        found = self._copy_chunks(path)
                chunks[name] = found
                if abs(time.time_ns() - stamp[1]) > _SETTLED_NS:
                    stamps[name] = stamp
        return stamps

    def _copy_chunks(self, path: Path) -> list[str]:
        with patiently(path.open, "rb") as file:
            return [self._store_chunk(chunk, data) for chunk, data in self._chunks(file)]

    def _repair_other_file(self, path: Path, chunks: list[str]) -> bool:
        key, written_ns = self.store.key, path.stat().st_mtime_ns
        with patiently(path.open, "rb") as file:
            local = dict(self._chunks(file))
        parts = [
            local.get(it) or layout.read_chunk(self.target.root, key, it) or self._backups.chunk(key, it)
            for it in chunks
        ]
        if None in parts:
            return False
        write_durably(path, b"".join(filter(None, parts)))
        patiently(os.utime, path, ns=(written_ns, written_ns))
        self.repaired += 1
        return True

    def _copy_files(self) -> bool:
        """New ones, and any that is known to be missing from either side."""
        present, erased = _stored_files(self.store.folder), self._erased()
        self.rows = [row for row in self.rows if row.owner_id not in erased]
        settled = ((self.target.stored & present) - self.last.lost) | self.verified | self.lost
        compared = [self.compare(row) for row in self.rows if row.name not in settled]
        return all(compared)

    def _drop_damaged(self, chunks: dict[str, list[str]]) -> int:
        damaged = 0
        for chunk in {chunk for each in chunks.values() for chunk in each}:
            if (name := layout.chunk_path(chunk)) not in self.verified:
                self.step()
                if layout.read_chunk(self.target.root, self.store.key, chunk) is not None:
                    self.verified.add(name)
                else:
                    self.target.stored.discard(name)  # so that it is written again
                    damaged += 1
        self.repaired += damaged
        return damaged

    def _erased(self) -> set[str]:
        return erased_ids(self.store.folder) | erased_ids(self.target.root)

    def _share_erasures(self) -> None:
        """Both sides get the full list, so a line that is damaged on one comes back from the other."""
        with self.store.writing:
            erased = self._erased()
            if erased != erased_ids(self.store.folder):
                with suppress(DiskFault):
                    write_durably(self.store.folder / LEDGER, ledger(erased))
        self._put(LEDGER, ledger(erased))
        if isinstance(self.target, Folder) and erased:
            owners = {name.rpartition("/")[2].split("-")[0] for name in self.target.stored}
            remove_files(self.target.root, erased & owners)

    def _chunks(self, file: BinaryIO) -> Iterator[tuple[str, bytes]]:
        for data in iter(partial(file.read, CHUNK_BYTES), b""):
            self.step()
            yield layout.chunk_id(self.store.key, data), data

    def _store_chunk(self, chunk: str, data: bytes) -> str:
        if (name := layout.chunk_path(chunk)) not in self.target.stored:
            self._put(name, seal(layout.chunk_key(self.store.key), data))
            self.verified.add(name)
        return chunk

    def _put(self, name: str, data: bytes) -> None:
        self.target.put(name, data)
        self.new_files += 1
        self.new_bytes += len(data)


def supersedes(store: Store, contents: Contents) -> bool:
    """False for a snapshot of work that these records never saw: they are a copy, restored or set aside."""
    if not contents.last_entry:
        return True
    with store.read() as connection:
        return connection.scalar(_LAST_ENTRY.where(_ENTRY.is_(contents.last_entry))) is not None


def _stamp(path: Path) -> tuple[int, int]:
    facts = path.stat()
    return facts.st_size, facts.st_mtime_ns


def _stored_files(folder: Path) -> set[str]:
    subfolders = filter(Path.is_dir, folder.glob(f"{FILES}/*"))
    return {f"{FILES}/{it.name}/{entry.name}" for it in subfolders for entry in os.scandir(it)}


def _other_files(folder: Path) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if not any(map(entry.match, (*STORE_FILES, ".*", "*.log"))):
            yield from (path for path in (entry, *sorted(entry.rglob("*"))) if path.is_file())
