"""Measuring stored photos again after the measurements have changed. Stored results are never replaced."""

from app.records.entities import Visit
from app.records.storage.faults import DiskFault
from app.records.storage.store import Store
from app.records.stored_photo import shots
from app.records.visits.remeasured import load_unless_frozen, save_remeasured
from app.records.visits.rows import read_original
from app.screening.screener import Screener
from resources.language import UserError


def remeasure(store: Store, screener: Screener, visit_id: str) -> Visit | None:
    """Returns the visit as it now is, or None if it is frozen or erased. It needs no login.

    A lost or damaged photo is skipped, and the visit counts as done. A failing disk raises.
    """
    if (visit := load_unless_frozen(store, visit_id)) is None:
        return None
    measured = dict(visit.remeasured)
    taken = shots(visit.photos, visit.pre_shot.discoloured, lambda it: it.decode(read_original(store, it)))
    for view in visit.views_to_remeasure:
        try:
            shot = taken[view]()
        except DiskFault:
            raise
        except UserError:
            continue
        measured[view] = screener.examine(view, shot).result
    save_remeasured(store, visit, measured)
    return load_unless_frozen(store, visit_id)
