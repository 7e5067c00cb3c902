"""A stored visit as a case that a pack is trained or tested on."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

import msgspec

from app.packs.cameras import camera_name, joined
from app.packs.training import observer
from app.records.storage.sealed import SealedFile
from app.records.stored_photo import shots
from app.records.visits.cohort import LabelledVisit, Unselected
from app.screening.screener import Screener
from devices.photo import read_header
from devices.setup import Setup
from models.subject import VIEWS
from models.training.cache import RunCache, digest
from models.training.data.cohort import Case
from models.training.data.unlabelled import Unlabelled
from resources.language import UserError

Cameras: TypeAlias = dict[str, str | None]  # by a photo's SHA-256
_CAMERAS = digest("cameras")


def case_of(visit: LabelledVisit, screener: Screener, known: Cameras | None = None) -> Case:
    photos, sources = {view: visit.photos[view] for view in VIEWS if view in visit.photos}, {}
    for view, photo in photos.items():
        basis = photo.calibration, photo.mask, bool(photo.accepted_by), visit.pre_shot.discoloured(view)
        sources[view] = f"{photo.sha256} {digest(msgspec.json.encode(basis))}"
    taken = shots(photos, visit.pre_shot.discoloured, lambda it: it.decode(visit.files[it.id].read()))
    try:
        cameras = [
            _camera(visit.files[photo.id], {} if known is None else known) for photo in photos.values()
        ]
    except UserError:  # reading the photo will leave the case out, and give the cause
        cameras = []
    calibrations = [it.calibration.made_at.isoformat() for it in photos.values() if it.calibration]
    return Case(
        visit.patient_id,
        visit.intake,
        visit.outcome,
        sources,
        observer(screener, taken),
        camera=joined(cameras),
        calibration=joined(calibrations),
        day=visit.day,
        overridden=any(photo.accepted_by is not None for photo in photos.values()),
    )


def unlabelled_of(others: Unselected, screener: Screener, known: Cameras | None = None) -> Unlabelled:
    return Unlabelled([case_of(it, screener, known) for it in others.unlabelled], others.unlabelled_total)


@contextmanager
def kept_cameras(cache: RunCache) -> Iterator[Cameras]:
    """Kept for the next run, or it would decrypt every photo for its header alone."""
    known = msgspec.json.decode(cache.get(_CAMERAS) or b"{}", type=Cameras)
    count = len(known)
    yield known
    if len(known) > count:
        cache.put(_CAMERAS, msgspec.json.encode(known))


def _camera(file: SealedFile, known: Cameras) -> str | None:
    if file.sha256 not in known:
        known[file.sha256] = camera_of(file.read())
    return known[file.sha256]


def camera_of(original: bytes) -> str | None:
    """The model and serial number in a photo's header. Its pixels are not decoded."""
    return camera_name(Setup.of(read_header(io.BytesIO(original))[1]))
