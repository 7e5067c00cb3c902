import pytest
from PySide6.QtWidgets import QDialog, QPushButton

from app.clinic.grades import load_grades
from app.records.entities import Consent, Identity
from app.records.records import practice_records
from app.screening.result import Screening, ViewResult
from app.station.station import CurrentLogin
from app.ui.grades import GradesPanel
from models.findings.assessor import Assessor
from models.findings.review import Review
from models.measurements import measure
from resources.language import Language, UserError
from tests.models.measurements.drawn import WHITE_COAT, drawn_map, drawn_tongue

SAY = Language("en")


def examined(assessor, green, calibrated=True):
    tongue = drawn_tongue((190, green, green + 3))
    tongue_map = drawn_map(tongue, coating=WHITE_COAT)
    measurements = measure(tongue, tongue_map)
    findings = assessor.assess(tongue, tongue_map, measurements, calibrated, False).findings
    return ViewResult((), measurements, findings, calibrated)


def sign_visits(records, assessor, confirm=True):
    """These physicians call red what the bundled grades call light red, and confirm pale."""
    for number in range(26):
        patient = records.patients.register(Identity(f"Patient {number}"), Consent(True, number < 24))
        visit = records.visits.open(patient.id)
        result = examined(assessor, 112 + number % 2 * 16)
        records.visits.save_results(visit, Screening(visit.intake, {"tongue": result}, {}), {})
        visit = records.visits.save_review(
            visit, Review({"body_colour": "pale" if number % 2 else "red"} if confirm else {})
        )
        records.reports.sign(visit, lambda _: b"%PDF")


def test_a_clinic_compares_adopts_and_goes_back(qtbot):
    with practice_records(SAY) as records:
        assessor = Assessor()
        panel = GradesPanel(CurrentLogin(records), assessor, SAY)
        qtbot.addWidget(panel)
        panel.show()

        def press(button):
            button.click()
            qtbot.waitUntil(lambda: not panel.background.busy, timeout=60_000)

        press(panel.compare)
        assert "No signed visit" in panel.banner.text() and not panel.adopt.isEnabled()

        sign_visits(records, assessor, confirm=False)
        press(panel.compare)
        assert "No signed visit" in panel.banner.text() and not panel.table.things  # a signature is no label

        sign_visits(records, assessor)
        press(panel.compare)
        cells = [panel.table.topLevelItem(0).text(column) for column in range(5)]
        assert cells == ["Tongue body colour", "with calibration", "24", "50%   κ 0.33", "100%   κ 1.00"]

        press(panel.adopt)
        after_restart = Assessor(load_grades(records.folder))
        for each in (assessor, after_restart):
            finding = examined(each, 112).findings["body_colour"]
            assert (finding.value, finding.basis) == ("red", "clinic")
        assert examined(assessor, 112, calibrated=False).findings["body_colour"].value == "light_red"

        panel.restore.click()
        press(next(b for b in panel.findChild(QDialog).findChildren(QPushButton) if "bundled" in b.text()))
        assert examined(assessor, 112).findings["body_colour"].value == "light_red"
        assert not load_grades(records.folder).grades


@pytest.mark.parametrize(
    "content",
    [
        "",
        '{"version": 2}',
        '{"grades": [{"name": "cracks", "calibrated": true, "overrules": [], '
        '"grader": {"keys": ["score"], "weights": {"purple": [1, 0]}}}]}',
    ],
)
def test_damaged_grades_are_refused_in_a_sentence(tmp_path, content):
    (tmp_path / "grades.json").write_text(content)
    with pytest.raises(UserError, match="cannot be read"):
        load_grades(tmp_path)
