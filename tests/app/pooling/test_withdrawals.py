"""What a later file takes back."""

from types import SimpleNamespace

import pytest

from app.pooling.centre import StudyCentre
from app.pooling.sending import Sending, Waiting
from app.records.backup.check import check_backup
from app.records.backup.make import back_up
from app.records.backup.restore import restore
from app.records.entities import Consent, Identity
from app.records.records import open_records
from models.training.data.membership import Members
from resources.language import UserError
from tests.app.pooling.stations import CENTRE, SHARING, WITH_FACE, cases, diagnose, seen, send, write
from tests.app.records.clinic import DOCTOR, PASSWORD
from tests.app.records.mishaps import restored


def waiting(clinic):
    sending = Sending(clinic)
    return sending.preview(sending.partners()[0].recipient.id).waiting


def held(centre, visit, view="tongue"):
    return [it for it in cases(centre, [view]) if it.sources[view].startswith(visit.photos[view].sha256)]


def somebody(clinic, consent):
    return clinic.patients.register(Identity("somebody"), consent).id


def pack_of(centre, folder, views=("tongue",)):
    folder.mkdir()
    learned = cases(centre, views)
    Members.of(learned, [{} for _ in learned]).save(folder)
    return SimpleNamespace(folder=folder)


WITHDRAWALS = {
    "sharing": lambda clinic, it: clinic.patients.record_consent(it.patient.id, Consent(True, True)),
    "photos": lambda clinic, it: clinic.patients.record_consent(it.patient.id, Consent()),
    "frozen": lambda clinic, it: clinic.refiling.freeze(it.patient.id),
    "erased": lambda clinic, it: clinic.refiling.erase(it.patient.id),
    "merged": lambda clinic, it: clinic.refiling.merge(somebody(clinic, Consent(True, True)), it.patient.id),
    "moved": lambda clinic, it: clinic.refiling.move_visit(it.id, somebody(clinic, Consent(True))),
    "undiagnosed": lambda clinic, it: clinic.cohort.set_diagnoses(it.id, {"fatty_liver": None}),
}


@pytest.mark.parametrize("cause", WITHDRAWALS)
def test_the_centre_drops_a_withdrawn_patient_for_good(clinic, centre, tmp_path, cause):
    gone, staying = seen(clinic, "gone"), seen(clinic, "staying")
    first = send(clinic, centre, "first")
    pack, cache = pack_of(centre, tmp_path / "pack"), centre.cohort.cache()
    cache.put("features", b"of both patients")
    assert Sending(clinic).reminder() is None and StudyCentre(centre).withdrawal_notice(pack) is None
    WITHDRAWALS[cause](clinic, gone)
    assert waiting(clinic) == Waiting(withdrawn=1) and CENTRE in str(Sending(clinic).reminder())
    seen(clinic, "new")
    assert send(clinic, centre, "second", only_withdrawals=True).stat().st_size < 1000
    assert Sending(clinic).reminder() is None and gone.patient.id in Sending(clinic).ever_sent()
    with pytest.raises(UserError, match="could bring back"):
        StudyCentre(centre).receive(first)
    assert len(cases(centre)) == len(held(centre, staying)) == len(list(centre.folder.glob("files/*/*"))) == 1
    assert cache.get("features") is None and centre.upkeep.verify().ok
    assert "trained on them: 1" in str(StudyCentre(centre).withdrawal_notice(pack))


def test_a_withdrawn_face_goes_and_the_tongue_stays(clinic, centre, tmp_path):
    visit = seen(clinic, "patient")
    send(clinic, centre)
    tongues, faces = (pack_of(centre, tmp_path / view, [view]) for view in ("tongue", "face"))
    clinic.patients.record_consent(visit.patient.id, SHARING)
    assert waiting(clinic) == Waiting(faces=1)
    send(clinic, centre, only_withdrawals=True)
    (pooled,) = StudyCentre(centre).cohort("fatty_liver", ["tongue"]).visits
    assert pooled.file.read().count(b"\x89PNG") == 1 and not cases(centre, ["face"])
    notice = StudyCentre(centre).withdrawal_notice
    assert notice(faces) and not notice(tongues)
    clinic.patients.record_consent(visit.patient.id, WITH_FACE)
    send(clinic, centre)
    assert held(centre, visit, "face") and not notice(faces)


