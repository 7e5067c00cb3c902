"""What a row changes in the visit that it was matched to. The station's own word is never overwritten."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from app.records.entities import Diagnosis, Identity, PhotoKind, PreShotAnswers, Visit
from app.records.patients.registry import differences
from app.records.storage.keyring import folded
from app.records.visits.cohort import DIAGNOSIS_COLUMNS
from app.records.visits.row_facts import RowFacts
from app.transfer.importing.matching import StoredVisit
from models.intake import FIELDS, Answer, Intake
from models.risk.result import CONDITIONS
from resources.language import Text, UserError, text

# How many answers a row without photos may replace, by whether it has both the record number and the name,
# and whether it is in a table of the same name. More would suggest another patient's row.
_MOST_CHANGES = {(True, True): len(FIELDS), (True, False): 2, (False, True): 1, (False, False): 0}
# Three of these that agree, under one number and date, are as good as a name.
_MEASURES = (("age",), ("height",), ("weight",), ("waist",), ("hip",), ("systolic", "diastolic"))
_ENOUGH_MEASURES = 3


@dataclass(frozen=True)
class VisitCorrection:
    said: RowFacts  # the row, completed from the earlier one
    answers: dict[str, Answer] = field(default_factory=dict)
    photos: tuple[PhotoKind, ...] = ()
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)
    redated: bool = False
    notes: tuple[Text, ...] = ()

    @property
    def changes_visit(self) -> bool:
        return bool(self.answers or self.photos or self.diagnoses or self.redated)


def correction(
    entry: RowFacts, stored: StoredVisit, visit: Visit, columns: Collection[str], twin: bool
) -> VisitCorrection:
    """`twin` says that an earlier row of this table is the same visit."""
    before, now = stored.said, RowFacts.of_visit(visit)
    entry = entry if entry.dated else entry.on(now.day)
    if differences(before.identity, entry.on(before.day).identity) and differences(
        visit.patient.identity, entry.identity
    ):
        raise someone_else(entry, visit.patient.identity)
    told = entry.changes(before, columns if stored.imported else ())
    inputs, shooting = answered(before.inputs, before.shooting, told)
    said = replace(entry, inputs=inputs, shooting=shooting, photos=before.photos | entry.photos)
    said = replace(said, number=entry.number or before.number, name=entry.name or before.name)
    blank = [
        it for it in visit.diagnoses.keys() - entry.diagnoses.keys() if DIAGNOSIS_COLUMNS.get(it) in columns
    ]
    notes = [
        text("Its empty cell does not remove the stored diagnosis: {condition}.", condition=CONDITIONS[it])
        for it in blank
        if it in before.diagnoses and not twin
    ]
    if redated := entry.day != now.day:
        notes.append(text("The date is corrected from {old} to {new}.", old=str(now.day), new=str(entry.day)))
    found = VisitCorrection(
        replace(before if twin else said, diagnoses=before.diagnoses | entry.diagnoses),
        {name: answer for name, answer in told.items() if now.answers.get(name) != answer},
        tuple(
            it for it, sha in entry.photos.items() if sha not in (before.photos.get(it), now.photos.get(it))
        ),
        _diagnoses(entry, before, visit, twin),
        redated,
        tuple(notes),
    )
    if (visit.revision or visit.reports or not stored.imported) and (
        found.answers or found.photos or redated
    ):
        raise UserError(
            text(
                "It differs from the visit of {day}, which was made or edited at the station. "
                "Correct it there.",
                day=str(now.day),
            )
        )
    _require_same_patient(entry, before, visit, found)
    return found


def answered(
    inputs: Intake, shooting: PreShotAnswers, answers: dict[str, Any]
) -> tuple[Intake, PreShotAnswers]:
    asked = {FIELDS[name].attribute: answer for name, answer in answers.items() if name in FIELDS}
    noted = {name: answer for name, answer in answers.items() if name not in FIELDS}
    return replace(inputs, **asked), replace(shooting, **noted)


def someone_else(entry: RowFacts, holder: Identity) -> UserError:
    return UserError(
        text(
            "Record number {number} belongs to a patient of another name, sex or age: {patient}.",
            number=holder.record_number,
            patient=holder.summary(entry.day),
        )
    )


def _diagnoses(entry: RowFacts, before: RowFacts, visit: Visit, twin: bool) -> dict[str, Diagnosis]:
    """Those to write: new ones, and corrections of those that a table gave."""
    written = {}
    for condition, told in entry.diagnoses.items():
        earlier, kept = before.diagnoses.get(condition), visit.diagnoses.get(condition)
        if told in (earlier, kept):
            continue
        if kept is None or (kept == earlier and not twin):
            written[condition] = told
        elif kept.value != told.value:
            raise UserError(
                text(
                    "It contradicts the diagnosis from another row or from the station: {condition}.",
                    condition=CONDITIONS[condition],
                )
            )
    return written


def _same_body(entry: RowFacts, before: RowFacts) -> bool:
    agreeing = {name for name, answer in entry.answers.items() if before.answers.get(name) == answer}
    return sum(map(agreeing.issuperset, _MEASURES)) >= _ENOUGH_MEASURES


def _require_same_patient(entry: RowFacts, before: RowFacts, visit: Visit, found: VisitCorrection) -> None:
    """A record number alone proves little: every table has a number 1."""
    if entry.shares_photo(before):
        return
    replaced = found.answers.keys() & before.answers.keys()
    named = bool(entry.name) and folded(entry.name) == folded(before.name)
    both = bool(entry.number) and (named or _same_body(entry, before))
    same_table = before.table in ("", entry.table)
    doubtful = len(replaced) > _MOST_CHANGES[both, same_table]
    if not both:
        diagnoses = [(it.value, visit.diagnoses.get(name, it).value) for name, it in found.diagnoses.items()]
        doubtful |= not replaced.isdisjoint(("age", "sex"))
        doubtful |= any(new != old for new, old in diagnoses) and not (same_table or entry.measured)
    if doubtful:
        raise UserError(
            text(
                "It would overwrite the visit of {day} of {patient}, and may be someone else's. Give it "
                "another record number or date, or correct that visit at the station.",
                day=str(visit.opened_at.date()),
                patient=visit.patient.identity.summary(entry.day),
            )
        )
