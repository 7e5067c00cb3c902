"""Restoring. All is put together and checked to one side; only then does it take the records' place."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import sqlalchemy as sql

from app.records.backup import layout
from app.records.backup.layout import Contents, Place, Snapshot, damaged_backup
from app.records.backup.status import LOG
from app.records.erasure import erase, erased_ids
from app.records.faults import disk_faults
from app.records.keyring import Keyring
from app.records.patients import skip_numbers
from app.records.place import KEYS, REPLACED, refuse_inside
from app.records.rights import Account, Right
from app.records.schema import files
from app.records.sealed import digest, make_durable_folder, sync_folder, unseal, write_durably
from app.records.seat import Seat
from app.records.store import CACHE, DATABASE, FILES, LOCK, Store, local_time, lock_folder
from app.records.verify import database_problems
from resources.files import replacing
from resources.language import Text, UserError, text

_STAGE = ".restoring"


@dataclass(frozen=True)
class Restored:
    made_at: datetime
    replaced: Path | None  # where the records that were there now lie
    lost: list[str]  # photos and reports that were damaged in the backup

    def lines(self) -> list[Text]:
        lines = [text("Restored the backup of {time}.", time=f"{self.made_at:%Y-%m-%d %H:%M}")]
        if self.replaced:
            lines.append(text("What it replaced is kept in {folder}.", folder=str(self.replaced)))
        if self.lost:
            lines.append(text("{count} damaged photos or reports are missing.", count=len(self.lost)))
        return lines


def restore(
    source: Path,
    folder: Path,
    name: str,
    secret: str,
    despite_damage: bool = False,
    step: Callable[[], object] = lambda: None,
) -> Restored:
    """`secret` is the recovery code, or the password that this administrator had when the backup was made."""
    refuse_inside(source, folder)
    with _opened(source) as (root, place), disk_faults(folder):
        snapshot = Snapshot.read(place)
        recovered = snapshot.keyring.recover(secret)
        key = recovered or _unlock(snapshot.keyring, name, secret)
        contents = snapshot.contents(key)
        make_durable_folder(folder)
        lock, stage = lock_folder(folder), folder / _STAGE
        try:
            shutil.rmtree(stage, ignore_errors=True)
            _assemble(root, contents, key, stage, step)
            snapshot.keyring.save(stage)
            with closing(Store(stage, key)) as store:
                seat = Seat(store)
                if not recovered:
                    seat.admit(name)
                    seat.require(Right.ADMINISTER)
                if database_problems(store):
                    raise damaged_backup(place.name)
                erase(store, set().union(*map(erased_ids, [root, folder, *folder.glob(f"{REPLACED}*")])))
                lost = _copy_files(root, store, despite_damage, step)
                with seat.change_as(Account(name, frozenset()) if recovered else seat.account) as change:
                    skip_numbers(change)
                    change.log("restored", detail=contents.made_at.isoformat())
            return Restored(contents.made_at, _take_place(stage, folder), lost)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
            lock.release()


@contextmanager
def _opened(source: Path) -> Iterator[tuple[Place, Place]]:
    """The backup's root and a snapshot, from a backup folder, one of its snapshots, or a backup file."""
    not_one = UserError(text("{path} is not a backup of Wangzhen, or it is damaged.", path=str(source)))
    if source.is_file() and source.parent.name == layout.SNAPSHOTS:
        yield source.parent.parent, source
    elif source.is_file():
        try:
            with disk_faults(source), zipfile.ZipFile(source) as archive:
                if not (found := layout.snapshots(zipfile.Path(archive))):
                    raise not_one
                yield zipfile.Path(archive), found[-1]
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError):
            raise not_one from None
    else:
        with disk_faults(source):
            roots = [
                root for root in (source, *source.glob(f"{layout.FOLDER_PREFIX}*")) if layout.snapshots(root)
            ]
        if len(roots) > 1:
            raise UserError(
                text("{path} holds the backups of several stations. Choose one.", path=str(source))
            )
        if not roots:
            raise not_one
        yield roots[0], layout.snapshots(roots[0])[-1]


def _unlock(keyring: Keyring, name: str, password: str) -> bytes:
    try:
        return keyring.unlock(name, password)
    except UserError:
        raise UserError(
            text("That is neither this backup's recovery code nor a password of one of its accounts.")
        ) from None


def _assemble(root: Place, contents: Contents, key: bytes, stage: Path, step: Callable[[], object]) -> None:
    for name, chunks in contents.chunks.items():
        make_durable_folder((stage / name).parent)
        with replacing(stage / name) as partial, partial.open("wb") as file:
            for chunk in chunks:
                step()
                data = unseal(layout.chunk_key(key), _read(root, layout.chunk_path(chunk)))
                if data is None or layout.chunk_id(key, data) != chunk:
                    raise damaged_backup(layout.chunk_path(chunk))
                file.write(data)


def _copy_files(root: Place, store: Store, despite_damage: bool, step: Callable[[], object]) -> list[str]:
    lost = []
    with store.read() as connection:
        for name, sealed_sha256 in connection.execute(sql.select(*files.c["name", "sealed_sha256"])):
            step()
            if digest(data := _read(root, name)) == sealed_sha256:
                write_durably(store.folder / name, data)
            elif despite_damage:
                lost.append(name)
            else:
                raise UserError(
                    text(
                        "The backup's copy of {name} is damaged. Nothing was changed. "
                        "Restore despite damage to get everything else.",
                        name=name,
                    )
                )
    return lost


def _read(root: Place, name: str) -> bytes:
    try:
        return (root / name).read_bytes()
    except (OSError, zipfile.BadZipFile):
        return b""  # which fails its check


def _take_place(stage: Path, folder: Path) -> Path | None:
    """The keyring leaves first and arrives last, so that a mixture of the two is never opened."""

    def movable(place: Path) -> list[Path]:
        entries = [
            it for it in place.iterdir() if it.name not in (LOCK, _STAGE) and not it.match(f"{REPLACED}*")
        ]
        return sorted(entries, key=lambda entry: entry.name != KEYS)

    arriving = movable(stage)
    ours = {entry.name for entry in arriving} | {FILES, CACHE, LOG, f"{DATABASE}-wal", f"{DATABASE}-shm"}
    leaving = [entry for entry in movable(folder) if entry.name in ours]
    kept = None
    if leaving:
        kept = Path(tempfile.mkdtemp(prefix=f"{REPLACED}{local_time():%Y%m%d}-", dir=folder))
        for entry in leaving:
            entry.rename(kept / entry.name)
    for entry in reversed(arriving):
        entry.rename(folder / entry.name)
    sync_folder(folder)
    return kept
