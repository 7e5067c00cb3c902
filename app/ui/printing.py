"""Sending a PDF to the printer or to a file. The printer is chosen once a session, for every document."""

import re
import sys
import threading
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import TypeAlias

from PySide6.QtCore import QObject, Qt
from PySide6.QtPrintSupport import QAbstractPrintDialog, QPrinter
from PySide6.QtWidgets import QDialog, QWidget

from app.ui.dialogs import Dialog, choose_destination
from app.ui.paper import a4_printer, print_dialog, print_pdf
from app.ui.widgets import label
from resources.language import Language

Send: TypeAlias = Callable[[bytes], None]
"""Prints a PDF. It is slow, so it is for the background."""


class Printing(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.printer: QPrinter | None = None
        self._turn = threading.Lock()  # each page prints on a thread of its own

    @classmethod
    def of(cls, widget: QWidget) -> "Printing":
        """The one of the window that holds this page or dialog."""
        while parent := widget.parentWidget():
            widget = parent
        return widget.findChild(cls, options=Qt.FindChildOption.FindDirectChildrenOnly) or cls(widget)

    def choose(self, parent: QWidget, say: Language, then: Callable[[], object] = lambda: None) -> None:
        printer = a4_printer()
        if sys.platform == "win32" and printer.outputFormat() == QPrinter.OutputFormat.PdfFormat:
            _tell_of_no_printer(parent, say)  # Windows's dialog would not open, and nothing would say why
            return
        dialog = print_dialog(printer, parent)
        dialog.setOption(QAbstractPrintDialog.PrintDialogOption.PrintPageRange, False)
        if sys.platform == "win32":  # there it would write the printer's own language, readable by anyone
            dialog.setOption(QAbstractPrintDialog.PrintDialogOption.PrintToFile, False)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def finished(accepted: int) -> None:
            if accepted:
                self.printer = printer
                then()

        dialog.finished.connect(finished)
        QDialog.open(dialog)  # its own `open` wants a C++ slot

    def with_printer(self, parent: QWidget, say: Language, then: Callable[[Send], object]) -> None:
        """It asks for one first if none is chosen, or if the last one failed."""
        if (printer := self.printer) is None:
            self.choose(parent, say, partial(self.with_printer, parent, say, then))
            return
        if printer.outputFileName():  # printing to a file: the next document must not overwrite this one
            self.printer = None
        then(partial(self._send, printer))

    def _send(self, printer: QPrinter, pdf: bytes) -> None:
        with self._turn:
            try:
                print_pdf(pdf, printer)
            except Exception:
                self.printer = None
                raise
            printer.setCopyCount(1)


def _tell_of_no_printer(parent: QWidget, say: Language) -> None:
    words = say("This PC has no printer. Add one in the settings of Windows, or save the document as a PDF.")
    dialog = Dialog(parent, say, say("Print"), label(words, wrap=True), action=say("Close"))
    dialog.cancel.hide()
    dialog.open()


def choose_pdf_file(
    parent: QWidget, say: Language, name: tuple[str | date, ...], then: Callable[[Path], object]
) -> None:
    """`name` holds the parts of the name to offer, such as a record number and a day."""
    stem = "_".join(re.sub(r"[^\w-]", "_", str(part))[:60] for part in name if part)
    choose_destination(parent, say("Save as PDF…"), f"{stem}.pdf", "PDF (*.pdf)", then)
