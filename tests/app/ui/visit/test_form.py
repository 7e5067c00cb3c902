import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from app.ui.visit.form import PatientForm
from models.intake import FIELDS, Intake
from resources.language import Language
from tests.app.ui.driver import click, fill, until


@pytest.fixture
def form(qtbot):
    made = PatientForm(Language("en"))
    qtbot.addWidget(made)
    made.show()
    made.activateWindow()
    until(made.isActiveWindow)
    made.show_intake(Intake())
    return made


def test_it_asks_every_field_and_assumes_no_answer(form):
    assert {*form.lines, *form.choices} == {name for name, field in FIELDS.items() if field.kind != "text"}
    assert form.read() == (Intake(), {})


def test_bmi_follows_each_key_in_kg_or_jin(form):
    fill(form.lines["height"], "170")
    fill(form.lines["weight"], "130")
    assert form.bmi.text() == "45.0"
    click(form.weight_unit.buttons["斤"])
    assert (form.bmi.text(), form.read()[0].weight_kg) == ("22.5", 65)


def test_jin_does_not_outlast_the_patient(form):
    click(form.weight_unit.buttons["斤"])
    form.show_intake(Intake(weight_kg=65))
    assert form.read()[0].weight_kg == 65


def test_a_weight_that_does_not_fit_the_waist_is_queried_and_allowed(form):
    fill(form.lines["weight"], "130")
    fill(form.lines["waist"], "80")
    assert "斤" in form.query.text()
    assert form.check()


@pytest.mark.parametrize(("name", "typed", "cause"), [("height", "1.7", "metres"), ("waist", "2.5", "尺")])
def test_a_wrong_unit_is_named_once_the_field_is_left(form, name, typed, cause):
    fill(form.lines[name], typed)
    assert not form.query.text()
    QTest.keyClick(form.lines[name], Qt.Key.Key_Return)
    assert cause in form.query.text()
    assert form.read()[0] == Intake()
    assert not form.check()
    assert form.lines[name].hasFocus()


def test_no_to_the_rest_leaves_a_yes_and_does_not_ask_a_man_about_pregnancy(form):
    click(form.choices["pregnant"].buttons["yes"])
    click(form.choices["sex"].buttons["male"])
    click(form.choices["diabetes"].buttons["yes"])
    click(form.rest_no)
    intake, faults = form.read()
    assert (intake.diabetes, intake.smoking, intake.pregnant, intake.chest_pain) == (
        True,
        False,
        None,
        None,
    )
    assert not faults
