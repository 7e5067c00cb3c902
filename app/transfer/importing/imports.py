"""An import from any room: the table and its photos are read there, and the work is done at the records.

The table goes first. The records then ask for each photo as they need it, so no request holds more than one.
"""

import secrets
import time
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from app.records.access.operation import operation
from app.records.access.rights import NotPermitted, Right
from app.records.access.session import Part, Session
from app.records.storage.faults import Unreachable
from app.screening.screener import Screener
from app.tables.columns import ColumnReading
from app.tables.photo_paths import PhotoPaths
from app.tables.reader import Table
from app.tables.row import Row
from app.transfer.importing.archive import ArchiveImport, ImportedRow
from devices.photo import MAX_BYTES, Photo, PhotoFile, decode_photo, read_photo_file
from resources.language import Text, UserError, text

MOST_SENT_BYTES = 70_000_000  # of a photo: a request holds 100 MB, and JSON adds a third
_ABANDONED_S = 600


@dataclass(frozen=True)
class SentTable:
    name: str
    readings: tuple[ColumnReading, ...]
    rows: list[tuple[int, dict[str, str], Text | None]]  # each one's number, cells and flaw

    @classmethod
    def of(cls, table: Table) -> "SentTable":
        return cls(table.name, table.readings, [(it.number, it.cells, it.flaw) for it in table.rows])

    def table(self) -> Table:
        """Its rows' paths are the caller's, and are never looked for here."""
        headings, nowhere = {it.name: it for it in self.readings if it.name}, PhotoPaths(Path(), ())
        rows = (Row(number, cells, headings, nowhere, flaw) for number, cells, flaw in self.rows)
        return Table(self.name, self.readings, tuple(rows))


@dataclass(frozen=True)
class SentPhoto:
    row: int
    view: str
    file: PhotoFile
    problem: Text | None = None  # why the file could not be read, and is empty


@dataclass(frozen=True)
class Progress:
    """One of the two."""

    done: ImportedRow | None = None
    wanted: tuple[int, str] | None = None  # a row's number, and which of its photos


class Imports(Part):
    def __init__(self, session: Session, screener: Screener) -> None:
        super().__init__(session)
        self._screener = screener

    def rows(self, table: Table, despite_quality: bool = False) -> Generator[ImportedRow, None, None]:
        """Each row is on the records' disk when it is yielded."""
        import_id, done = self._begin(SentTable.of(table), despite_quality), 0
        by_number = {row.number: row for row in table.rows}
        try:
            while done < len(table.rows):
                progress = self._go_on(import_id, None)
                while wanted := progress.wanted:
                    progress = self._go_on(import_id, self._read(by_number[wanted[0]], wanted[1]))
                assert progress.done
                done += 1
                yield progress.done
        except (Unreachable, NotPermitted) as error:
            raise UserError(_stopped(done, len(table.rows), error)) from None
        finally:
            with suppress(UserError):
                self._end(import_id)

    def _read(self, row: Row, view: str) -> SentPhoto:
        most_bytes = MOST_SENT_BYTES if self.session.remote else MAX_BYTES
        try:
            return SentPhoto(row.number, view, read_photo_file(row.photo_paths.find(row[view]), most_bytes))
        except UserError as error:
            return SentPhoto(row.number, view, PhotoFile(b"", ""), error.message)

    @operation
    def _begin(self, table: SentTable, despite_quality: bool) -> str:
        self.session.require(Right.ADMINISTER)
        store, import_id = self._store, secrets.token_hex()
        with store.importing:
            for key, other in list(store.imports.items()):
                if time.monotonic() - other.used_s > _ABANDONED_S:
                    store.imports.pop(key, None)
            begun = _Running(self.session, self._screener, table.table(), despite_quality)
            store.imports[self._key(import_id)] = begun
        return import_id

    @operation
    def _go_on(self, import_id: str, photo: SentPhoto | None) -> Progress:
        self.session.require(Right.ADMINISTER)
        # A row whose caller was cut off may still be under way when the table is imported again.
        with self._store.importing:
            running: _Running | None = self._store.imports.get(self._key(import_id))
            if running is None:
                raise Unreachable(text("The records' PC no longer has this import."))
            return running.go_on(photo)

    @operation
    def _end(self, import_id: str) -> None:
        """It needs no right: the key is that of the caller's own import."""
        self._store.imports.pop(self._key(import_id), None)

    def _key(self, import_id: str) -> tuple[str, ...]:
        return import_id, self.session.account.name


class _PhotoWanted(Exception):
    """Photos are read before anything of their row is written, so the row can begin again."""


class _Running:
    """In memory only."""

    def __init__(self, session: Session, screener: Screener, table: Table, despite_quality: bool) -> None:
        self._import = ArchiveImport(session, screener, table, despite_quality, self._photo)
        self._rows, self._done = table.rows, 0
        self._photos: dict[tuple[int, str], Photo | Text] = {}
        self._import.begin()
        self.used_s = time.monotonic()

    def go_on(self, sent: SentPhoto | None) -> Progress:
        row, self.used_s = self._rows[self._done], time.monotonic()
        if sent:  # of the row, or of another row of its patient, which the matching reads only once
            self._photos = {key: it for key, it in self._photos.items() if key[0] in (row.number, sent.row)}
            self._photos[sent.row, sent.view] = _decoded(sent)
        try:
            done = self._import.take(row)
        except _PhotoWanted as wanted:
            return Progress(wanted=wanted.args)
        self._done, self._photos = self._done + 1, {}
        return Progress(done)

    def _photo(self, row: Row, view: str) -> Photo:
        if (found := self._photos.get((row.number, view))) is None:
            raise _PhotoWanted(row.number, view)
        if isinstance(found, Text):
            raise UserError(found)
        return found


def _decoded(sent: SentPhoto) -> Photo | Text:
    try:
        return sent.problem or decode_photo(sent.file.original, sent.file.name)
    except UserError as error:
        return error.message


def _stopped(done: int, rows: int, error: UserError) -> Text:
    return text(
        "The import stopped after {done} of {rows} rows. {cause} "
        "Then import the table again, which makes no duplicates.",
        done=done,
        rows=rows,
        cause=error.message,
    )
