"""A later version retires items and grades that the released clinic's visits hold."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from models.findings.refit import Confirmed, refit
from models.findings.vocabulary import ITEMS
from resources.language import CODES, Language
from tests.app.ui.driver import Driver, pdf_text, until
from tests.released.clinic import DOCTOR, PASSWORDS, VISITS

RETIRING = {
    "coating_texture": {"retired": True},  # which the physician entered
    "deviation": {"retired": True},  # which the station drafted
    "cracks": {"retired_values": ("severe",)},
    "pulse": {"retired_values": ("wiry",)},
    "body_colour": {
        "retired_values": ("crimson", "crimson_or_dark_red")
    },  # which the clinic's own grades give
}


@pytest.fixture
def retired(monkeypatch):
    for name, change in RETIRING.items():
        monkeypatch.setitem(ITEMS, name, replace(ITEMS[name], **change))


def words(visit, name, language):
    """The item's title and its value, in today's wording."""
    say, item = Language(language), ITEMS[name]
    return say(item.title), say(item.word(VISITS[visit]["findings"][name][0]))


@pytest.mark.parametrize("language", CODES)
def test_the_report_names_them_only_where_a_visit_holds_them(retired, clinic, language):
    def printed(name):
        return pdf_text(clinic.report(name, language)).replace(" ", "")

    old, new = printed("signed"), printed("waiting")
    for name in ("coating_texture", "deviation", "cracks", "pulse"):
        title, value = (each.replace(" ", "") for each in words("signed", name, language))
        assert title + value in old
        assert (title in new) != ITEMS[name].retired


@pytest.mark.parametrize("identified", [False, True])
def test_an_export_keeps_them(retired, clinic, tmp_path, identified):
    rows = clinic.exported_rows(tmp_path / "export", identified)
    exported = [(row["coating_texture"], row["deviation"], row["cracks"], row["body_colour"]) for row in rows]
    assert ("greasy", "none", "severe", "light_red") in exported
    assert ("greasy", "none", "none", "crimson_or_dark_red") in exported


def test_they_are_no_longer_drafted_or_learned(retired, clinic):
    station = clinic.equipped()
    assert not station.grades_fault and not station.screener.assessor.grades.grades
    drafted = clinic.screen_again("waiting").views["tongue"].findings
    assert "deviation" not in drafted and drafted["body_colour"].evidence
    assert drafted["body_colour"].basis != "clinic"
    for name, learned in (("merged", ["cracks"]), ("signed", [])):  # slight cracks, and then marked ones
        visit = clinic.visit(name)
        confirmed = Confirmed(name, visit.screening.views["tongue"].findings, visit.review.findings)
        assert [it.name for it in refit([confirmed])] == learned


@pytest.mark.parametrize("language", CODES)
def test_review_and_follow_up_show_them(retired, released, qapp, language):
    seat = Driver.start(released / "data", Language(language))
    try:
        seat.log_in(DOCTOR, PASSWORDS[DOCTOR])
        rows = seat.review.findings.rows

        def shown(name, value):
            return rows[name].buttons[value].isVisibleTo(rows[name].parentWidget())

        seat.open(VISITS["signed"]["id"])
        seat.go_to("review")
        held = [("coating_texture", "greasy"), ("deviation", "none"), ("cracks", "severe"), ("pulse", "wiry")]
        for name, value in held:
            button = rows[name].buttons[value]
            assert shown(name, value) and button.isChecked()
            assert button.text().lower() == Language(language)(ITEMS[name].word(value))
        assert not shown("coating_texture", "curdy") and not rows["pulse"].line.text()

        seat.open(VISITS["merged"]["id"])
        seat.go_to("follow_up")
        changes = until(
            lambda: "→" in seat.follow_up.differences.text() and seat.follow_up.differences.text()
        )
        for name in ("coating_texture", "cracks"):
            (title, old), (_, new) = words("signed", name, language), words("merged", name, language)
            assert any(title in line and f"{old} → {new}" in line for line in changes.splitlines())

        seat.open(VISITS["waiting"]["id"])
        seat.go_to("review")
        assert rows["coating_texture"].isHidden() and shown("cracks", "light")
        assert not shown("cracks", "severe") and not shown("pulse", "wiry")
        QTest.keyClick(rows["body_colour"].buttons["pale"], Qt.Key.Key_4)  # the fourth that is still offered
        assert rows["body_colour"].choice.value() == "dark_red"
    finally:
        seat.close()
