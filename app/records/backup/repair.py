"""Repairing the records from their backups. Nothing is put back unless it is provably what was there."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from filelock import BaseFileLock

from app.records.backup import layout
from app.records.backup.layout import CHUNK_PAGES, BackupPath, Contents, Snapshot
from app.records.backup.status import read_log
from app.records.storage.faults import DamagedStore, disk_faults
from app.records.storage.keyring import Keyring, readable_keyring
from app.records.storage.pages import PAGE_BYTES, SALT_BYTES, PageChecker, damaged_pages, first_page_is_intact
from app.records.storage.schema import AnyRow
from app.records.storage.sealed import digest
from app.records.storage.store import DATABASE, Step, lock_folder
from resources.files import sync
from resources.held_files import patiently
from resources.language import UserError

Opened = TypeVar("Opened")

_BLOCK_BYTES = 16  # of AES


class ReachableBackups(ExitStack):
    """The backups that can be reached: those named, and the latest that the records have made."""

    def __init__(self, data: Path, *named: Path) -> None:
        super().__init__()
        log = read_log(data)
        self._locations = dict.fromkeys([*named, *(Path(it) for it in (log.folder, *log.earlier) if it)])

    @cached_property
    def roots(self) -> list[BackupPath]:
        """Another station's may be among them. Nothing of theirs passes a check under our key."""
        roots: list[BackupPath] = []
        for location in self._locations:
            with suppress(UserError, OSError):
                for source in [*location.glob(f"{layout.FOLDER_PREFIX}*")] or [location]:
                    with suppress(UserError):
                        roots.append(self.enter_context(layout.opened(source))[0])
        return roots

    def keyrings(self) -> Iterator[Keyring]:
        """Of each backup's latest snapshot."""
        for root in self.roots:
            with suppress(UserError):
                yield Snapshot.read(root, layout.snapshots(root)[-1]).keyring

    def latest(self, key: bytes) -> Contents | None:
        found = (next((it for _, it in layout.history(root, key) if it), None) for root in self.roots)
        return max(filter(None, found), key=lambda contents: contents.made_at, default=None)

    def chunk(self, key: bytes, chunk: str) -> bytes | None:
        return next(filter(None, (layout.read_chunk(root, key, chunk) for root in self.roots)), None)

    def pages(self, key: bytes, number: int) -> Iterator[bytes]:
        """What this page of the database has been, in each snapshot."""
        index, at = number // CHUNK_PAGES, number % CHUNK_PAGES * PAGE_BYTES
        for root in self.roots:
            for _, contents in layout.history(root, key):
                for chunk in contents.chunks[DATABASE][index : index + 1] if contents else ():
                    if page := (layout.read_chunk(root, key, chunk) or b"")[at : at + PAGE_BYTES]:
                        yield page


def unlock_damaged_keyring(data: Path, unlock: Callable[[Keyring], bytes]) -> bytes:
    """Where `keys.json` is damaged: by what is left of it, or by a backup's keyring."""
    refusal: UserError = DamagedStore(data)
    with ReachableBackups(data) as backups, disk_faults(data):
        for keyring in filter(None, [readable_keyring(data), *backups.keyrings()]):
            try:
                if first_page_is_intact(data / DATABASE, key := unlock(keyring)):
                    return key
            except UserError as error:
                refusal = refusal if keyring.damaged else error
    raise refusal


def open_with_repair(
    data: Path, key: bytes, attempt: Callable[[], Opened], lock: BaseFileLock | None = None
) -> Opened:
    """Opens records, repairing their database first if need be. `lock` is theirs, if the caller holds it."""
    try:
        return attempt()
    except DamagedStore:
        with ExitStack() as stack, ReachableBackups(data) as backups:
            if lock is None:
                stack.callback(lock_folder(data).release)
            if not ((data / DATABASE).exists() and repair_pages(data, key, backups)):
                raise
        return attempt()


def intact_copy(roots: list[BackupPath], row: AnyRow) -> bytes | None:
    """Of a photo or a report, from the first of these stores and backups that has it undamaged."""
    copies = (layout.read(root, row.name) for root in roots)
    return next((data for data in copies if digest(data) == row.sealed_sha256), None)


def repair_pages(data: Path, key: bytes, backups: ReachableBackups, step: Step = lambda: None) -> int:
    """Returns how many were repaired. Nothing may write to the database meanwhile."""
    path = data / DATABASE
    with disk_faults(data), patiently(path.open, "r+b", buffering=0) as file:

        def repair(number: int) -> bool:
            file.seek(0)
            start = file.read(SALT_BYTES)
            file.seek(number * PAGE_BYTES)
            page = file.read(PAGE_BYTES)
            for candidate in _candidates(page, number, backups.pages(key, number)):
                if not PageChecker(key, start if number else candidate).damaged(candidate, number):
                    file.seek(number * PAGE_BYTES)
                    file.write(candidate)
                    sync(file)
                    return True
            return False

        # The first page comes alone, since its salt signs all the others.
        first = not first_page_is_intact(path, key)
        if first and not repair(0):
            return 0
        return first + sum(map(repair, damaged_pages(path, key, step)))


def _candidates(page: bytes, number: int, copies: Iterator[bytes]) -> Iterator[bytes]:
    """An older version of a page would pass its signature too, and quietly undo a change.

    Each writing of a page is encrypted afresh, so a copy that shares any block with it is of the same one.
    """
    blocks = range(0 if number else SALT_BYTES, PAGE_BYTES, _BLOCK_BYTES)
    for copy in copies:
        if any(page[at : at + _BLOCK_BYTES] == copy[at : at + _BLOCK_BYTES] for at in blocks):
            yield copy
        elif number == 0:
            yield copy[:SALT_BYTES] + page[SALT_BYTES:]  # the salt never changes
