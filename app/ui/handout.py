"""A paper as it will print, in either language, to print or to save."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QShortcut
from PySide6.QtWidgets import QDialog, QScrollArea, QWidget

from app.clinic.handouts import Handout
from app.clinic.stationery import Stationery
from app.records.records import Records
from app.ui import theme
from app.ui.background import Background
from app.ui.paper import LANGUAGE_NAMES, pages, sheet
from app.ui.printing import Printing, Send, choose_pdf_file
from app.ui.widgets import Banner, ChoiceButtons, button, column, empty, fixed_width, label, named, panel, row
from resources.language import Code, Language, Text, text
from resources.outputs import agreed, write_output

_PREVIEW_DPI = 96  # the dialog then fits inside a window of 1366 px
_SIZE = 1090, 640


class HandoutDialog(QDialog):
    def __init__(self, parent: QWidget, records: Records, say: Language, handout: Handout) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(say(handout.title))
        self._say, self._handout, self._stationery = say, handout, Stationery(records.session)
        self.pdf: bytes | None = None
        self._waiting: Callable[[], object] | None = None
        self.banner, self.background = Banner(), Background(self, self._complain)
        self.language = ChoiceButtons(LANGUAGE_NAMES, optional=False)
        self.language.chosen.connect(self._render)
        self.print = button(say("Print"), partial(self._once_ready, self._print), "primary")
        self.print.setDefault(True)
        self.save = button(say("Save as PDF…"), partial(self._once_ready, self._save))
        self.finish = button(say("Close"), self.reject)
        self.finish.setAutoDefault(True)
        self._lay_out()
        QShortcut("Ctrl+P", self, self.print.click)
        QShortcut("Ctrl+S", self, self.save.click)
        self.print.setFocus()
        self._render(None)

    def _lay_out(self) -> None:
        say = self._say
        self._pages = column(gap=theme.GAP, margin=theme.GAP)
        self._pages.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        backdrop = panel(self._pages)
        backdrop.setObjectName("desk")
        preview = named(QScrollArea(widgetResizable=True), self.windowTitle())
        preview.setWidget(backdrop)
        other = button(say("Choose the printer…"), lambda: Printing.of(self).choose(self, say), "quiet")
        title = label(self.windowTitle(), "heading", wrap=True)
        choosing = label(say("Language"), "muted"), self.language
        side = column(title, *choosing, self.print, self.save, other, self.banner, None, self.finish)
        self.setLayout(row((preview, 1), fixed_width(panel(side), 210), gap=theme.GAP, margin=theme.GAP))
        self.resize(*_SIZE)

    def _render(self, chosen: Code | None) -> None:
        """Until a language is chosen, it is that of the clinic's reports."""
        render, ratio = self._handout.render, self.devicePixelRatioF()

        def work() -> tuple[Code, bytes, list[QImage]]:
            code = chosen or self._stationery.defaults().language or self._say.code
            pdf = render(Language(code))
            return code, pdf, list(pages(pdf, _PREVIEW_DPI * ratio))

        self.pdf = None
        self.banner.clear()
        empty(self._pages)
        self.background.run(work, lambda made: self._show(*made), key="render")

    def _show(self, code: Code, pdf: bytes, images: list[QImage]) -> None:
        self.pdf = pdf
        self.language.set_value(code)
        for image in images:
            self._pages.addWidget(sheet(image, self.devicePixelRatioF()))
        waiting, self._waiting = self._waiting, None
        if waiting:
            waiting()

    def _once_ready(self, act: Callable[[bytes], object]) -> None:
        """A key pressed before the pages are there is not lost. After a failure, they are asked for again."""
        if self.pdf:
            act(self.pdf)
            return
        self._waiting = partial(self._once_ready, act)
        if not self.background.busy:
            self._render(self.language.value())

    def _print(self, pdf: bytes) -> None:
        note = self._handout.note

        def with_printer(send: Send) -> None:
            def work() -> None:
                note("printed")
                send(pdf)

            self.print.setEnabled(False)
            self.background.run(work, lambda _: self._done(text("Sent to the printer.")))

        Printing.of(self).with_printer(self, self._say, with_printer)

    def _save(self, pdf: bytes) -> None:
        note = self._handout.note

        def write(path: Path) -> None:
            def work() -> None:
                note("saved")
                write_output(path, pdf, agreed)

            self.background.run(work, lambda _: self._done(text("Saved as {name}.", name=path.name)))

        choose_pdf_file(self, self._say, self._handout.file_name, write)

    def _done(self, message: Text) -> None:
        self.print.setEnabled(True)
        self.banner.tell(self._say(message), "good")
        self.finish.setFocus()

    def _complain(self, message: Text) -> None:
        self._waiting = None
        self.print.setEnabled(True)
        self.banner.tell(self._say(message))
