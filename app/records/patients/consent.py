"""The word behind each of a patient's two consents, and which of two words stands."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, TypeAlias

import sqlalchemy as sql

from app.records.access.session import Transaction
from app.records.entities import Consent, Patient
from app.records.storage.schema import consents, patients
from app.tables.consent import Statement, latest

Purpose: TypeAlias = Literal["photos", "training"]
PURPOSES: tuple[Purpose, ...] = ("photos", "training")
# Built once: an import runs them for every row.
_WORDS = consents.select().filter_by(patient_id=sql.bindparam("id"))
_UPDATE = patients.update().filter_by(id=sql.bindparam("patient"))
_REPLACE = consents.insert().prefix_with("OR REPLACE")


@dataclass(frozen=True)
class ConsentDecision:
    given: bool
    day: date | None  # None where a table gave no date
    at_station: bool = False


ConsentDecisions: TypeAlias = Mapping[Purpose, ConsentDecision]


def load_decisions(connection: sql.Connection, patient_id: str) -> dict[Purpose, ConsentDecision]:
    rows = connection.execute(_WORDS, {"id": patient_id})
    return {row.purpose: ConsentDecision(row.given, row.day, row.at_station) for row in rows}


def store_words(tx: Transaction, patient: Patient, words: ConsentDecisions, guardian: str) -> Patient:
    """`words` are all that the patient has said."""
    _write(tx, patient, words)
    photos, training = (purpose in words and words[purpose].given for purpose in PURPOSES)
    consent = Consent(photos, photos and training, guardian, tx.at, tx.account.name)
    columns = {"photo_consent": consent.photos, "training_consent": consent.training, "guardian": guardian}
    columns |= {"consent_at": tx.at.isoformat(), "consent_by": consent.recorded_by}
    tx.sql.execute(_UPDATE, {"patient": patient.id, **columns})
    tx.log("consent_both" if consent.training else "consent" if photos else "no_consent", patient.id)
    return replace(patient, consent=consent)


def add_decisions(
    tx: Transaction,
    patient: Patient,
    words: ConsentDecisions,
    guardian: str = "",
    *,
    refusals_stand: bool = False,
) -> Patient:
    """Weigh these against what is stored. With `refusals_stand`, no "yes" outranks a refusal."""
    old = load_decisions(tx.sql, patient.id) if words else {}
    new = dict(old)
    for purpose, word in words.items():
        both = [old[purpose], word] if purpose in old else [word]
        new[purpose] = _standing((refusals_stand and _refusing(both)) or both, tx.at.date())
    if any(purpose not in old or old[purpose].given != word.given for purpose, word in new.items()):
        return store_words(tx, patient, new, patient.consent.guardian or guardian)
    if new != old:  # the same was said again, later
        _write(tx, patient, new)
    return patient


def refusals(words: ConsentDecisions) -> dict[Purpose, ConsentDecision]:
    return {purpose: word for purpose, word in words.items() if not word.given}


def _write(tx: Transaction, patient: Patient, words: ConsentDecisions) -> None:
    rows = [{"patient_id": patient.id, "purpose": purpose, **vars(word)} for purpose, word in words.items()]
    tx.sql.execute(_REPLACE, rows)


def _refusing(words: list[ConsentDecision]) -> list[ConsentDecision]:
    return [word for word in words if not word.given]


def _standing(words: list[ConsentDecision], today: date) -> ConsentDecision:
    """The latest; but only the station takes back a refusal that was recorded there."""
    words = [word for word in _refusing(words) if word.at_station] or words
    found = latest((Statement(word.given, word.day, place) for place, word in enumerate(words)), today)
    alike = (word for word in words if found and (word.given, word.day) == (found.given, found.day))
    return next(alike, words[0])
