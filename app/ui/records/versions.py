"""Every signed version of a visit's report, superseded ones included."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.records.entities import SignedReport, Visit
from app.records.records import Records
from app.ui.dialogs import Dialog, choose_destination
from app.ui.records.listing import Listing
from resources.language import Language


class VersionsDialog(Dialog):
    def __init__(self, parent: QWidget, records: Records, say: Language, visit: Visit) -> None:
        self._records, self._visit = records, visit
        columns = {say("Version"): 80, say("Physician"): 150, say("Signed"): 170, say("Superseded"): 170}
        self.versions = Listing(say("Versions"), columns, say("This visit has no signed report."))
        self.versions.setMinimumWidth(620)
        self.versions.fill(visit.reports[::-1], _cells)
        self.versions.point_at(0)
        super().__init__(parent, say, say("Versions"), self.versions, action=say("Save the PDF…"))
        self.action.setEnabled(bool(visit.reports))

    def act(self) -> None:
        report = self.versions.current()
        mark = "-superseded" if report.superseded_at else ""
        name = f"{self._visit.opened_at:%Y%m%d}-v{report.version}{mark}.pdf"
        choose_destination(
            self, self._say("Versions"), name, "PDF (*.pdf)", partial(self._save, report.version)
        )

    def _save(self, version: int, path: Path) -> None:
        reports, visit_id = self._records.reports, self._visit.id
        self.background.run(
            lambda: reports.save_copy(visit_id, version, reports.pdf(visit_id, version), path),
            self.succeed,
        )


def _cells(report: SignedReport) -> list[str]:
    times = [f"{at:%Y-%m-%d %H:%M}" if at else "" for at in (report.signed_at, report.superseded_at)]
    return [str(report.version), report.signed_by, *times]
