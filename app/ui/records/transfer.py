"""Importing tables into the records, and exporting from them."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from app.records.access.rights import Right
from app.records.cancellation import Cancellation
from app.screening.screener import Screener
from app.station.station import CurrentLogin
from app.tables.reader import Table
from app.transfer.export import Exported, export
from app.transfer.importing.archive import (
    Outcome,
    emergency_summary,
    import_summary,
    read_archive,
)
from app.transfer.importing.imports import Imports
from app.transfer.mask_export import export_masks
from app.ui import theme
from app.ui.dialogs import choose_destination, choose_file, choose_folder, confirm
from app.ui.records.hospital.export import signed_export_button
from app.ui.records.import_preview import ImportPreview
from app.ui.records.long_job import LongJob
from app.ui.widgets import Banner, Tone, button, card, column, label, named, row
from resources.language import Language, Text, text


class Transfer(QWidget):
    def __init__(self, login: CurrentLogin, screener: Screener, say: Language) -> None:
        super().__init__()
        self._login, self._screener, self._say = login, screener, say
        self._unchecked: Table | None = None
        self._urgent: list[Text] = []
        self._remarks: list[Text] = []
        self._listed: tuple[list[Text], int] = [], 0  # the lines in sight, and how many are emergencies
        self.job, self.emergencies = LongJob(say), Banner()
        self.remarks = named(QPlainTextEdit(readOnly=True), say("Remarks on the rows"))
        self.remarks.hide()
        self.despite_quality = QCheckBox(say("Keep photos that fail the quality check"))
        about_import = say(
            "An XLSX, XLS or CSV table with a row for each visit, and the paths of its photos under "
            "“tongue” and “face”. It can be imported again without making duplicates."
        )
        about_export = say(
            "Only patients who consented to training, with the tongue cut out of its photo. No names, "
            "faces, record numbers, free text or exact dates."
        )
        choose = partial(choose_file, self, say("Import"), "*.xlsx *.xls *.csv *.et *.txt", self.import_table)
        importing = self.despite_quality, None, row(button(say("Import a table…"), choose), None)
        exporting = row(
            button(say("Export…"), partial(self._choose_out, False)),
            button(
                say("Corrected masks…"), partial(choose_folder, self, say("Export"), self.export_masks_to)
            ),
            button(say("Export with identities…"), self._ask_identified, "danger"),
            None,
        )
        signed = row(signed_export_button(login, say, self._export), None)
        cards = (
            (card(label(about_import, wrap=True), *importing, title=say("Import")), 1),
            (card(label(about_export, wrap=True), None, exporting, signed, title=say("Export")), 1),
        )
        parts = row(*cards, gap=theme.GAP), self.job, self.emergencies, (self.remarks, 9), None
        self.setLayout(column(*parts, gap=theme.GAP))
        self.job.ended.connect(self._ended)

    def import_table(self, path: Path) -> None:
        """Reads the table. Nothing is stored until its columns have been shown and accepted."""
        session = self._login.records.session

        def work(cancellation: Cancellation) -> tuple[Text, Tone]:
            session.require(Right.ADMINISTER)
            archive = read_archive(path)
            cancellation.step()
            self._unchecked = archive
            return text("Nothing has been imported from {name}.", name=archive.name), "info"

        self.job.start(work)

    def _import(self, archive: Table) -> None:
        session, despite_quality = self._login.records.session, self.despite_quality.isChecked()

        def work(cancellation: Cancellation) -> tuple[Text, Tone]:
            outcomes: Counter[Outcome] = Counter()
            cancellation.total = len(archive.rows)
            with closing(Imports(session, self._screener).rows(archive, despite_quality)) as rows:
                for done in rows:
                    outcomes[done.outcome] += 1
                    self._urgent += filter(None, [done.emergency])
                    self._remarks += filter(None, [done.problem, *done.notes])
                    cancellation.step()
            return import_summary(outcomes), "warning" if self._remarks else "good"

        self.job.start(work)

    def export_to(self, identified: bool, out: Path) -> None:
        self._export(partial(export, self._login.records.session, out, identified))

    def export_masks_to(self, parent: Path) -> None:
        self._export(partial(export_masks, self._login.records.session, parent / f"masks-{date.today()}"))

    def _export(self, write: Callable[..., Exported]) -> None:
        def work(cancellation: Cancellation) -> tuple[Text, Tone]:
            done = write(step=cancellation.step)
            self._remarks = done.missing
            return done.summary, "warning" if done.missing else "good"

        self.job.start(work)

    def _ask_identified(self) -> None:
        say = self._say
        words = say(
            "Every patient who is not frozen, with names, faces, dates and reports, unencrypted. "
            "Your name goes into each patient's audit trail."
        )
        choose = partial(self._choose_out, True)
        confirm(self, say, say("Export"), words, say("Export with identities…"), choose, "danger")

    def _choose_out(self, identified: bool) -> None:
        name = f"visits-{date.today()}.xlsx"
        choose_destination(
            self, self._say("Export"), name, "*.xlsx *.csv", partial(self.export_to, identified)
        )

    def hand_over(self) -> Callable[["Transfer"], None]:
        return partial(Transfer._show_outcome, outcome=self.job.outcome, listed=self._listed)

    def _ended(self) -> None:
        archive, self._unchecked = self._unchecked, None
        self._show_outcome(self.job.outcome, ([*self._urgent, *self._remarks], len(self._urgent)))
        self._urgent, self._remarks = [], []
        if archive and self.isVisible():  # the station may have been locked meanwhile
            ImportPreview(self, self._say, archive, partial(self._import, archive)).open()

    def _show_outcome(self, outcome: tuple[Text, Tone] | None, listed: tuple[list[Text], int]) -> None:
        lines, urgent = self._listed = listed
        self.job.show_outcome(outcome)
        self.remarks.setPlainText("\n".join(map(self._say, lines)))
        self.remarks.setVisible(bool(lines))
        self.emergencies.tell(self._say(emergency_summary(urgent)) if urgent else "", "emergency")
