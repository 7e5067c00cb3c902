"""Storing what old photos measure today. It shares the row of the visit's results, and goes when they go."""

from collections.abc import Mapping

import sqlalchemy as sql

from app.records.entities import Visit
from app.records.storage.schema import patients, results, visits
from app.records.storage.store import Store
from app.records.visits.rows import load_visit, pack
from app.screening.result import ViewResult
from models.measurements.versions import current_version
from models.subject import View

_NOT_FROZEN = sql.select(visits.c.id).join(patients).where(~patients.c.frozen)


def outdated_visit_ids(store: Store, patient_id: str | None = None) -> list[str]:
    """Those stored on the latest day come last. With none, this reads only the ends of one index."""
    version, current = results.c.measurements_version, current_version()
    query = _NOT_FROZEN.join(results).where((version < current) | (version > current))
    with store.read() as connection:
        return sorted(connection.scalars(query.where(patients.c.id == patient_id) if patient_id else query))


def load_unless_frozen(store: Store, visit_id: str) -> Visit | None:
    with store.read() as connection:
        found = connection.scalar(_NOT_FROZEN.where(visits.c.id == visit_id))
        return load_visit(connection, found) if found else None


def save_remeasured(store: Store, visit: Visit, measured: Mapping[View, ViewResult]) -> None:
    """Dropped if a photo, a mask or the patient has changed since `visit` was read."""
    unchanged = _NOT_FROZEN.where(visits.c.id == visit.id, visits.c.inputs_revision == visit.inputs_revision)
    values = {"measurements_version": current_version(), "remeasured": pack(measured)}
    with store.write() as connection:
        connection.execute(results.update().where(results.c.visit_id.in_(unchanged)), values)
