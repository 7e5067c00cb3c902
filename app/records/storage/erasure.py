"""Erasing for good. The list of erased ids is written first and travels with every backup, so an
erasure is finished after a crash, and done again after a restore."""

import zipfile
from collections.abc import Collection
from pathlib import Path

import sqlalchemy as sql

from app.records.storage.faults import disk_faults
from app.records.storage.location import LEDGER, REPLACED
from app.records.storage.schema import files, patients, tray, visits
from app.records.storage.sealed import write_durably
from app.records.storage.store import CACHE, Store, file_prefix
from resources.held_files import patiently, remove_tree

MARK_LENGTH = 32  # hexadecimal digits; an id has fewer, and an import key of schema 0001 has more
_UNFINISHED = "erasing"


def erased_ids(folder: Path | zipfile.Path) -> set[str]:
    """Of patients, visits and tray photos, with the marks that an import knows. None names anyone."""
    path = folder / LEDGER
    return (
        {line.decode() for line in patiently(path.read_bytes).split() if line.isalnum()}
        if path.exists()
        else set()
    )


def ledger(ids: Collection[str]) -> bytes:
    return "".join(f"{erased}\n" for erased in sorted(ids)).encode()


def erase(store: Store, ids: Collection[str], keep_cache: bool = False) -> None:
    """`keep_cache` is for a photo from which nothing was derived: a training may be using the cache."""
    with store.copying, store.writing, disk_faults(store.folder):
        write_durably(store.folder / _UNFINISHED, b"")
        add_to_ledger(store.folder, ids)
        with store.write() as connection:
            owners = {owner for erased in ids for owner in _delete_rows(connection, erased)}
            add_to_ledger(store.folder, owners)
        store.recent_photos.clear()
        store.recent_results.clear()
        store.checkpoint()  # or the old pages would linger in the log
        replaced = list(filter(Path.is_dir, store.folder.glob(f"{REPLACED}*")))  # by a restore
        for kept in replaced:
            write_durably(kept / _UNFINISHED, b"")  # its rows go if it is ever opened
            add_to_ledger(kept, owners)
        for folder in (store.folder, *replaced):
            remove_files(folder, owners)
            if not keep_cache:
                remove_tree(folder / CACHE, ignore_errors=True)
        patiently((store.folder / _UNFINISHED).unlink)


def finish_erasure(store: Store) -> None:
    if (store.folder / _UNFINISHED).exists():
        erase(store, erased_ids(store.folder))


def remove_files(folder: Path, owner_ids: Collection[str]) -> None:
    """From a store or a backup folder."""
    with disk_faults(folder):
        for owner_id in (each for each in owner_ids if len(each) < MARK_LENGTH):
            for path in folder.glob(f"{file_prefix(owner_id)}-*"):
                patiently(path.unlink)


def add_to_ledger(folder: Path, ids: Collection[str]) -> None:
    write_durably(folder / LEDGER, ledger(erased_ids(folder) | set(ids)))


def _delete_rows(connection: sql.Connection, erased: str) -> list[str]:
    """Returns the ids whose files must go."""
    if len(erased) == MARK_LENGTH:  # a backup may hold the same imported row under another patient's id
        twin = connection.scalar(sql.select(visits.c.patient_id).filter_by(import_key=erased))
        return [erased, *(_delete_rows(connection, twin) if twin else ())]
    owners = [erased, *connection.scalars(sql.select(visits.c.id).filter_by(patient_id=erased))]
    for table in (patients, visits, tray):
        connection.execute(table.delete().filter_by(id=erased))
    connection.execute(files.delete().where(files.c.owner_id.in_(owners)))
    return owners
