"""Reading the audit trail. Nothing in the program changes or removes an entry."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from app.records.access.audit_actions import ACTIONS
from app.records.access.operation import operation
from app.records.access.rights import ROLE_NAMES, Right
from app.records.access.session import Part
from app.records.entities import STATE_NAMES
from app.records.storage.keyring import folded
from app.records.storage.location import refuse_inside
from app.records.storage.schema import audit, former_ids, patients, record_numbers
from app.screening.presentation import VIEW_NAMES
from app.tables.writer import write_table
from models.constitution.forms import FORM_TITLES
from models.consultation.templates import TEMPLATE_NAMES
from models.intake import FIELDS
from models.risk.result import CONDITIONS
from resources.language import Language, Text, text
from resources.outputs import Recogniser, nothing

_EXPORT_PAGE = 5000
# The stored words of an entry's detail, as people read them.
_WORDS: dict[Any, Text] = {
    **{name: field.label for name, field in FIELDS.items()},
    **{f"{name} diagnosis": words for name, words in CONDITIONS.items()},
    **{"worklist": text("DICOM worklist"), "pacs": text("PACS")},
    **{"fhir": text("FHIR server"), "folder": text("FHIR folder")},
    **{**STATE_NAMES, **ROLE_NAMES, **VIEW_NAMES, **TEMPLATE_NAMES, **FORM_TITLES},
    **{"name": text("Name"), "record_number": text("Record number"), "phone": text("Phone")},
    **{"born": text("Age or date of birth"), "id_card": text("ID card number")},
    **{"identifiers": text("Patient ID"), "order_number": text("Order number")},
    **{"finding": text("Finding"), "pattern": text("Pattern"), "constitution": text("Constitution")},
    **{"date": text("Date"), "physician": text("Physician"), "logo": text("Logo"), "report": text("Report")},
    **{"department": text("Department"), "anyone": text("Any physician")},
}


@dataclass(frozen=True)
class AuditEntry:
    number: int
    at: datetime
    account: str
    action: str
    patient: str  # name and record number; the bare id once erased
    visit_id: str
    detail: str  # words, with tabs between them
    room: str

    def cells(self, say: Language) -> list[str]:
        words = self.detail.split("\t")
        return [
            f"{self.at:%Y-%m-%d %H:%M:%S}",
            self.account,
            say(ACTIONS[self.action]) if self.action in ACTIONS else self.action,
            self.patient,
            say("{words}", words=[_WORDS.get(word) or text("{words}", words=word) for word in words]),
        ]


class Audit(Part):
    @operation
    def entries(
        self, record_number: str = "", before: int | None = None, most: int = 200
    ) -> list[AuditEntry]:
        """Newest first. `before` is the number of the last entry of the page above."""
        query = sql.select(audit, patients.c.name, patients.c.record_number)
        query = query.outerjoin(patients, patients.c.id == audit.c.patient_id)
        if record_number.strip():
            own = sql.select(record_numbers.c.patient_id).filter_by(folded_number=folded(record_number))
            merged = sql.select(former_ids.c.id).where(former_ids.c.patient_id.in_(own))
            query = query.where(audit.c.patient_id.in_(own.union(merged)))
        if before is not None:
            query = query.where(audit.c.id < before)
        with self.session.read(Right.ADMINISTER) as connection:
            return [
                AuditEntry(
                    row.id,
                    _time(row.at),
                    row.account.partition("\t")[0],
                    row.action,
                    f"{row.name} {row.record_number}" if row.name else row.patient_id or "",
                    row.visit_id or "",
                    row.detail,
                    row.account.partition("\t")[2],
                )
                for row in connection.execute(query.order_by(audit.c.id.desc()).limit(most))
            ]

    def export(self, path: Path, say: Language, record_number: str = "", ours: Recogniser = nothing) -> None:
        refuse_inside(path, self.session.folder)
        self._note_exported()
        columns = ("time", "account", "action", "patient", "detail", "visit", "room")

        def rows() -> Iterator[dict[str, str]]:
            page = self.entries(record_number, most=_EXPORT_PAGE)
            while page:
                yield from (
                    dict(zip(columns, (*it.cells(say), it.visit_id, it.room), strict=True)) for it in page
                )
                page = self.entries(record_number, page[-1].number, _EXPORT_PAGE)

        write_table(path, columns, rows(), ours)

    @operation
    def _note_exported(self) -> None:
        with self.session.transaction(Right.ADMINISTER) as tx:
            tx.log("exported_identified", detail="audit")

    def note_models_changed(self, detail: str) -> None:
        """Call before training, activating or rolling back a pack: it refuses anyone but an administrator."""
        with self.session.transaction(Right.ADMINISTER) as tx:
            tx.log("pack", detail=detail)


def _time(stored: str) -> datetime:
    """An altered entry must not keep the others from being read."""
    try:
        return datetime.fromisoformat(stored)
    except ValueError:
        return datetime.min
