"""Every operation that needs a right, against every role that lacks it. A refusal leaves no trace."""

from types import SimpleNamespace

import pytest

from app.clinic.grades import adopt_grades, propose_grades
from app.clinic.stationery import ReportDefaults, Stationery
from app.packs.administration import PackAdministration
from app.packs.library import PackLibrary
from app.packs.protocol import TrainingPlan
from app.records.access.rights import Role
from app.records.backup.make import back_up
from app.records.department.period import ALWAYS
from app.records.department.recall import Selection
from app.records.department.search import Query
from app.records.entities import Settings
from app.records.maintenance.verify import verify
from app.records.visits.lost_files import give_up
from app.transfer.export import export
from app.transfer.importing.archive import read_archive
from app.transfer.importing.imports import Imports
from app.transfer.mask_export import export_masks
from models.findings.clinic_grades import ClinicGrades
from models.findings.review import Review
from models.risk.assessor import RiskAssessor
from resources.language import Language, UserError
from tests.app.packs.clinic_pack import clinic_pack
from tests.app.records.archive import NoNetworks
from tests.app.records.clinic import (
    NURSE,
    NURSE_PASSWORD,
    PASSWORD,
    photographed,
    render,
    signed,
    snapshot,
)

pytestmark = pytest.mark.slow

FOR_A_PHYSICIAN = {
    "sign": lambda r, it: r.reports.sign(it.visit, render),
    "review": lambda r, it: r.visits.save_review(it.visit, Review(note="x")),
    "override": lambda r, it: r.visits.accept_photo(it.visit, "face"),
    "mask": lambda r, it: r.visits.save_mask(it.visit, "face", None),
}
FOR_EITHER = {
    "merge": lambda r, it: r.refiling.merge(it.visit.patient.id, it.amended.patient.id),
    "move": lambda r, it: r.refiling.move_visit(it.visit.id, it.amended.patient.id),
    "diagnose": lambda r, it: r.cohort.set_diagnoses(it.visit.id, {"cad": None}),
    "superseded report": lambda r, it: r.reports.pdf(it.amended.id, 1),
    "clock": lambda r, it: r.session.confirm_clock(),
    "compare grades": lambda r, it: propose_grades(r),
    "search": lambda r, it: r.search.page(Query()),
}
FOR_AN_ADMINISTRATOR = {
    "erase": lambda r, it: r.refiling.erase(it.visit.patient.id),
    "freeze": lambda r, it: r.refiling.freeze(it.visit.patient.id),
    "cohort": lambda r, it: r.cohort.labelled("cad"),
    "unselected": lambda r, it: r.cohort.unselected("cad"),
    "cache": lambda r, it: r.cohort.cache(),
    "list accounts": lambda r, it: r.accounts.all(),
    "add account": lambda r, it: r.accounts.add("x", PASSWORD, [Role.ADMINISTRATOR]),
    "roles": lambda r, it: r.accounts.set_roles(NURSE, list(Role)),
    "disable": lambda r, it: r.accounts.disable("Spare"),
    "password": lambda r, it: r.accounts.reset_password("Spare", PASSWORD),
    "recovery code": lambda r, it: r.accounts.renew_recovery_code(),
    "settings": lambda r, it: r.save_settings(Settings("x", backup_folder=str(it.folder / "disk"))),
    "logo": lambda r, it: Stationery(r.session).save_logo(b"", b""),
    "report": lambda r, it: Stationery(r.session).save_defaults(ReportDefaults("en"), ReportDefaults()),
    "read audit": lambda r, it: r.audit.entries(),
    "export audit": lambda r, it: r.audit.export(it.folder / "audit.csv", Language("en")),
    "import": lambda r, it: next(Imports(r.session, None).rows(it.table)),
    "export": lambda r, it: export(r.session, it.folder / "out" / "out.csv"),
    "export masks": lambda r, it: export_masks(r.session, it.folder / "out" / "masks"),
    "export recalls": lambda r, it: next(r.recall.portions(Selection())),
    "export a search": lambda r, it: next(r.search.portions(Query())),
    "export counts": lambda r, it: r.statistics.note_exported(ALWAYS),
    "elderly record": lambda r, it: list(r.elderly_service.portions(ALWAYS)),
    "back up": lambda r, it: back_up(r.session, it.folder / "out"),
    "give up files": lambda r, it: give_up(r.session, []),
    "verify": lambda r, it: verify(r.session),
    "adopt grades": lambda r, it: adopt_grades(r, SimpleNamespace(), ClinicGrades()),
    "train": lambda r, it: packs(r).training_request(
        TrainingPlan("cad", "face-regions", "quick", None), "en"
    ),
    "add pack": lambda r, it: packs(r).add(clinic_pack(it.other / "two", id="another")),
    "activate": lambda r, it: packs(r).activate(it.pack, [0.9, 0.1], "youden"),
    "validate pack": lambda r, it: packs(r).validation_request(it.pack),
    "save pack": lambda r, it: packs(r).save_copy(it.pack, it.folder / "out"),
    "roll back": lambda r, it: packs(r).roll_back("fatty_liver"),
    "remove pack": lambda r, it: packs(r).remove(it.pack),
}
REFUSED = {
    Role.NURSE: FOR_A_PHYSICIAN | FOR_EITHER | FOR_AN_ADMINISTRATOR,
    Role.PHYSICIAN: FOR_AN_ADMINISTRATOR,
    Role.ADMINISTRATOR: FOR_A_PHYSICIAN,
}


def packs(records):
    return PackAdministration(records, RiskAssessor())


@pytest.fixture
def given(records, tmp_path, tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    (other / "table.csv").write_text("name,age\nLi,50\n")
    records.accounts.add("Spare", PASSWORD, [Role.NURSE])
    active = PackLibrary(records.folder).add(clinic_pack(other / "active", id="active"), own=True)
    packs(records).activate(active, [0.9, 0.1], "youden")
    return SimpleNamespace(
        folder=tmp_path,
        other=other,
        visit=photographed(records),
        amended=records.visits.save_review(signed(records), Review(note="amended")),
        pack=packs(records).add(clinic_pack(other / "one")),
        table=read_archive(other / "table.csv"),
    )


def everything_under(folder):
    stored = {path: data for path, data in snapshot(folder).items() if not path.name.endswith("-shm")}
    return stored, set(folder.rglob("*"))


@pytest.mark.parametrize("role", [*Role, "locked"])
def test_what_a_role_may_not_do_is_refused_and_writes_nothing(records, given, role):
    if role == "locked":
        refused, words, lacking = REFUSED[Role.NURSE], "Log in first", records.locked()
    else:
        records.accounts.set_roles(NURSE, [role])
        refused, words, lacking = REFUSED[role], "Only a", records.log_in(NURSE, NURSE_PASSWORD)
    before = everything_under(given.folder)
    for name, act in refused.items():
        with pytest.raises(UserError, match=words):
            act(lacking, given)
            pytest.fail(f"{name} was allowed")
        assert everything_under(given.folder) == before, name


def test_an_import_stops_when_its_administrator_loses_the_role(records, given):
    records.accounts.set_roles(NURSE, [Role.ADMINISTRATOR])
    (given.other / "two.csv").write_text("name,age\nLi,50\nWu,60\n")
    session = records.log_in(NURSE, NURSE_PASSWORD).session
    next(rows := Imports(session, NoNetworks()).rows(read_archive(given.other / "two.csv")))
    records.accounts.set_roles(NURSE, [Role.NURSE])
    with pytest.raises(UserError, match="Only an administrator"):
        next(rows)