def test_a_correction_replaces_what_the_centre_holds(clinic, centre):
    corrected, duplicate, kept = (seen(clinic, name) for name in "abc")
    send(clinic, centre)
    diagnose(clinic, corrected, "no")
    other = somebody(clinic, WITH_FACE)
    clinic.refiling.merge(kept.patient.id, duplicate.patient.id)
    clinic.refiling.merge(other, kept.patient.id)
    assert waiting(clinic) == Waiting(corrected=3) and other in Sending(clinic).ever_sent()
    send(clinic, centre, only_withdrawals=True)
    assert StudyCentre(centre).counts({"fatty_liver": ["tongue"]})["fatty_liver"] == {
        "仁和中医院": {"no": 1, "yes": 1}
    }
    assert [it.outcome for it in held(centre, corrected)] == ["no"] and len(cases(centre)) == 3


def test_a_file_that_goes_astray_loses_no_withdrawal(clinic, centre):
    gone, _ = seen(clinic, "gone"), seen(clinic, "staying")
    send(clinic, centre)
    clinic.refiling.erase(gone.patient.id)
    write(clinic, "lost")
    send(clinic, centre)
    assert len(cases(centre)) == 1


def test_either_side_can_end_it(clinic, centre):
    seen(clinic, "patient")
    path, study, sending = send(clinic, centre), StudyCentre(centre), Sending(clinic)
    study.remove(study.sites()[0].site)
    with pytest.raises(UserError, match="could bring back"):
        study.receive(path, sending.fingerprint)
    assert not study.sites() and not list(centre.folder.glob("files/*/*"))
    send(clinic, centre)
    assert cases(centre)
    sending.end(recipient := sending.partners()[0].recipient.id)
    assert sending.reminder() and list(map(str, sending.preview(recipient).left_out)) == [
        "The sharing has ended."
    ]
    send(clinic, centre)
    assert not cases(centre) and not sending.reminder()


def test_a_restore_keeps_the_centres_key_and_brings_nobody_back(clinic, centre, tmp_path):
    gone, staying = seen(clinic, "gone"), seen(clinic, "staying")
    first, backups = send(clinic, centre, "first"), tmp_path / "backups"
    back_up(centre.session, old := tmp_path / "old.wzb")
    back_up(centre.session, backups)
    clinic.refiling.erase(gone.patient.id)
    second = send(clinic, centre, "second")
    back_up(centre.session, backups)
    assert len(list(backups.rglob("files/*/*"))) == 1 and not check_backup(backups, DOCTOR, PASSWORD).problems
    centre.close()
    restore(old, centre.folder, DOCTOR, PASSWORD)
    with open_records(centre.folder, DOCTOR, PASSWORD) as again:
        with pytest.raises(UserError, match="could bring back"):
            StudyCentre(again).receive(first)
        assert len(cases(again)) == 1 and held(again, staying)[0].observe(["tongue"])
    with restored(old) as elsewhere:
        StudyCentre(elsewhere).receive(second)
        assert len(cases(elsewhere)) == 1


def test_a_restored_clinic_still_knows_whom_it_sent_and_who_withdrew(clinic, centre, tmp_path):
    gone, _ = seen(clinic, "gone"), seen(clinic, "staying")
    back_up(clinic.session, old := tmp_path / "old.wzb")
    send(clinic, centre)
    clinic.patients.record_consent(gone.patient.id, Consent(True, True))
    clinic.close()
    restore(old, clinic.folder, DOCTOR, PASSWORD)
    with open_records(clinic.folder, DOCTOR, PASSWORD) as again:
        assert len(Sending(again).ever_sent()) == 2 and waiting(again) == Waiting(withdrawn=1)
        send(again, centre)
    assert len(cases(centre)) == 1
