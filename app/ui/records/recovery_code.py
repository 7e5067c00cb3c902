"""The recovery code, shown once, to be printed or copied by hand."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QTextDocument
from PySide6.QtWidgets import QDialog, QWidget

from app.ui.widgets import button, column, label, row, selectable
from resources.language import Language


class RecoveryCode(QWidget):
    def __init__(self, code: str, clinic_name: str, say: Language) -> None:
        super().__init__()
        self.code = selectable(label(code, "title"))
        self.code.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.code.setProperty("tone", "info")
        self.code.setMinimumHeight(64)
        advice = say(
            "This code sets a forgotten password, and restores a backup on another computer. Whoever has it "
            "can read every record, and nobody can make it again. Lock it away, apart from the backup disk."
        )
        self._sheet = "\n\n".join((clinic_name, say("Recovery code"), code, advice))
        self.setLayout(
            column(self.code, label(advice, wrap=True), row(button(say("Print…"), self._print), None))
        )

    def _print(self) -> None:
        from PySide6.QtPrintSupport import QPrintDialog, QPrinter

        sheet, printer = QTextDocument(), QPrinter()
        printer.setDocName("Wangzhen")
        font = QFont(self.font().families(), 14)
        sheet.setDefaultFont(font)
        sheet.setPlainText(self._sheet)
        dialog = QPrintDialog(printer, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: sheet.print_(printer))
        QDialog.open(dialog)
