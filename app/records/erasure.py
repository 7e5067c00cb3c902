"""Erasing for good. The list of erased ids is written first and travels with every backup, so an
erasure is finished after a crash, and done again after a restore."""

import shutil
import zipfile
from collections.abc import Collection
from pathlib import Path

import sqlalchemy as sql

from app.records.faults import disk_faults
from app.records.place import REPLACED
from app.records.schema import files, patients, tray, visits
from app.records.sealed import write_durably
from app.records.store import CACHE, Store, shelf

LEDGER = "erased.txt"
_UNFINISHED = "erasing"


def erased_ids(folder: Path | zipfile.Path) -> set[str]:
    """Of patients, visits and tray photos. They name nobody, so the list needs no key."""
    path = folder / LEDGER
    return {line.decode() for line in path.read_bytes().split() if line.isalnum()} if path.exists() else set()


def ledger(ids: Collection[str]) -> bytes:
    return "".join(f"{erased}\n" for erased in sorted(ids)).encode()


def erase(store: Store, ids: Collection[str]) -> None:
    with store.copying, store.writing, disk_faults(store.folder):
        write_durably(store.folder / _UNFINISHED, b"")
        _list(store.folder, ids)
        with store.write() as connection:
            owners = {owner for erased in ids for owner in _delete_rows(connection, erased)}
            _list(store.folder, owners)
        store.checkpoint()  # or the old pages would linger in the log
        remove_files(store.folder, owners)
        shutil.rmtree(store.folder / CACHE, ignore_errors=True)
        for kept in filter(Path.is_dir, store.folder.glob(f"{REPLACED}*")):  # by a restore
            write_durably(kept / _UNFINISHED, b"")  # its rows go if it is ever opened
            _list(kept, owners)
            remove_files(kept, owners)
            shutil.rmtree(kept / CACHE, ignore_errors=True)
        (store.folder / _UNFINISHED).unlink()


def finish_erasure(store: Store) -> None:
    if (store.folder / _UNFINISHED).exists():
        erase(store, erased_ids(store.folder))


def remove_files(folder: Path, owner_ids: Collection[str]) -> None:
    """From a store or a backup folder."""
    with disk_faults(folder):
        for owner_id in owner_ids:
            for path in folder.glob(f"{shelf(owner_id)}-*"):
                path.unlink()


def _list(folder: Path, ids: Collection[str]) -> None:
    write_durably(folder / LEDGER, ledger(erased_ids(folder) | set(ids)))


def _delete_rows(connection: sql.Connection, erased: str) -> list[str]:
    """Returns the ids whose files must go."""
    owners = [erased, *connection.scalars(sql.select(visits.c.id).filter_by(patient_id=erased))]
    for table in (patients, visits, tray):
        connection.execute(table.delete().filter_by(id=erased))
    connection.execute(files.delete().where(files.c.owner_id.in_(owners)))
    return owners
