"""Checking that every page, photo and report is whole, and that they agree with each other."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import sqlalchemy as sql

from app.records.entries import State
from app.records.faults import DamagedStore
from app.records.rights import Right
from app.records.schema import files, patients, reports, search_terms, visits
from app.records.sealed import digest
from app.records.seat import Seat
from app.records.store import Store
from resources.language import Text, UserError, text


@dataclass(frozen=True)
class Verification:
    patients: int
    visits: int
    files: int
    problems: list[Text]

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def summary(self) -> Text:
        if self.problems:
            return text(
                "{count} problems. The first: {problem}", count=len(self.problems), problem=self.problems[0]
            )
        counts = {"patients": self.patients, "visits": self.visits, "files": self.files}
        return text(
            "All is whole: {patients} patients, {visits} visits, {files} photos and reports.", **counts
        )


def verify(seat: Seat, step: Callable[[], object] = lambda: None) -> Verification:
    seat.require(Right.ADMINISTER)
    store = seat.store
    with store.copying:
        if problems := database_problems(store):
            return Verification(0, 0, 0, problems)
        with store.read() as connection:
            counts = [
                connection.execute(sql.select(sql.func.count()).select_from(it)).scalar_one()
                for it in (patients, visits)
            ]
            rows = connection.execute(
                sql.select(files.c.name.label("file"), files.c.key, files.c.sha256)
            ).all()
        for file in map(store.file, rows):
            step()
            try:
                if digest(file.read()) != file.sha256:
                    raise file.damaged()
            except UserError as error:
                problems.append(error.message)
        with suppress(UserError):  # a read-only copy can still be checked
            store.remove_partial_files()
    return Verification(counts[0], counts[1], len(rows), problems)


def pages_are_whole(store: Store) -> bool:
    """Every page of the database file carries a signature of its content."""
    with store.still() as connection:
        return not connection.exec_driver_sql("PRAGMA cipher_integrity_check").first()


def database_problems(store: Store) -> list[Text]:
    if not pages_are_whole(store):
        return [DamagedStore(store.folder).message]
    in_force = sql.exists().where(reports.c.visit_id == visits.c.id, reports.c.superseded_at.is_(None))
    unsigned = sql.select(visits.c.id).where((visits.c.state == State.SIGNED) != in_force)
    unlisted = sql.select(patients.c.id).where(
        ~sql.exists().where(search_terms.c.patient_id == patients.c.id)
    )
    with store.read() as connection:
        whole = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() == "ok"
        if not whole or connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            return [DamagedStore(store.folder).message]
        ids = [*connection.scalars(unsigned), *connection.scalars(unlisted)]
    return [text("The entries for {id} contradict each other.", id=each) for each in ids]
