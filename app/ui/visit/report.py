"""The last step: the report as it will print, a draft until it is signed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QComboBox, QPushButton, QScrollArea

from app.records.entities import Visit
from app.records.storage.report_number import report_number
from app.report.reading import without_appendix
from app.ui import theme
from app.ui.paper import LANGUAGE_NAMES, PREVIEW_DPI, pages, sheet
from app.ui.printing import Printing, Send, choose_pdf_file
from app.ui.records.forms import tick_box
from app.ui.visit.current import CurrentVisit
from app.ui.visit.step import Step
from app.ui.widgets import (
    Banner,
    ChoiceButtons,
    button,
    card,
    column,
    empty,
    fixed_width,
    label,
    named,
    panel,
    restyle,
    row,
    selectable,
)
from app.visit.printout import Printout
from resources.language import Code, Language, Text


@dataclass(frozen=True, eq=False)
class _Document(Printout):
    pages: tuple[QImage, ...] = ()


class ReportStep(Step):
    sign_wanted = Signal()

    def __init__(self, current: CurrentVisit, say: Language) -> None:
        super().__init__(current, say)
        self.document: _Document | None = None
        self._asked: object = None
        self._printed = False
        self._waiting: Callable[[], object] | None = None
        self._pages = column(gap=theme.GAP, margin=theme.GAP)
        self._pages.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        backdrop = panel(self._pages)
        backdrop.setObjectName("desk")
        self.preview = named(QScrollArea(widgetResizable=True), say("Report"))
        self.preview.setWidget(backdrop)
        self.state, self._signer = (
            label(role="heading", wrap=True),
            selectable(label(role="muted", wrap=True)),
        )
        self.versions = named(QComboBox(), say("Version"))
        self.versions.activated.connect(lambda _: self.refresh())
        self.language = named(ChoiceButtons(LANGUAGE_NAMES, optional=False), say("Report language"))
        self.language.chosen.connect(self._switch_language)
        self.with_appendix = tick_box(say("Print the appendix too"), True)
        self.with_appendix.clicked.connect(lambda ticked: setattr(current, "prints_appendix", ticked))
        self.banner = Banner()
        self.sign = button(say("Sign"), self.sign_wanted.emit, "primary")
        self.print = button(say("Print"), self.print_report)
        self.save = button(say("Save as PDF…"), self.save_report)
        self.finish = button(say("Back to today's list"), lambda: self.go_to.emit("today"))
        other = button(say("Choose the printer…"), lambda: Printing.of(self).choose(self, say), "quiet")
        for each in (self.print, self.save, other, self.finish):
            each.setAutoDefault(True)  # Enter presses it
        self._languages = panel(column(label(say("Report language"), "muted"), self.language, gap=4))
        about = self.state, self._signer, self.versions
        actions = (
            self.sign,
            self.print,
            self.with_appendix,
            self.save,
            other,
            self._languages,
            None,
            self.finish,
        )
        side = fixed_width(card(*about, *actions), 270)
        self.setLayout(row((column(self.banner, (self.preview, 1)), 1), side, gap=theme.GAP))

    def reset(self) -> None:
        self.versions.clear()
        self._show(None)
        self._asked = self._waiting = None

    def refresh(self) -> None:
        current, visit, examined = self.current, self.current.visit, self.current.examined
        if visit is None:
            return
        self._list_versions(visit)
        version = self.versions.currentData()
        content = version or (examined and (examined.latest, current.surroundings))
        wanted = content and (content, visit.revision, current.report_language)
        if wanted != self._asked:
            self._asked = wanted
            self._show(None)
            if wanted:
                current.ask(
                    partial(_with_pages, current.printout(version), PREVIEW_DPI * self.devicePixelRatioF()),
                    lambda document: self._show(document) if self._asked == wanted else None,
                    self._not_rendered,
                    key="report",
                )
        self._show_state(visit, version)

    def enter(self) -> None:
        self._next_action().setFocus()

    def proceed(self) -> None:
        self._next_action().click()

    def print_report(self) -> None:
        if not self._wait_for_document(self.print_report):
            Printing.of(self).with_printer(self, self.say, self._print)

    def _print(self, send: Send) -> None:
        if self._wait_for_document(partial(self._print, send)):  # it changed while a printer was chosen
            return
        document, reports, whole = self.document, self.current.records.reports, self.with_appendix.isChecked()
        assert document

        def work() -> None:
            reports.note_printed(document.visit_id, document.version, document.copy_in)
            send(document.pdf if whole else without_appendix(document.pdf))

        self.print.setEnabled(False)
        self.current.ask(work, lambda _: self._done(self.say("Sent to the printer.")), self._print_failed)

    def save_report(self) -> None:
        if self._wait_for_document(self.save_report):
            return
        document, visit, reports = self.document, self.current.visit, self.current.records.reports
        assert document and visit

        def write(path: Path) -> None:
            self.current.ask(
                lambda: reports.save_copy(visit.id, document.version, document.pdf, path, document.copy_in),
                lambda _: self._done(self.say("Saved as {name}.", name=path.name)),
            )

        name = visit.patient.identity.record_number, visit.opened_at.date(), document.copy_in or ""
        choose_pdf_file(self, self.say, name, write)

    def _switch_language(self, code: Code) -> None:
        self.current.report_language = code
        self.refresh()

    def _not_rendered(self, why: Text) -> None:
        self._asked = self._waiting = None  # so that the next refresh asks again
        self.banner.tell(self.say(why))

    def _wait_for_document(self, then: Callable[[], object]) -> bool:
        """A key pressed just after signing is not lost: it acts once the pages are there."""
        self._waiting = then if self.document is None else None
        return self.document is None

    def _next_action(self) -> QPushButton:
        if self.sign.isVisibleTo(self):
            return self.sign
        return self.finish if self._printed else self.print

    def _list_versions(self, visit: Visit) -> None:
        say = self.say
        listed: dict[int | None, str] = {}
        for version in self.current.report_versions:
            if version is None:
                listed[version] = say("Draft")
            elif visit.may_print(version):
                listed[version] = say("Version {number}", number=version)
            else:
                listed[version] = say("Version {number}, superseded", number=version)
        if list(listed) != [self.versions.itemData(place) for place in range(self.versions.count())]:
            self.versions.clear()
            for version, words in listed.items():
                self.versions.addItem(words, version)
        self.versions.setVisible(len(listed) > 1)

    def _show_state(self, visit: Visit, version: int | None) -> None:
        say, report = self.say, visit.reports[version - 1] if version else None
        if report is None:
            self.state.setText(say("Draft") if self.current.examined else self.waiting())
            self._signer.setText(say("A draft until a physician signs it."))
        else:
            self.state.setText(say("Superseded") if report.superseded_at else say("✓ Signed"))
            # What an earlier release signed has neither a number nor a known language.
            number = [say("Report {number}", number=report_number(visit.id))] if report.language else []
            self._signer.setText("\n".join([report.signed_by, f"{report.signed_at:%Y-%m-%d %H:%M}", *number]))
        self._languages.setVisible(report is None or bool(report.language and visit.may_print(version)))
        self.sign.setVisible(report is None)
        self.sign.setEnabled(bool(self.current.examined))
        for each in (self.print, self.save):
            each.setEnabled(visit.may_print(version))
        for each in (self.print, self.finish):
            restyle(each, role="primary" if each is self._next_action() else "plain")

    def _show(self, document: _Document | None) -> None:
        self.document, self._printed = document, False
        self.banner.clear()
        empty(self._pages)
        if document is None:
            return
        for page in document.pages:
            self._pages.addWidget(sheet(page, self.devicePixelRatioF()))
        self.language.set_value(document.language)
        chosen = self.current.prints_appendix
        self.with_appendix.setChecked(document.prints_appendix if chosen is None else chosen)
        self.with_appendix.setVisible(document.language is not None)
        if document.version is None:
            self.current.last_visit_seen = document.last_visit_sum
        self.banner.tell("\n".join(map(self.say, document.remarks)), "warning")
        waiting, self._waiting = self._waiting, None
        if waiting and self.isVisible():
            waiting()

    def _done(self, words: str) -> None:
        self._printed = True
        self.banner.tell(words, "good")
        self.refresh()
        self.enter()

    def _print_failed(self, message: Text) -> None:
        Printing.of(self).printer = None
        self.banner.tell(self.say(message))
        self.refresh()


def _with_pages(fetch: Callable[[], Printout], dpi: float) -> _Document:
    printout = fetch()
    return _Document(**vars(printout), pages=tuple(pages(printout.pdf, dpi)))
