"""Questions to the user. None blocks: each calls back, and is simply dropped when the station locks."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QWidget

from app.ui.background import Background
from app.ui.widgets import Banner, ButtonRole, Part, button, column, label, row
from resources.language import Language, Text, UserError


class Dialog(QDialog):
    """A title, some parts, a place for an error, Cancel and one action.

    The action calls `gather`, which reads the fields and returns work for the background. The dialog stays
    open until that has succeeded, and `then` is given its answer. With no `gather`, it closes at once.
    """

    def __init__(
        self,
        parent: QWidget,
        say: Language,
        title: str,
        *parts: Part,
        action: str,
        gather: Callable[[], Callable[[], Any]] | None = None,
        then: Callable[[Any], object] = lambda _: None,
        role: ButtonRole = "primary",
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self._say, self._gather, self._then = say, gather, then
        self.banner, self.background = Banner(), Background(self, self.complain)
        self.action = button(action, self.act, role)
        self.action.setDefault(role == "primary")
        self.cancel = button(say("Cancel"), self.reject)
        self.footer = row(None, self.cancel, self.action)
        heading = label(title, "heading", wrap=True)
        heading.setMinimumWidth(480)  # on the dialog itself, it would let wider parts be squeezed
        self.setLayout(column(heading, *parts, self.banner, self.footer, gap=12, margin=20))

    def event(self, event: QEvent) -> bool:
        """Qt grows a window for one line of a wrapped message, and squeezes the fields for the rest."""
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible() and (layout := self.layout()):
            self.resize(self.width(), max(self.height(), layout.minimumHeightForWidth(self.width())))
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_F1:
            from app.ui.help.window import show_help  # not at launch

            show_help(self, self._say)
        else:
            super().keyPressEvent(event)

    def act(self) -> None:
        try:
            if self._gather:
                self.background.run(self._gather(), self.succeed)
                self.action.setEnabled(False)
            else:
                self.succeed(None)
        except UserError as error:
            self.complain(error.message)

    def succeed(self, answer: object) -> None:
        self.accept()
        self._then(answer)

    def complain(self, message: Text) -> None:
        self.action.setEnabled(True)
        self.banner.tell(self._say(message))


def confirm(
    parent: QWidget,
    say: Language,
    title: str,
    words: str,
    action: str,
    then: Callable[[], object],
    role: ButtonRole = "primary",
) -> None:
    Dialog(
        parent, say, title, label(words, wrap=True), action=action, then=lambda _: then(), role=role
    ).open()


def choose_file(parent: QWidget, title: str, kinds: str, then: Callable[[Path], object]) -> QFileDialog:
    """`kinds` is a Qt name filter, such as "PDF (*.pdf)"."""
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _open(dialog, then)


def choose_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _open(dialog, then)


def choose_destination(
    parent: QWidget, title: str, name: str, kinds: str, then: Callable[[Path], object]
) -> QFileDialog:
    """`then` may replace the file: if it exists, the user has agreed to that."""

    def chosen(path: Path) -> None:
        # Not left to Qt, which adds the suffix only after a desktop's own dialog has asked about the name.
        final = path if path.suffix else path.with_name(path.name.rstrip(".") + Path(name).suffix)
        if final != path and final.exists():
            _ask_to_replace(parent, title, final, then)
        else:
            then(final)

    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(name)
    return _open(dialog, chosen)


def _ask_to_replace(parent: QWidget, title: str, path: Path, then: Callable[[Path], object]) -> None:
    """In the words and the language of the file dialog's own question."""
    words = QCoreApplication.translate("QFileDialog", "%1 already exists.\nDo you want to replace it?")
    yes, no = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
    box = QMessageBox(QMessageBox.Icon.Warning, title, words.replace("%1", path.name), yes | no, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(no)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.button(yes).clicked.connect(lambda: then(path))
    QDialog.open(box)


def _open(dialog: QFileDialog, then: Callable[[Path], object]) -> QFileDialog:
    from app.ui.file_listing import translate_listing  # not at launch

    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda path: then(Path(path)))
    dialog.open()
    translate_listing(dialog)
    return dialog
