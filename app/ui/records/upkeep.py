"""The clinic's settings, and looking after the records: backing up, verifying, importing and exporting."""

from collections import Counter
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QSpinBox, QWidget

from app.records.archive_import import ArchiveImport, Outcome, import_summary
from app.records.backup.make import back_up, back_up_to_chosen
from app.records.backup.status import backup_status
from app.records.clinic import IDLE_MINUTES, Records
from app.records.entries import Settings
from app.records.export import export, export_summary
from app.records.mask_export import export_masks, masks_summary
from app.records.verify import verify
from app.screening import Screener
from app.ui import theme
from app.ui.background import Background
from app.ui.dialogs import choose_destination, choose_file, choose_folder, confirm
from app.ui.records.forms import FolderLine, form, line
from app.ui.records.long_job import LongJob, Stopper
from app.ui.widgets import Banner, Tone, button, card, column, label, row
from resources.language import Language, Text


class ClinicSettings(QWidget):
    saved = Signal()

    def __init__(self, records: Records, say: Language) -> None:
        super().__init__()
        self._records, self._say = records, say
        self.banner, self.job, self.status = Banner(), LongJob(say), label(wrap=True)
        self.background = Background(self, lambda message: self.banner.tell(say(message)))
        self.name, self.details, self.idle = line(), line(), QSpinBox()
        self.idle.setRange(*IDLE_MINUTES)
        self.backups = FolderLine(say, say("Backup folder"), say("On another disk, such as a USB drive"))
        self.backups.setEnabled(not records.practice)
        fields = form(
            (say("Clinic name"), self.name),
            (say("Address and phone"), self.details),
            (say("Lock after idle minutes"), self.idle),
            (say("Backup folder"), self.backups),
        )
        self.save = button(say("Save"), self._save, "primary")
        self.back_up = button(say("Back up now"), partial(self.job.start, self._back_up))
        self.verify = button(say("Verify the records"), partial(self.job.start, self._verify))
        about = say(
            "A backup is made every hour and on closing. To restore one, restart and choose it at the login."
        )
        actions = row(self.back_up, button(say("Back up to one file…"), self._choose_file), self.verify, None)
        backups = card(
            self.status, label(about, "muted", wrap=True), actions, self.job, None, title=say("Backup")
        )
        backups.setEnabled(not records.practice)
        clinic = card(fields, self.banner, row(None, self.save), None, title=say("Clinic"))
        self.setLayout(column(row((clinic, 1), (backups, 1), gap=theme.GAP), None))
        self.job.ended.connect(self._read_status)

    def showEvent(self, event: QShowEvent) -> None:
        self.banner.clear()
        self.background.run(self._records.settings, self._show)
        self._read_status()

    def _show(self, settings: Settings) -> None:
        self.name.setText(settings.clinic_name)
        self.details.setText(settings.clinic_details)
        self.idle.setValue(settings.idle_minutes)
        self.backups.line.setText(settings.backup_folder)

    def _read_status(self) -> None:
        self.background.run(
            partial(backup_status, self._records.folder),
            lambda status: self.status.setText("\n".join(map(self._say, status.lines()))),
        )

    def _save(self) -> None:
        settings = Settings(self.name.text(), self.details.text(), self.backups.value(), self.idle.value())
        self.background.run(partial(self._records.save_settings, settings), self._saved)

    def _saved(self, answer: None) -> None:
        self.banner.tell(self._say("Saved."), "good")
        self.saved.emit()

    def _back_up(self, stopper: Stopper) -> tuple[Text, Tone]:
        records = self._records
        return back_up_to_chosen(records.seat, records.settings().backup_folder, stopper.step).summary, "good"

    def _choose_file(self) -> None:
        def start(path: Path) -> None:
            self.job.start(lambda stopper: (back_up(self._records.seat, path, stopper.step).summary, "good"))

        choose_destination(self, self._say("Backup"), f"wangzhen-{date.today()}.wzb", "*.wzb", start)

    def _verify(self, stopper: Stopper) -> tuple[Text, Tone]:
        found = verify(self._records.seat, stopper.step)
        return found.summary, "good" if found.ok else "danger"


class Transfer(QWidget):
    imported = Signal()

    def __init__(self, records: Records, screener: Callable[[], Screener], say: Language) -> None:
        super().__init__()
        self._records, self._screener, self._say = records, screener, say
        self._problems: list[Text] = []
        self.job, self.refused = (
            LongJob(say),
            QPlainTextEdit(readOnly=True),
        )
        self.refused.setAccessibleName(say("Refused rows"))
        self.refused.hide()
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
        cards = (
            (card(label(about_import, wrap=True), *importing, title=say("Import")), 1),
            (card(label(about_export, wrap=True), None, exporting, title=say("Export")), 1),
        )
        self.setLayout(column(row(*cards, gap=theme.GAP), self.job, (self.refused, 9), None, gap=theme.GAP))
        self.job.ended.connect(self._ended)

    def import_table(self, table: Path) -> None:
        despite_quality = self.despite_quality.isChecked()

        def work(stopper: Stopper) -> tuple[Text, Tone]:
            outcomes: Counter[Outcome] = Counter()
            for done in ArchiveImport(self._records.seat, self._screener(), despite_quality).rows(table):
                outcomes[done.outcome] += 1
                self._problems += [done.problem] if done.problem else []
                stopper.total = done.of_rows
                stopper.step()
            return import_summary(outcomes), "warning" if self._problems else "good"

        self.job.start(work)

    def export_to(self, identified: bool, out: Path) -> None:
        def work(stopper: Stopper) -> tuple[Text, Tone]:
            return export_summary(
                export(self._records.seat, out, identified, step=stopper.step), identified
            ), "good"

        self.job.start(work)

    def export_masks_to(self, parent: Path) -> None:
        seat, folder = self._records.seat, parent / f"masks-{date.today()}"
        self.job.start(lambda stopper: (masks_summary(export_masks(seat, folder, step=stopper.step)), "good"))

    def _ask_identified(self) -> None:
        say = self._say
        words = say(
            "Every patient who is not frozen, with names, faces, dates and reports, unencrypted. "
            "Your name goes into each patient's audit trail."
        )
        confirm(
            self,
            say,
            say("Export"),
            words,
            say("Export with identities…"),
            partial(self._choose_out, True),
            "danger",
        )

    def _choose_out(self, identified: bool) -> None:
        name = f"visits-{date.today()}.xlsx"
        choose_destination(
            self, self._say("Export"), name, "*.xlsx *.csv", partial(self.export_to, identified)
        )

    def _ended(self) -> None:
        self.refused.setPlainText("\n".join(map(self._say, self._problems)))
        self.refused.setVisible(bool(self._problems))
        self._problems = []
        self.imported.emit()
