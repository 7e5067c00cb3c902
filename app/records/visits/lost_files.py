"""Stored photos and reports that are missing or damaged: whose they are, giving up, and putting back."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TypeVar

import sqlalchemy as sql

from app.records.access.rights import Right
from app.records.access.session import Session, Transaction
from app.records.entities import PhotoKind, Visit
from app.records.storage.faults import DiskFault, disk_faults
from app.records.storage.schema import files, photos, reports, tray
from app.records.storage.sealed import SealedFile, digest
from app.records.storage.store import Store, get_setting, put_setting
from app.records.visits.rows import load_visit
from resources.held_files import patiently
from resources.language import Text, UserError, text

Made = TypeVar("Made")

PHOTO_NAMES: dict[PhotoKind, Text] = {
    "tongue": text("tongue photo"),
    "face": text("face photo"),
    "veins": text("photo of the sublingual veins"),
}
_GIVEN_UP = "files given up"


def is_stored(store: Store, name: str) -> bool:
    with store.read() as connection:
        return connection.scalar(sql.select(files.c.name).filter_by(name=name)) is not None


def name_lost(store: Store, names: Iterable[str]) -> list[Text]:
    """A sentence for each, with the patient and the visit where it has one."""
    with store.read() as connection:
        return [text("{sentence} ({file})", sentence=_whose(connection, it), file=it) for it in names]


def given_up(store: Store) -> set[str]:
    with store.read() as connection:
        return get_setting(connection, _GIVEN_UP, set[str]) or set()


def give_up(session: Session, names: Collection[str]) -> None:
    """They no longer fail a backup or a check, and are still put back if a copy ever turns up."""
    with session.transaction(Right.ADMINISTER) as tx:
        earlier = get_setting(tx.sql, _GIVEN_UP, set[str]) or set()
        for name in sorted(set(names) - earlier):
            tx.log("given_up", detail=name)
        put_setting(tx.sql, _GIVEN_UP, earlier.union(names))


def given_up_line(count: int) -> Text:
    return text("Files given up as lost: {count}.", count=count)


def unless_lost(make: Callable[[], Made], visit: Visit, what: Text, missing: list[Text]) -> Made | None:
    """`make` only reads a stored file. If it cannot, that is added to `missing`."""
    try:
        return make()
    except UserError:
        missing.append(_lost(visit, what))
        return None


def mend_photo(tx: Transaction, visit: Visit, view: PhotoKind, original: bytes) -> bool:
    """Put back the visit's lost copies of this very photo. True if one was the view's current photo.

    The file gets a new name, because older backups still need the old one as it was.
    """
    query = photos.join(files).select().where(photos.c.visit_id == visit.id)
    mended = False
    for row in tx.sql.execute(query.where(files.c.sha256 == digest(original))).all():
        if _is_lost(file := tx.store.file(row)):
            name = tx.store.keep_file(tx.sql, visit.id, original)
            tx.sql.execute(photos.update().filter_by(id=row.id), {"file": name})
            tx.sql.execute(files.delete().filter_by(name=row.file))
            tx.log("put_back", visit.patient.id, visit.id, row.view)
            with disk_faults(tx.store.folder):
                patiently(Path(file.path).unlink, missing_ok=True)
            mended |= row.current and row.view == view
    return mended


def _lost(visit: Visit, what: Text) -> Text:
    day = visit.opened_at.date()
    return text(
        "{patient}, visit of {day}: the {what} is missing or damaged.",
        patient=visit.patient.identity.summary(day),
        day=day.isoformat(),
        what=what,
    )


def _whose(connection: sql.Connection, name: str) -> Text:
    for table in (photos, reports):
        if row := connection.execute(table.select().filter_by(file=name)).first():
            what = PHOTO_NAMES[row.view] if table is photos else text("signed report")
            return _lost(load_visit(connection, row.visit_id, even_frozen=True), what)
    if connection.execute(tray.select().filter_by(file=name)).first():
        return text("An unassigned photo is missing or damaged.")
    return text("A file of the station is damaged.")


def _is_lost(file: SealedFile) -> bool:
    try:
        file.read()
    except DiskFault:  # the file may be whole
        raise
    except UserError:
        return True
    return False
