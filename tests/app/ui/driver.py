"""Working the real window as a user does, for the tests and the benchmarks."""

import io
import time

import msgspec
import pypdf
from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit

from app.records.entities import Consent, Identity
from app.station.instrument import Choices
from app.ui.background import is_at_work
from app.ui.dialogs import Dialog
from app.ui.theme import apply_theme
from app.ui.visit.amendment import ReasonDialog
from app.ui.window import Window
from resources import FOLDER

TONGUE, FACE = FOLDER / "practice" / "tongue.jpg", FOLDER / "practice" / "face.jpg"
DIRECT = Qt.FindChildOption.FindDirectChildrenOnly
PASSWORD = "long enough"
SCREEN = (1366, 690)  # what a task bar and a title bar leave of 1366x768


def until(holds, seconds=60):
    """Runs the event loop, which lets the workers have Python meanwhile."""
    deadline = time.monotonic() + seconds
    while not (answer := holds()):
        assert time.monotonic() < deadline, "waited in vain"
        pause(5)
    return answer


def pause(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def click(button):
    assert button.isVisible() and button.isEnabled()
    QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=QPoint(10, button.height() // 2))


def double_click(button):
    """At its place in the window, so that the second click meets whatever is there by then."""
    window, left = button.window(), Qt.MouseButton.LeftButton
    pause(QApplication.doubleClickInterval() + 100)
    QTest.mouseDClick(window.windowHandle(), left, pos=button.mapTo(window, button.rect().center()), delay=20)


def fill(line, words):
    line.setFocus()
    line.selectAll()
    if words.isascii():
        QTest.keyClicks(line, words)
    else:  # as an input method does it
        line.insert(words)


def drop(widget, *paths):
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(path) for path in paths])
    how = Qt.DropAction.CopyAction, files, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(widget, QDragEnterEvent(QPoint(5, 5), *how))
    QApplication.sendEvent(widget, QDropEvent(QPointF(5, 5), *how))


def pdf_text(pdf):
    return " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(pdf)).pages).split())


def give_camera_folder(data):
    """A watched folder of its own, so that the station never takes hold of a real camera."""
    (watched := data.with_name("camera")).mkdir(exist_ok=True)
    data.mkdir(exist_ok=True)
    (data / "camera.json").write_bytes(msgspec.json.encode(Choices(source="folder", folder=str(watched))))


class Driver:
    def __init__(self, window):
        self.window = window

    @classmethod
    def start(cls, data, say):
        if data:
            give_camera_folder(data)
        apply_theme(QApplication.instance(), say)
        window = Window(data, say)
        window.resize(*SCREEN)
        window.show()
        window.load()
        return cls(window)

    def __getattr__(self, name):
        """The workspace's parts and the visit's steps, such as `today`, `current` and `review`."""
        workspace = self.window.workspace
        steps = workspace.visit.steps if "visit" in workspace.pages else {}
        return steps.get(name) or getattr(workspace, name)

    def close(self):
        """Past any reminder of unsigned visits."""
        self.window.close()
        until(lambda: not self.window.isVisible() or self.window.findChild(Dialog, options=DIRECT))
        if self.window.isVisible():
            click(self.window.findChild(Dialog, options=DIRECT).action)
        until(lambda: not self.window.isVisible())
        self.window.deleteLater()
        pause(1)

    def create_records(self, backups, name="Dr Li", clinic="Renhe"):
        """On a new station, as far as the guide that follows."""
        page, first = self.window.login_page, self.window.login_page.sheet
        backups.mkdir(exist_ok=True)
        typed = {first.clinic: clinic, first.name: name, first.backups.line: str(backups)}
        for line, words in (typed | {first.password.first: PASSWORD, first.password.again: PASSWORD}).items():
            fill(line, words)
        click(first.action)
        until(lambda: page.sheet is not first and page.sheet.isVisible())
        page.sheet.kept.setChecked(True)
        click(page.sheet.action)
        self.ready()

    def log_in(self, name, password=PASSWORD):
        sheet = self.window.login_page.sheet
        until(lambda: not self.window.login_page.background.busy)
        sheet.name.setEditText(name)
        fill(sheet.secret, password)
        click(sheet.action)
        self.ready()

    def ready(self):
        until(lambda: self.window.workspace and self.window.currentWidget() is self.window.workspace)
        until(lambda: self.built)
        self.settle()

    def switch_language(self):
        """By the button in sight."""
        window, before = self.window, self.window.windowTitle()
        inside = window.currentWidget() is window.workspace
        click(self.rail.language if inside else window.login_page.language)
        until(lambda: window.windowTitle() != before and not is_at_work(window))
        pause(1)

    def settle(self):
        """Until what was typed is stored and its results are in."""
        self.current.save()
        pause(1)  # for what the records have announced
        until(lambda: not (self.current.background.busy or self.current.reader.busy))

    def press(self, keys):
        """To whatever has the focus."""
        if not QApplication.activeModalWidget():
            self.window.activateWindow()
            until(self.window.isActiveWindow)
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))

    def dialog(self, kind=QDialog):
        return until(lambda: next((d for d in self.window.findChildren(kind) if d.isVisible()), None))

    def choose_path(self, path):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.settle()

    def go_to(self, step):
        self.visit.go_to(step)
        self.settle()

    def open_new(self, name, *photos, consent=True):
        records = self.window.records
        patient = records.patients.register(Identity(name), Consent(photos=consent))
        visit_id = records.visits.open(patient.id).id
        self.open(visit_id)
        if photos:
            drop(self.visit, *photos)
            self.settle()
        return visit_id

    def open(self, visit_id):
        self.today.visit_opened.emit(visit_id)
        self.settle()

    def stored(self, visit_id):
        return self.window.records.visits.get(visit_id, audited=False)

    def sign(self, reason="Corrected"):
        self.go_to("review")
        click(self.review.sign)
        self.give_reason(reason)
        self.settle()
        return until(lambda: self.report.document)

    def give_reason(self, reason="Corrected"):
        """If the window asks why the report is amended."""
        for asking in filter(QDialog.isVisible, self.window.findChildren(ReasonDialog)):
            fill(asking.reason.lineEdit(), reason)
            click(asking.action)
