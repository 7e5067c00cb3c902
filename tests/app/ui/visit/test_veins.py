import io
from dataclasses import replace

import numpy as np
import pypdf
import pytest

from app.capture.flow import Stage
from app.ui.capture.camera_dialog import CameraDialog
from app.visit.signing import pdf_of
from devices.calibration.calibrate import calibrate
from devices.cameras.practice import PracticeCamera, SimulatedFaults
from devices.photo import decode_photo
from resources.language import Language
from tests.app.ui.driver import FACE, TONGUE, click, pdf_text, until


@pytest.fixture
def page(seat):
    page = seat.photos.capture
    yield page
    page._instrument.choose(replace(page._instrument.choices, veins=False))


def seat_patient(seat, page):
    visit_id = seat.open_new("Veins")
    seat.go_to("photos")
    until(lambda: page.state.visit_id == visit_id)
    click(page.questions.all_no)
    until(page.controls.confirm.isEnabled)
    return visit_id


def test_switched_on_they_are_asked_for_and_one_key_skips_them(seat, page):
    visit_id = seat_patient(seat, page)
    click(page.bar.settings)
    dialog = seat.dialog(CameraDialog)
    click(dialog.form.veins)
    click(dialog.action)
    until(lambda: page.state.veins_to_take)
    seat.press("Esc")  # the tongue is due, and is not skipped so lightly
    click(page.controls.confirm)
    until(lambda: page.state.view == "veins")
    seat.press("Esc")
    until(lambda: seat.visit.step == "review")
    stored = seat.stored(visit_id)
    assert (set(stored.photos), set(stored.pre_shot.skipped)) == ({"tongue", "face"}, {"veins"})


def test_the_nurse_adds_them_for_one_patient_and_the_physician_sees_them_by_their_item(seat, page):
    visit_id = seat_patient(seat, page)
    click(page.controls.add_veins)
    click(page.controls.confirm)
    until(lambda: page.state.view == "veins" and page.state.can_shoot and page.state.stage is Stage.ARMED)
    seat.press("Space")
    until(lambda: seat.visit.step == "review" and "veins" in seat.current.pictures)
    seat.settle()
    assert "veins" in seat.stored(visit_id).photos and seat.current.findings["sublingual_veins"].value is None
    seat.review.findings.pointed.emit("sublingual_veins")
    assert seat.review.photo.views.value() == "veins"
    assert "does not grade" in seat.review.photo.status.text()


def test_they_print_in_corrected_colour(seat):
    tinted = PracticeCamera(SimulatedFaults(frozenset({"tint"})))
    chart, veins = (decode_photo(tinted.shoot(scene).data, "a.jpg") for scene in ("chart", "veins"))
    true = (
        decode_photo(PracticeCamera(SimulatedFaults()).shoot("veins").data, "a.jpg")
        .rgb[:, 264:-264]
        .mean((0, 1))
    )
    visit_id = seat.open_new("Printed", TONGUE, FACE)
    records = seat.window.records
    records.visits.add_photo(seat.stored(visit_id), "veins", veins, calibrate(chart).calibration, True)
    until(lambda: "veins" in seat.current.pictures)
    pdf = pdf_of(records, Language("en"), seat.current.examined)
    printed = [np.mean(it.image, (0, 1)) for it in pypdf.PdfReader(io.BytesIO(pdf)).pages[0].images]
    assert min(np.abs(each - true).max() for each in printed) < 3
    assert np.abs(veins.rgb[:, 264:-264].mean((0, 1)) - true).max() > 10
    assert "passed on by the nurse" in " ".join(pdf_text(pdf).split())
