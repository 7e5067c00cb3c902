import csv
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QLabel

from app.records.entities import VisitState
from app.screening.screener import Screener
from app.screening.unusual import ASK_PHYSICIAN, NOT_YET_SEEN
from app.transfer.export import export
from models.findings.finding import Finding
from resources.language import text
from tests.app.ui.driver import FACE, TONGUE, click, drop, pdf_text, until
from tests.app.unusual import blurred_tongue, call_unusual, when_refused


def line_on_today(seat, visit_id):
    return next(line for line in seat.window.records.visits.today() if line.id == visit_id)


def outlined(seat):
    return "Look here" in [outline.name for outline in seat.review.photo.photo.outlines]


@pytest.mark.parametrize(
    ("look", "printed"),
    [("no_concern", "found nothing of concern"), ("examine", "advises a closer examination")],
)
def test_the_physicians_answer_decides_what_prints(seat, monkeypatch, tmp_path, look, printed):
    earlier = seat.open_new("Earlier", TONGUE, FACE)
    assert not seat.review.unusual.isVisible()
    call_unusual(monkeypatch)
    visit_id = seat.open_new(f"Marked {look}", TONGUE, FACE)
    assert until(seat.review.unusual.isVisible) and outlined(seat)
    seat.go_to("today")
    until(lambda: f"Marked {look}: {ASK_PHYSICIAN}" in seat.today.flagged.text())
    waiting = [line.id for line in seat.today.lists[VisitState.REVIEW].things]
    assert waiting.index(visit_id) < waiting.index(earlier) and not seat.today.emergency.text()
    seat.open(visit_id)
    click(seat.review.unusual.look.buttons[look])
    seat.settle()
    assert not line_on_today(seat, visit_id).awaits_look
    report = pdf_text(seat.sign().pdf)
    assert printed in report and "ask a physician to look" not in report
    export(
        seat.window.records.session, table := tmp_path / "out.csv", patient_id=seat.current.visit.patient.id
    )
    (row,) = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert (row["tongue_unusual"], row["tongue_unusual_look"]) == ("yes", look)


def test_it_outlasts_a_reshoot_and_is_asked_about_before_closing_or_signing(seat, monkeypatch, tmp_path):
    call_unusual(monkeypatch, when_refused)
    visit_id = seat.open_new("Reshot", blurred_tongue(tmp_path), FACE)
    until(seat.review.unusual.isVisible)
    click(seat.review.unusual.look.buttons["no_concern"])
    drop(seat.visit, TONGUE)
    seat.settle()
    assert not seat.current.screening.unusual and line_on_today(seat, visit_id).awaits_look
    assert "another shot" in seat.review.unusual.text() and not outlined(seat)
    click(seat.review.unusual.show_place)
    assert outlined(seat)

    seat.visit.ask_to_close()
    assert any(str(NOT_YET_SEEN) in each.text() for each in seat.dialog().findChildren(QLabel))
    seat.dialog().reject()
    click(seat.review.sign)
    assert not seat.stored(visit_id).signed
    click(seat.dialog().action)
    seat.settle()
    assert "ask a physician to look" in pdf_text(until(lambda: seat.report.document).pdf)


def test_the_place_stands_out_and_an_open_item_is_outlined_only_when_pointed_at(seat, monkeypatch):
    call_unusual(monkeypatch)
    examine = Screener.examine

    def doubtful(self, view, shot):
        found = examine(self, view, shot)
        if view != "tongue":
            return found
        findings = {**found.result.findings, "peeling": Finding("peeling", None, reason=text("No photo."))}
        overlays = {**found.overlays, "peeling": found.overlays["unusual"]}
        return replace(found, result=replace(found.result, findings=findings), overlays=overlays)

    monkeypatch.setattr(Screener, "examine", doubtful)
    seat.open_new("Doubtful", TONGUE, FACE)
    until(lambda: outlined(seat))
    viewer = seat.review.photo.photo
    assert [outline.name for outline in viewer.outlines if outline.bold] == ["Look here"]
    assert "Peeled coating" not in [outline.name for outline in viewer.outlines]
    seat.review.findings.pointed.emit("peeling")
    assert "Peeled coating" in [outline.name for outline in viewer.outlines]
    assert seat.review.detail.text().startswith("Peeled coating: cannot tell")
