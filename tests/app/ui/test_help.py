import shutil
import sys

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from app import __version__
from app.help import manual
from app.ui.background import is_at_work
from app.ui.help.topics import FIRST_PAGE, topic_in_sight
from app.ui.help.window import HelpWindow
from app.ui.language.switch import translate_qt
from app.ui.visit.page import STEPS
from resources import FOLDER
from resources.language import Language
from tests.app.ui.driver import Driver, click, fill, until


def shown(window):
    until(lambda: window.isVisible() and not is_at_work(window))
    return f"{window.place.file.name}#{window.place.anchor}"


def top_line(reader):
    return reader.cursorForPosition(QPoint(40, 24)).block().text()


def click_words(reader, words):
    assert reader.find(words)
    cursor = reader.textCursor()
    cursor.setPosition(cursor.selectionStart() + 1)
    reader.setTextCursor(cursor)
    QTest.mouseClick(reader.viewport(), Qt.MouseButton.LeftButton, pos=reader.cursorRect().center())


def test_help_follows_the_page_the_step_the_dialog_and_the_language(qapp, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    seat = Driver.start(None, Language("en"))
    seat.ready()
    for show, key in [(seat.go_to, it) for it in STEPS] + [
        (seat.show_page, it) for it in ("patients", "settings")
    ]:
        show(key)
        assert topic_in_sight(seat.window, False) != FIRST_PAGE, key
    seat.show_page("visit")
    seat.press("F1")
    assert seat.visit.step == "details" and seat.window.help is None
    seat.go_to("photos")
    seat.press("Shift+F1")
    window = until(lambda: seat.window.help)
    assert shown(window) == "nurse.md#taking-the-photos" and top_line(window.reader) == "Taking the photos"
    seat.switch_language()
    assert shown(window) == "nurse.zh.md#拍摄照片" and top_line(window.reader) == "拍摄照片"

    window.close()
    seat.show_page("today")
    click(seat.rail.help)
    assert shown(window).startswith("physician.")
    window.close()
    seat.show_page("calibration")
    click(seat.pages["calibration"].settings)
    QTest.keyClick(dialog := seat.dialog(), Qt.Key.Key_F1)
    assert shown(dialog.findChild(HelpWindow)).startswith("camera.")
    dialog.reject()
    seat.close()
    translate_qt(qapp, Language("en"))


def test_help_opens_before_there_is_an_account(qapp, tmp_path):
    seat = Driver.start(tmp_path / "data", Language("en"))
    seat.press("F1")
    assert shown(seat.window.help) == "administrator.md#first-start"
    seat.window.login_page._restore()
    until(seat.window.login_page.sheet.isVisible)
    click(seat.window.login_page.help)
    assert shown(seat.window.help) == "administrator.md#restoring"
    seat.close()


@pytest.fixture
def window(qtbot):
    qtbot.addWidget(parent := QWidget())
    yield HelpWindow(parent, Language("zh"))


def test_links_pictures_and_the_way_back(window, tmp_path, monkeypatch):
    monkeypatch.setattr(manual, "DOCS", tmp_path)
    picture = shutil.copyfile(FOLDER / "practice/tongue.jpg", tmp_path / "舌 1.jpg")
    filler = "Words.\n\n" * 200
    (tmp_path / "one.md").write_text("# One\n", "utf-8")
    (tmp_path / "one.zh.md").write_text(f"# 一\n{filler}见[另一页](two.md#far-down)。\n\n{filler}", "utf-8")
    (tmp_path / "two.md").write_text(
        f"# Two\n![](<{picture.name}>)\n\n{filler}## Far down\n{filler}", "utf-8"
    )
    window.open_topic("one.md")
    assert shown(window) == "one.zh.md#" and not window.notice.text()
    click_words(window.reader, "另一页")
    scrolled = window.reader.verticalScrollBar().value()
    assert shown(window) == "two.md#far-down" and top_line(window.reader) == "Far down"
    assert "暂无中文版" in window.notice.text()
    document = window.reader.document()
    assert document.documentLayout().blockBoundingRect(document.findBlockByNumber(1)).height() > 200
    click(window.back)
    assert shown(window) == "one.zh.md#" and window.reader.verticalScrollBar().value() == scrolled > 0
    assert not window.back.isEnabled()

    (tmp_path / "two.md").unlink()
    window.open_topic("two.md")
    assert "two.md" in until(window.notice.text)


def test_a_page_of_tables_fits_and_a_subsection_marks_its_section(window):
    window.open_topic("camera.md#watched-folder")
    shown(window)
    section = next(it for it in manual.headings(window.place.file) if it.level == 2)
    assert window.contents.currentItem().text(0) == section.words
    for width in range(1000, 1012):
        window.resize(width, 600)
        window.reader.document().size()
        assert window.reader.horizontalScrollBar().maximum() == 0, width


def test_the_version_and_the_notices(window, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "python"))
    window.open_topic("nurse.md")
    shown(window)
    assert __version__ in window.version.text()
    click(window.licences)
    assert "pip" in until(window.notices.toPlainText)
    (tmp_path / "THIRD-PARTY-NOTICES.txt").write_text("Qt <LGPL>\nSQLCipher\nQt again", "utf-8")
    click(window.licences)
    until(lambda: window.notices.toPlainText().startswith("Qt <LGPL>"))
    fill(window.finder, "qt")
    lines = []
    for _ in range(3):
        QTest.keyClick(window.finder, Qt.Key.Key_Return)
        lines.append(window.notices.textCursor().blockNumber())
    assert lines == [0, 2, 0]
    click(window.back)
    until(window.reader.isVisible)
