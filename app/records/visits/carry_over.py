"""What a return visit starts with, so that no known "yes" is lost or denied by one click."""

from datetime import datetime, timedelta
from operator import itemgetter
from typing import Any

import msgspec
import sqlalchemy as sql

from app.records.entities import Patient
from app.records.storage.schema import visits
from models.intake import FIELDS, Intake

_GROWN_YEARS = 20
_LONGEST_PREGNANCY = timedelta(weeks=42)


def carried_over(connection: sql.Connection, patient: Patient, at: datetime, visit_id: str = "") -> Intake:
    """Age, sex, an adult's height, and each question whose latest answer up to `at` was "yes".

    `visit_id` is the visit itself, if it is stored already.
    """
    latest: dict[str, Any] = {}
    sex = None
    pregnant_since: datetime | None = None
    for opened_at, inputs in _earlier_inputs(connection, patient, at, visit_id):
        sex = inputs.sex or sex
        if (inputs.age_years or 0) >= _GROWN_YEARS and inputs.height_cm:
            latest["height_cm"] = inputs.height_cm
        for name, field in FIELDS.items():
            if field.kind == "yes_no" and inputs[name] is not None:
                latest[field.attribute] = inputs[name] or None  # a "no" is asked again
        if inputs.pregnant is not None:
            going_on = pregnant_since and opened_at - pregnant_since <= _LONGEST_PREGNANCY
            pregnant_since = (pregnant_since if going_on else opened_at) if inputs.pregnant else None
    if pregnant_since and at - pregnant_since > _LONGEST_PREGNANCY:
        latest["pregnant"] = None
    sex = patient.identity.sex or sex
    if sex == "male":
        latest |= {field.attribute: None for field in FIELDS.values() if field.women_only}
    return Intake(age_years=patient.identity.age_on(at.date()), sex=sex, **latest)


def _earlier_inputs(
    connection: sql.Connection, patient: Patient, at: datetime, visit_id: str
) -> list[tuple[datetime, Intake]]:
    """Oldest first."""
    query = sql.select(visits.c.opened_at, visits.c.inputs).filter_by(patient_id=patient.id)
    rows = connection.execute(query.where(visits.c.id != visit_id).order_by(sql.column("rowid")))
    dated = sorted(((datetime.fromisoformat(row.opened_at), row.inputs) for row in rows), key=itemgetter(0))
    return [(when, msgspec.json.decode(inputs, type=Intake)) for when, inputs in dated if when <= at]
