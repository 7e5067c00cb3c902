"""The manual in a window of its own, so that it can be read beside the work."""

import sysconfig
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMargins, QModelIndex, QSize, Qt, QUrl
from PySide6.QtGui import QImage, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QStackedWidget, QTreeWidget, QTreeWidgetItem, QWidget

from app import __version__
from app.help.manual import Place, contents, follow, place_of, third_party_notices
from app.help.markup import Page, page_at
from app.ui import theme
from app.ui.background import Background
from app.ui.help.reader import Reader, read_picture
from app.ui.help.topics import topic_in_sight
from app.ui.widgets import Banner, button, column, fixed_width, label, panel, restyle, row, tooltip
from resources.language import Language

_PLACE = Qt.ItemDataRole.UserRole


def show_help(over: QWidget, say: Language, physician: bool = False) -> "HelpWindow":
    """A dialog gets a Help window of its own, since it blocks every window but its own children."""
    station = over
    while parent := station.parentWidget():
        station = parent
    window = over.findChild(HelpWindow, options=Qt.FindChildOption.FindDirectChildrenOnly) or HelpWindow(
        over, say
    )
    window.open_topic(topic_in_sight(station, physician))
    return window


class HelpWindow(QWidget):
    def __init__(self, parent: QWidget, say: Language) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self._say = say
        self.place: Place | None = None
        self._earlier: list[tuple[Place, int]] = []  # each with how far it was scrolled
        self.notice = Banner()
        self._background = Background(self, lambda message: self.notice.tell(self._say(message)))
        self.contents = QTreeWidget()
        self.contents.setHeaderHidden(True)
        self.contents.setIndentation(12)
        self.contents.setRootIsDecorated(False)
        self.contents.setItemsExpandable(False)
        self.contents.setProperty("role", "dense")
        self.reader, self.notices = Reader(), QPlainTextEdit(readOnly=True)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.reader)
        self._stack.addWidget(self.notices)
        self.back, self.finder = button("", self._go_back), QLineEdit(maxLength=200)
        self.version, self.licences = label(role="small"), button("", self._show_notices, "inline")
        self.dismiss = button("", self.close)
        side = column((self.contents, 1), row(self.version, None, self.licences))
        tools = row(self.back, None, fixed_width(self.finder, 260), self.dismiss)
        page = column(tools, self.notice, (self._stack, 1))
        self.setLayout(row(fixed_width(panel(side), 260), (page, 1), gap=theme.GAP, margin=theme.GAP))
        self.resize(
            self.screen().availableSize().shrunkBy(QMargins(0, 30, 0, 30)).boundedTo(QSize(1100, 900))
        )
        self.reader.anchorClicked.connect(self._follow)
        self.contents.itemClicked.connect(self._choose)
        self.contents.itemActivated.connect(self._choose)
        self.finder.returnPressed.connect(self._find)
        self.finder.textEdited.connect(lambda: restyle(self.finder, wrong=False))
        QShortcut(QKeySequence.StandardKey.Find, self, self.finder.setFocus)
        QShortcut(QKeySequence.StandardKey.Back, self, self.back.click)
        QShortcut(Qt.Key.Key_Escape, self, self.close)
        self.speak(say)

    def open_topic(self, link: str) -> None:
        self._earlier.clear()
        self._load(partial(place_of(link).translated, self._say.code))
        self.showNormal() if self.isMinimized() else self.show()
        self.raise_()
        self.activateWindow()
        self.reader.setFocus()

    def speak(self, say: Language) -> None:
        self._say = say
        self.setWindowTitle(say("Wangzhen help"))
        self.back.setText(say("Back"))
        self.dismiss.setText(say("Close"))
        self.finder.setPlaceholderText(say("Find on this page"))
        self.version.setText(f"{say('Wangzhen')} {__version__}")
        self.licences.setText(say("Third-party notices"))
        self._background.run(partial(contents, say.code), lambda titles: self._list(*titles))
        if self.place:
            self._load(partial(self.place.translated, say.code))

    def _list(self, guides: dict[Path, str], others: dict[Path, str]) -> None:
        self.contents.clear()
        for name, titles in ((self._say("Guides"), guides), (self._say("Further reading"), others)):
            group = QTreeWidgetItem(self.contents, [name])
            group.setFlags(Qt.ItemFlag.ItemIsEnabled)
            bold = self.contents.font()
            bold.setBold(True)
            group.setFont(0, bold)
            for file, title in titles.items():
                _entry(group, title, Place(file))

    def _choose(self, entry: QTreeWidgetItem) -> None:
        if (place := entry.data(0, _PLACE)) is not None:
            self._go(lambda: place)

    def _follow(self, link: QUrl) -> None:
        if origin := self.place:
            target, language = link.toString(), self._say.code
            self._go(lambda: follow(target, origin, language) or origin)

    def _go(self, find: Callable[[], Place]) -> None:
        self._remember()
        self._load(find)

    def _remember(self) -> None:
        if self.place and self.reader.isVisible():
            self._earlier.append((self.place, self.reader.verticalScrollBar().value()))

    def _go_back(self) -> None:
        if self._earlier:
            place, scrolled = self._earlier.pop()
            self._load(lambda: place, scrolled)

    def _load(self, find: Callable[[], Place], scrolled: int | None = None) -> None:
        ratio = self.devicePixelRatioF()

        def read() -> tuple[Page, dict[str, QImage]]:
            page = page_at(find())
            return page, {name: read_picture(file, ratio) for name, file in page.pictures.items()}

        self.back.setEnabled(bool(self._earlier))
        self._background.run(read, lambda it: self._show(*it, scrolled), key="page")

    def _show(self, page: Page, pictures: dict[str, QImage], scrolled: int | None) -> None:
        place = self.place = page.place
        untranslated = self._say.code != place.language == "en" and not place.file_in("zh").is_file()
        self.notice.tell(self._say("This page exists only in English.") if untranslated else "", "info")
        self._stack.setCurrentWidget(self.reader)
        self.reader.show_page(page.html, pictures)
        if scrolled is not None:
            self.reader.scroll_to(scrolled)
        elif place.anchor:
            self.reader.scroll_to_heading(place.anchor)
        self._mark(page)

    def _mark(self, page: Page) -> None:
        """The page in sight is listed with its sections."""
        self.contents.setCurrentIndex(QModelIndex())
        groups = map(self.contents.topLevelItem, range(self.contents.topLevelItemCount()))
        for entry in [group.child(place) for group in groups if group for place in range(group.childCount())]:
            entry.takeChildren()
            if entry.data(0, _PLACE).file == page.place.file:
                section = marked = entry
                for heading in page.headings:
                    if heading.level == 2:
                        section = _entry(entry, heading.words, Place(page.place.file, heading.anchor))
                    if heading.anchor == page.place.anchor:
                        marked = section
                self.contents.setCurrentItem(marked)
        self.contents.expandAll()

    def _show_notices(self) -> None:
        def show(notices: str | None) -> None:
            otherwise = self._say(
                "This copy was installed with pip, which keeps each library's licence with that library, "
                "under {path}. The installer and the bundles carry all the notices in one file.",
                path=sysconfig.get_path("purelib"),
            )
            self._remember()
            self.back.setEnabled(bool(self._earlier))
            self.notice.clear()
            self.notices.setPlainText(notices or otherwise)
            self._stack.setCurrentWidget(self.notices)

        self._background.run(third_party_notices, show, key="page")

    def _find(self) -> None:
        view, words = self.reader if self.reader.isVisible() else self.notices, self.finder.text().strip()
        found = view.document().find(words, view.textCursor())
        found = view.document().find(words, 0) if found.isNull() else found  # again from the top
        if not found.isNull():
            view.setTextCursor(found)
        restyle(self.finder, wrong=bool(words) and found.isNull())


def _entry(parent: QTreeWidgetItem, words: str, place: Place) -> QTreeWidgetItem:
    made = QTreeWidgetItem(parent, [words])
    made.setData(0, _PLACE, place)
    made.setToolTip(0, tooltip(words))
    return made
