import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLabel, QScrollArea

from app.records.access.rights import Role
from app.records.entities import Settings, VisitState
from app.records.records import create_records, open_records
from app.ui.visit.page import STEPS
from resources.language import Language
from tests.app.ui.driver import FACE, PASSWORD, TONGUE, Driver, click, fill, pause, pdf_text, until


@pytest.fixture
def nurse(qapp, tmp_path):
    records, _ = create_records(tmp_path / "data", Settings("Clinic"), "Dr Li", PASSWORD, [Role.PHYSICIAN])
    with records:
        records.accounts.add("Nurse Wu", PASSWORD, [Role.NURSE])
    seat = Driver.start(tmp_path / "data", Language("en"))
    seat.log_in("Nurse Wu")
    yield seat
    seat.close()


def test_from_first_start_and_an_empty_form_to_a_saved_pdf(qapp, tmp_path):
    seat = Driver.start(tmp_path / "数据", Language("zh"))
    seat.create_records(tmp_path / "backups", "李医生", "仁和中医诊所")
    click(seat.pages["set-up"].skip)
    assert "上次备份" in until(seat.today.backups.banner.text)

    click(seat.today.register)
    registration = seat.dialog()
    fill(registration.identity.name, "张三")
    click(registration.identity.sex.buttons["male"])
    fill(registration.identity.born, "52")
    registration.consent.photos.setChecked(True)
    click(registration.action)
    until(lambda: seat.current.visit)
    assert "张三" in seat.visit.who.text()
    seat.press("Shift")  # the window takes the keyboard back from the dialog
    for number in ("170", "80", "95", "100"):  # by the number pad alone, from the first empty field
        for key in (*number, "Return"):
            seat.press(key)
    for key in ("Return", "Return", "4", "Return", "Return", "Return"):  # typical pain; no to the rest; go on
        seat.press(key)
    assert (seat.current.intake.chest_pain, seat.current.intake.smoking) == ("typical", False)
    for view, path in (("tongue", TONGUE), ("face", FACE)):
        click(seat.photos.slots[view].open)
        seat.choose_path(path)
    assert seat.visit.step == "review"
    click(seat.review.findings.rows["tooth_marks"].choice.buttons["light"])
    seat.review.note.setPlainText("两周后复诊 <b>&")
    risk = seat.current.screening.risks["fatty_liver"]
    seat.press("Ctrl+Return")
    seat.settle()
    seat.press("Ctrl+S")
    seat.choose_path(tmp_path / "报告 1.pdf")

    words = pdf_text((tmp_path / "报告 1.pdf").read_bytes())
    for expected in (
        "仁和中医诊所",
        "张三",
        "27.7",
        "齿痕",
        "两周后复诊 <b>&",
        "李医生",
        "未评估",
        "腰臀比：0.95",
    ):
        assert expected in words
    assert f"{risk.probability:.0%}" in words
    assert "草稿" not in words and "练习" not in words
    click(seat.report.finish)
    until(lambda: seat.today.lists[VisitState.SIGNED].things)
    seat.close()


def test_a_nurse_cannot_review_but_a_physician_signs_at_her_seat(nurse):
    visit_id = nurse.open_new("Patient", TONGUE, FACE)
    assert not nurse.review.findings.rows["cracks"].choice.isEnabled() and nurse.review.note.isReadOnly()
    click(nurse.review.sign)
    signer = nurse.dialog()
    until(signer.physician.count)
    fill(signer.secret, "not the one")
    click(signer.action)
    until(signer.banner.text)
    fill(signer.secret, PASSWORD)
    click(signer.action)
    until(lambda: nurse.report.document)
    assert nurse.stored(visit_id).signed.signed_by == "Dr Li"


