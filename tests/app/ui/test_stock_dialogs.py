"""Qt's own dialogs and menus hold no English in a Chinese window."""

import os
import re
import sys
from datetime import datetime

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QGroupBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QStyleOptionViewItem,
    QTextBrowser,
    QTreeView,
    QWidget,
)

from app.ui.dialogs import choose_destination, choose_file, choose_folder
from app.ui.language.switch import translate_qt
from app.ui.paper import a4_printer, print_dialog
from app.ui.theme import apply_language
from resources.language import Language


@pytest.fixture
def window(qapp, qtbot):
    qtbot.addWidget(window := QWidget())
    for speak in (translate_qt, apply_language):
        speak(qapp, Language("zh"))
    yield window
    for speak in (translate_qt, apply_language):
        speak(qapp, Language("en"))


def english_in(parent):
    widgets = parent.findChildren(QWidget)
    words = [it.text() for it in widgets if isinstance(it, QLabel | QAbstractButton)]
    words += [it.title() for it in widgets if isinstance(it, QGroupBox)] + [it.toolTip() for it in widgets]
    words += [it.text().partition("\t")[0] for it in parent.findChildren(QAction)]
    assert any(re.search("[一-鿿]", it) for it in words)
    return [it for it in words if re.search("[a-z]{3}", it)]


def test_the_file_and_print_dialogs_and_the_menus(window):
    printer = a4_printer()
    for dialog in (
        choose_file(window, "打开", "*.csv", print),
        choose_folder(window, "选择", print),
        choose_destination(window, "保存", "报告.pdf", "PDF (*.pdf)", print),
    ):
        assert english_in(dialog) == []
        dialog.close()
    if sys.platform == "linux":  # elsewhere it is the system's own
        assert english_in(print_dialog(printer, window)) == []
    for kind in (QLineEdit, QPlainTextEdit, QTextBrowser):
        assert english_in(kind(window).createStandardContextMenu()) == []


def test_the_list_of_files(window, qtbot, tmp_path):
    (tmp_path / "备份").mkdir()
    (tmp_path / "报告.pdf").write_bytes(bytes(1500))
    for path in tmp_path.iterdir():
        os.utime(path, (noon := datetime(2026, 3, 4, 12).timestamp(), noon))
    dialog = choose_file(window, "打开", "*.pdf", print)
    dialog.setDirectory(str(tmp_path))
    listing = dialog.findChild(QTreeView)
    model = listing.model()
    qtbot.waitUntil(lambda: model.rowCount(listing.rootIndex()) == 2, timeout=60_000)

    def painted(row, column):
        index, option = model.index(row, column, listing.rootIndex()), QStyleOptionViewItem()
        listing.itemDelegateForIndex(index).initStyleOption(option, index)
        return option.text

    assert [model.headerData(it, Qt.Orientation.Horizontal) for it in (0, 2)] == ["名称", "类型"]
    assert {tuple(painted(row, column) for column in (1, 2, 3)) for row in (0, 1)} == {
        ("", "文件夹", "2026-03-04 12:00"),
        ("2 KB", "PDF 文件", "2026-03-04 12:00"),
    }
    dialog.close()
