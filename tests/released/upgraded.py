"""The first release's clinic after it has followed the steps of the upgrade."""

import msgspec

from app.clinic.grades import adopt_grades
from models.findings.refit import MIN_PATIENTS, Confirmed, grades_of, refit
from models.measurements.versions import current_version
from models.risk.pack import load_pack, write_pack
from tests.released.clinic import FACTS

OWN_COLOURS = {"signed": "purple", "waiting": "pale"}  # by visit; no bundled grade would say so


def refit_body_colour(clinic, screener):
    """The clinic has too few patients to refit on, so each of two visits stands for many."""
    confirmed = [
        Confirmed(f"{name} {number}", findings, {"body_colour": colour})
        for name, colour in OWN_COLOURS.items()
        for findings in [clinic.visit(name).comparable_views["tongue"].findings]
        for number in range(MIN_PATIENTS)
    ]
    adopt_grades(clinic.records, screener.assessor, grades_of(refit(confirmed)))


def stamp_pack(data):
    """Stands in for training it again: it runs on today's inputs, though its risks mean nothing."""
    pack = load_pack(data / "packs" / FACTS["pack"])
    write_pack(pack.folder, msgspec.structs.replace(pack.manifest, measurements_version=current_version()))
