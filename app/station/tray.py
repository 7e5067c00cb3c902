"""Photos that came late or unasked. They wait here, encrypted, for a person to say whose they are."""

from datetime import datetime

import sqlalchemy as sql

from app.records.access.session import Session, Transaction, transaction_as
from app.records.entities import PhotoKind, TrayPhoto, Visit
from app.records.storage.erasure import erase, remove_files
from app.records.storage.schema import AnyRow, files, former_ids, tray
from app.records.storage.store import new_id
from app.records.visits.visits import file_photo
from devices.photo import decode_photo
from resources.language import UserError, text


class Tray:
    def __init__(self, session: Session) -> None:
        self._session, self._store = session, session.store

    def add(self, name: str, original: bytes) -> str:
        """Works while the station is locked. On the disk when it returns."""
        with transaction_as(self._store, self._session.account) as tx:
            photo_id = new_id()
            row = {"id": photo_id, "name": name.encode(errors="replace").decode()}
            file = self._store.keep_file(tx.sql, photo_id, original)
            tx.sql.execute(tray.insert(), {**row, "stored_at": tx.at.isoformat(), "file": file})
            tx.log("tray", detail=photo_id)
            return photo_id

    def all(self) -> list[TrayPhoto]:
        """Oldest first."""
        with self._session.read() as connection:
            rows = connection.execute(tray.select().order_by(sql.column("rowid")))
            return [TrayPhoto(row.id, row.name, datetime.fromisoformat(row.stored_at)) for row in rows]

    def read(self, photo_id: str) -> bytes:
        with self._session.transaction() as tx:
            tx.log("saw_tray", detail=photo_id)
            return self._store.file(_row(tx, photo_id)).read()

    def assign(self, photo_id: str, base: Visit, view: PhotoKind) -> Visit:
        """It gets no calibration: nobody knows under which it was taken."""
        with self._session.transaction() as tx:
            row = _row(tx, photo_id)
            visit = file_photo(tx, base, view, decode_photo(self._store.file(row).read(), row.name))
            tx.sql.execute(tray.delete().filter_by(id=photo_id))
            tx.sql.execute(files.delete().filter_by(owner_id=photo_id))
            tx.sql.execute(former_ids.insert(), {"id": photo_id, "patient_id": visit.patient.id})
        remove_files(self._store.folder, {photo_id})
        return visit

    def discard(self, photo_id: str) -> None:
        with self._session.transaction() as tx:
            tx.log("discarded", detail=_row(tx, photo_id).id)
        erase(self._store, {photo_id}, keep_cache=True)


def _row(tx: Transaction, photo_id: str) -> AnyRow:
    query = sql.select(tray, files.c.key, files.c.sha256).join(files).where(tray.c.id == photo_id)
    row = tx.sql.execute(query).first()
    if row is None:
        raise UserError(text("This photo is no longer in the tray."))
    return row
