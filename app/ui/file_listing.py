"""The list in Qt's own file dialog, in the window's language."""

import math

from PySide6.QtCore import QLocale, QModelIndex, QPersistentModelIndex, QSize
from PySide6.QtWidgets import (
    QFileDialog,
    QFileSystemModel,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeView,
)

from resources.language import Language

_SIZE, _KIND, _CHANGED = 1, 2, 3  # the columns after a file's name


def translate_listing(dialog: QFileDialog) -> None:
    """Once it is open. A desktop's own dialog has no such list."""
    if listing := dialog.findChild(QTreeView, "treeView"):
        details = _FileDetails(listing)
        for column, width in ((0, 330), (_SIZE, 90), (_KIND, 100), (_CHANGED, 140)):
            listing.setColumnWidth(column, width)
            if column:
                listing.setItemDelegateForColumn(column, details)
        dialog.resize(dialog.size().expandedTo(QSize(900, 560)))


class _FileDetails(QStyledItemDelegate):
    """Qt has no Chinese for the kinds of file, and words sizes and dates in the desktop's language."""

    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        locale, file = QLocale(), index.data(QFileSystemModel.Roles.FileInfoRole)
        say = Language("zh" if locale.language() == QLocale.Language.Chinese else "en")
        if index.column() == _CHANGED:
            words = file.lastModified().toString("yyyy-MM-dd HH:mm")
        elif index.column() == _KIND:
            words = say("Folder") if file.isDir() else say("{kind} file", kind=file.suffix().upper()).strip()
        else:
            words = "" if file.isDir() else f"{math.ceil(file.size() / 1024):,} KB"
        option.text = words  # type: ignore[attr-defined]
