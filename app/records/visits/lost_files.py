"""A stored photo or report that is missing or damaged: saying whose it is, and putting a photo back."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from app.records.access.session import Transaction
from app.records.entities import PhotoKind, Visit
from app.records.storage.faults import DiskFault, disk_faults
from app.records.storage.schema import files, photos
from app.records.storage.sealed import SealedFile, digest
from resources.language import Text, UserError, text

Made = TypeVar("Made")

PHOTO_NAMES: dict[PhotoKind, Text] = {
    "tongue": text("tongue photo"),
    "face": text("face photo"),
    "veins": text("photo of the sublingual veins"),
}


def lost(visit: Visit, what: Text) -> Text:
    day = visit.opened_at.date()
    return text(
        "{patient}, visit of {day}: the {what} is missing or damaged.",
        patient=visit.patient.identity.summary(day),
        day=day.isoformat(),
        what=what,
    )


def unless_lost(make: Callable[[], Made], visit: Visit, what: Text, missing: list[Text]) -> Made | None:
    """`make` only reads a stored file. If it cannot, that is added to `missing`."""
    try:
        return make()
    except UserError:
        missing.append(lost(visit, what))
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
                Path(file.path).unlink(missing_ok=True)
            mended |= row.current and row.view == view
    return mended


def _is_lost(file: SealedFile) -> bool:
    try:
        file.read()
    except DiskFault:  # the file may be whole
        raise
    except UserError:
        return True
    return False
