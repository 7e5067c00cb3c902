"""Checking that every page, photo and report is whole, that they agree, and the audit trail's chain."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sql

from app.records.access.audit_chain import AuditChain
from app.records.access.rights import Right
from app.records.access.session import Session
from app.records.entities import VisitState
from app.records.storage.faults import DamagedStore, disk_faults
from app.records.storage.pages import damaged_pages
from app.records.storage.schema import files, patients, reports, search_terms, visits
from app.records.storage.sealed import SealedFile, digest
from app.records.storage.store import DATABASE, Step, Store
from app.records.visits.lost_files import given_up, given_up_line, is_stored, name_lost
from resources.language import Text, UserError, joined, text

_STEPS_BETWEEN_LOOKS = 1_000_000  # of SQLite's machine: some hundredths of a second


@dataclass(frozen=True)
class Verification:
    patients: int
    visits: int
    files: int
    problems: list[Text]
    given_up: int = 0

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def summary(self) -> Text:
        if self.problems:
            return problems_line(self.problems)
        counts = {"patients": self.patients, "visits": self.visits, "files": self.files}
        whole = text(
            "All is whole: {patients} patients, {visits} visits, {files} photos and reports.", **counts
        )
        return joined([whole, given_up_line(self.given_up)]) if self.given_up else whole


def problems_line(problems: list[Text]) -> Text:
    return text("Problems found: {count}. The first: {problem}", count=len(problems), problem=problems[0])


def verify(session: Session, step: Step = lambda: None) -> Verification:
    """It changes nothing. Repairing is a backup's work, which has both copies at hand."""
    session.require(Right.ADMINISTER)
    store = session.store
    with store.copying:
        if problems := _database_problems(store, step):
            return Verification(0, 0, 0, problems)
    with store.read() as connection:
        count = sql.select(sql.func.count())
        counts = [connection.execute(count.select_from(it)).scalar_one() for it in (patients, visits)]
        rows = connection.execute(sql.select(files.c.name.label("file"), files.c.key, files.c.sha256)).all()
    lost = set()
    for row in rows:
        step()
        if not _is_whole(store.file(row)) and is_stored(store, row.file):
            lost.add(row.file)
    with suppress(UserError):  # a read-only copy can still be checked
        store.remove_partial_files()
    accepted = lost & given_up(store)
    problems = name_lost(store, sorted(lost - accepted)) + audit_problems(store, step)
    return Verification(counts[0], counts[1], len(rows) - len(accepted), problems, len(accepted))


def audit_problems(store: Store, step: Step) -> list[Text]:
    with store.copying, store.read() as connection:  # a long read would hold up a backup's checkpoint
        return AuditChain(connection, store.key).problems(step)


def is_consistent(connection: sql.Connection, step: Step) -> bool:
    """SQLite's own checks. They take a minute on large records, so `step` can stop them."""
    stops: list[UserError] = []

    def stopped() -> bool:
        try:
            step()
        except UserError as error:
            stops.append(error)
        return bool(stops)

    driver: Any = connection.connection.driver_connection
    driver.set_progress_handler(stopped, _STEPS_BETWEEN_LOOKS)
    try:
        whole = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar() == "ok"
        return whole and not connection.exec_driver_sql("PRAGMA foreign_key_check").first()
    finally:
        driver.set_progress_handler(None, 0)
        if stops:
            raise stops[0]


def _is_whole(file: SealedFile) -> bool:
    with suppress(UserError):
        return digest(file.read()) == file.sha256
    return False


def _database_problems(store: Store, step: Step) -> list[Text]:
    in_force = sql.exists().where(reports.c.visit_id == visits.c.id, reports.c.superseded_at.is_(None))
    unsigned = sql.select(visits.c.id).where((visits.c.state == VisitState.SIGNED) != in_force)
    indexed = sql.exists().where(search_terms.c.patient_id == patients.c.id)
    unlisted = sql.select(patients.c.id).where(~indexed)
    with disk_faults(store.folder), store.snapshot() as connection:
        signed = next(damaged_pages(store.folder / DATABASE, store.key, step), None) is None
        if not (signed and is_consistent(connection, step)):
            return [DamagedStore(store.folder).message]
        ids = [*connection.scalars(unsigned), *connection.scalars(unlisted)]
    return [text("The entries for {id} contradict each other.", id=each) for each in ids]