def test_an_idle_station_locks_hides_the_patient_and_keeps_the_work(nurse):
    nurse.open_new("Patient")
    fill(nurse.details.form.lines["weight"], "61")
    nurse.visit.ask_to_close()
    assert until(lambda: not nurse.window.background.busy) and nurse.window.idle.limit_s == 600
    nurse.window.idle.limit_s = 0.1
    until(lambda: nurse.window.records.session.locked)
    assert not nurse.visit.who.isVisible()
    assert not any(dialog.isVisible() for dialog in nurse.window.findChildren(QDialog))
    nurse.window.idle.limit_s = 600
    nurse.log_in("Dr Li")
    assert nurse.visit.who.isVisible() and nurse.current.visit.intake.weight_kg == 61
    nurse.go_to("review")
    assert not nurse.review.note.isReadOnly()


def test_switching_to_a_physician_offers_one_and_keeps_the_review_open(nurse):
    nurse.open_new("Patient", TONGUE, FACE)
    assert not nurse.review.confirm_rest.isVisible()
    click(nurse.review.switch)
    login = nurse.window.login_page.sheet
    until(lambda: login.name.currentText() == "Dr Li")
    login.name.setFocus()
    nurse.press("Return")
    assert login.secret.hasFocus() and not login.banner.text()
    nurse.log_in("Dr Li")
    assert nurse.review.confirm_rest.isVisible() and not nurse.review.switch.isVisible()


def test_a_colleague_starts_at_todays_list_which_asks_for_the_calibration(nurse):
    click(until(lambda: nurse.today.calibrate.isVisible() and nurse.today.calibrate))
    for name, page in (("Nurse Wu", "calibration"), ("Dr Li", "today")):
        nurse.press("Ctrl+L")
        until(lambda: nurse.window.records.session.locked)
        nurse.log_in(name)
        assert nurse.shown == page


def test_a_name_typed_in_the_search_is_not_typed_over_in_the_form(nurse):
    fill(nurse.today.finder.line, "Wang Fang")
    nurse.press("Ctrl+N")
    registration = nurse.dialog()
    until(registration.isActiveWindow)
    nurse.press("2")
    assert (registration.identity.name.text(), registration.identity.sex.value()) == ("Wang Fang", "male")


def test_a_row_that_a_button_would_act_on_is_marked(nurse):
    nurse.open_new("Patient")
    nurse.go_to("today")
    waiting = nurse.today.lists[VisitState.PHOTOS]
    until(lambda: waiting.things)
    nurse.press("Shift")
    waiting.setFocus(Qt.FocusReason.TabFocusReason)
    assert nurse.today.close_visit.isEnabled() and waiting.selectedItems() == [waiting.currentItem()]


def test_closing_saves_what_was_just_typed_and_reminds_of_the_unsigned_visit(nurse, tmp_path):
    visit_id = nurse.open_new("Patient")
    fill(nurse.details.form.lines["weight"], "61")
    nurse.window.close()
    reminder = nurse.dialog()
    assert "Visits not yet signed: 1." in " ".join(words.text() for words in reminder.findChildren(QLabel))
    click(reminder.action)
    until(lambda: not nurse.window.isVisible())
    with open_records(tmp_path / "data", "Dr Li", PASSWORD) as records:
        assert records.visits.get(visit_id).intake.weight_kg == 61


def test_closing_asks_nothing_when_all_is_signed(nurse):
    nurse.window.close()
    until(lambda: not nurse.window.isVisible())


@pytest.mark.parametrize("code", ["en", "zh"])
def test_every_page_opens_and_fits_a_small_screen(qapp, code):
    seat = Driver.start(None, Language(code))
    seat.ready()
    page_area = seat.window.workspace.findChild(QScrollArea)
    shown = [(seat.go_to, step) for step in STEPS] + [(seat.show_page, page) for page in seat.rail.buttons]
    for show, key in shown:
        show(key)
        pause(60)
        assert (key, page_area.horizontalScrollBar().maximum(), page_area.verticalScrollBar().maximum()) == (
            key,
            0,
            0,
        )
        assert seat.visit.who.isVisible() or seat.patient.isVisible()
    assert not seat.today.uncalibrated.text()
    assert not seat.trouble.text()
    seat.close()


def test_the_login_needs_none_of_the_heavy_libraries():
    heavy = "{'sqlalchemy', 'sklearn', 'shap', 'scipy', 'reportlab', 'pyqtgraph', 'torch'}"
    program = f"import sys, app.ui.launch; print(sorted({heavy} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
