import csv

import pytest

from app.records.department.recall import Selection
from app.records.entities import Consent
from app.records.maintenance.verify import verify
from app.station.tray import Tray
from app.tables.reader import read_table
from app.transfer.export import export
from resources.language import Language, UserError
from tests.app.department.seen import sign
from tests.app.records.archive import take
from tests.app.records.clinic import NAME, consulted, noise_photo, path_of, register, signed, stray


def test_the_same_photo_added_again_mends_it_and_the_signature_stands(records):
    visit = signed(records)
    path_of(records, visit.photos["tongue"]).unlink()
    after = records.visits.add_photo(visit, "tongue", noise_photo())
    assert (
        after.signed == visit.signed
        and records.visits.original(after.photos["tongue"]) == noise_photo().original
    )
    assert verify(records.session).ok


def test_a_lost_report_is_named_and_the_rest_is_exported(records, tmp_path):
    visit = signed(records)
    (report,) = set(records.folder.glob("files/*/*")) - {path_of(records, it) for it in visit.photos.values()}
    report.unlink()
    (line,) = export(records.session, tmp_path / "own.csv", patient_id=visit.patient.id).missing
    assert NAME in str(line) and "signed report" in str(line)
    assert len(list(tmp_path.glob("own_photos/*"))) == 2


def test_a_consent_that_was_never_asked_is_not_exported_as_refused(records, tmp_path):
    take(records, "id,training_consent", "1,否")
    export(records.session, tmp_path / "all.csv", identified=True)
    (row,) = read_table(tmp_path / "all.csv").rows
    assert (row["consent"], row["training_consent"]) == ("", "no")


def test_the_audit_export_replaces_no_other_file(records, tmp_path):
    (tmp_path / "mine.csv").write_text("mine")
    with pytest.raises(UserError, match="already exists"):
        records.audit.export(tmp_path / "mine.csv", Language("en"))
    assert (tmp_path / "mine.csv").read_text() == "mine"


def test_discarding_a_tray_photo_leaves_the_training_cache(records):
    records.cohort.cache().put("embedding", b"derived")
    Tray(records.session).discard(stray(records, noise_photo().original))
    assert records.cohort.cache().get("embedding") == b"derived"
    assert not list(records.folder.glob("files/*/*"))


def test_the_constitution_is_always_exported_and_what_was_typed_only_with_identities(records, tmp_path):
    who = records.patients.record_consent(register(records).id, Consent(photos=True, training=True))
    visit = consulted(records, records.visits.open(who.id))

    def exported(name, **how):
        export(records.session, tmp_path / name, **how)
        (row,) = csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines(keepends=True))
        assert (row["damp_heat_score"], row["damp_heat_verdict"], row["special_score"]) == ("50", "yes", "0")
        assert "oily_face=3" in row["constitution_answers"]
        return row

    assert "".join(exported("anonymous.csv").values()).isascii()
    own = exported("own.csv", patient_id=who.id)
    assert (own["patterns"], own["pattern_codes"], own["advice"]) == (
        "脾胃湿热证; 自拟证",
        "H-17",
        "少吃油炸食品。",
    )
    assert "口苦两周" in own["inquiry"] and own["return_on"] == str(visit.consultation.plan.return_on)
    (row,) = read_table(tmp_path / "own.csv").rows
    assert row["date"] == str(visit.opened_at.date())


def test_a_patients_own_copy_holds_what_was_noted_of_their_calls(records, tmp_path):
    visit = sign(records, consulted(records, records.visits.open(register(records).id)))
    records.recall.note_call(records.recall.page(Selection()).rows[0], "reached", note="女儿接听")
    other = register(records, "王芳")
    records.refiling.move_visit(visit.id, other.id)
    for name, who in (("own.csv", visit.patient), ("other.csv", other)):
        export(records.session, tmp_path / name, patient_id=who.id)
    (own,) = read_table(tmp_path / "own.csv").rows
    assert own["calls"].endswith("李医生 reached 女儿接听")
    assert "女儿" not in (tmp_path / "other.csv").read_text("utf-8")
