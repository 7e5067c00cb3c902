"""The one window. It shows the login at once, and loads the rest while the password is typed."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QStackedWidget

from app.records.access.rights import Right
from app.records.storage.changes import SETTINGS_OR_ACCOUNTS
from app.rooms.folder import is_serving
from app.rooms.host import Host
from app.station.window_language import remember_language
from app.ui.background import Background
from app.ui.cover import PATIENCE_S, Cover
from app.ui.dialogs import confirm
from app.ui.idle import IdleWatch
from app.ui.language.switch import LanguageSwitch, other_language, translate_qt
from app.ui.loading import LOADING, load_other_pages, load_today
from app.ui.login.page import LoginPage
from app.ui.rooms.link_notice import not_yet_filed
from app.ui.theme import apply_language
from app.ui.widgets import label
from resources.language import Language, Text, text

if TYPE_CHECKING:
    from app.clinic.clinic import Clinic
    from app.records.records import Records
    from app.rooms.link import Link
    from app.station.station import Station
    from app.ui.help.window import HelpWindow
    from app.ui.workspace import Workspace


class Window(QStackedWidget):
    warmed = Signal()
    language_switched = Signal(object)  # the new Language

    def __init__(self, data: Path | None, say: Language) -> None:
        """With no `data` folder, it is practice."""
        super().__init__()
        self._say = say
        self.records: Records | None = None
        self.workspace: Workspace | None = None
        self.login_page = LoginPage(data, say) if data else None
        self._data, self.host = data, Host(data) if data else None
        self._name_window()
        self.background = Background(self, lambda message: self.waiting.setText(self._say(message)))
        self.background.awaited = False
        self.language = LanguageSwitch(self, self._switch_language, self._tell)
        self.idle = IdleWatch(self)
        self.idle.idle.connect(self.lock)
        self.waiting = label(say("Opening…"), "muted", wrap=True, centred=True)
        self.addWidget(self.waiting)
        self._may_close = False
        self.covered_by: Cover | None = None
        self.help: HelpWindow | None = None
        self._station: Station | None = None
        if self.login_page:
            self.addWidget(self.login_page)
            self.setCurrentWidget(self.login_page)
            self.login_page.entered.connect(self._enter)
            self.login_page.notice.changed.connect(self._follow_link)
            self.login_page.pairing_again.connect(self._close_workspace)
            self.login_page.language_wanted.connect(self.language.request)
            self.login_page.help_wanted.connect(self.show_help)

    @property
    def _link(self) -> Link | None:
        """In a paired room."""
        return self.login_page.link if self.login_page else None

    def load(self) -> None:
        """Call it once the window has been painted."""
        if self.login_page:
            self.login_page.connect_if_paired()
        if self.host and self._data and is_serving(self._data):
            self.background.run(self.host.start)
        load_today(self.background, self._load_while_typing)
        if not self.login_page:
            self.background.run(self._open_practice, lambda made: self._open(*made), key="open")

    def _load_while_typing(self) -> None:
        """Once a password has been entered, Today's list comes first."""
        if self.login_page and not (self.records or self.login_page.background.busy):
            load_other_pages(self.background)

    def cover(self, cover: Cover) -> None:
        """Until one of the staff logs in on it, or the station locks."""
        self.covered_by, self.idle.least_s = cover, PATIENCE_S
        cover.left.connect(self._take_back)
        cover.lock_wanted.connect(self.lock)
        self.setCurrentIndex(self.addWidget(cover))

    def _take_back(self, records: Records) -> None:
        self.lock()
        self._enter(records)

    def lock(self, for_right: Right | None = None) -> None:
        """Nothing of a patient stays in sight. The open visit is saved, and waits for the next login."""
        if self.covered_by and self.workspace:
            self.setCurrentWidget(self.workspace)
            self.covered_by.lift()
            self.covered_by, self.idle.least_s = None, 0
        if self.login_page and self.records and self.workspace and self.currentWidget() is self.workspace:
            if popup := QApplication.activePopupWidget():
                popup.close()
            for dialog in self.findChildren(QDialog):
                dialog.reject()
            self.workspace.current.log_out()
            self.records = self.records.locked()
            self.workspace.login.switch(self.records)
            self.login_page.lock(self.records, for_right)
            self.setCurrentWidget(self.login_page)

    def show_help(self) -> None:
        from app.ui.help.window import show_help  # not at launch

        physician = self.records is not None and self.records.session.account.may(Right.REVIEW)
        self.help = show_help(self, self._say, physician)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """No shortcut, so that in a visit F1 stays the key of the first step. Shift+F1 works there too."""
        if event.key() == Qt.Key.Key_F1 and not self.covered_by:
            self.show_help()
        else:
            super().keyPressEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        workspace = self.workspace
        if self.covered_by and not self._may_close:
            event.ignore()
            return
        if (
            workspace
            and not self._may_close
            and (self.login_page or workspace.training or workspace.current.unsaved)
        ):
            current = workspace.current
            current.save()
            own = self.login_page and not current.records.session.remote  # a desk's closing strands no visit
            count = current.records.visits.count_unfinished if own else lambda: 0
            current.background.run(count, self._ask_to_close, lambda _: self._ask_to_close(0), key="close")
            event.ignore()
            return
        self.hide()
        if self.help:
            self.help.close()
        self.language.cancel()
        self.background.drop("open")
        self.background.drop(LOADING)
        self.background.finish()
        if self.host:  # first, so that the closing backup holds all that the other rooms were told is saved
            self.host.close()
        records = self.records
        self._close_workspace(delete=False)
        if self.login_page:
            self.login_page.shut_down()
        if records:
            records.close()

    def _close_workspace(self, delete: bool = True) -> None:
        if self.workspace:
            self.workspace.shut_down()
            if delete:
                self.removeWidget(self.workspace)
                self.workspace.deleteLater()
        if self._station:
            self._station.instrument.link.close()
        self.workspace = self.records = self._station = None

    def _follow_link(self) -> None:
        """A login that the server has ended, and a revoked room, leave nothing of a patient in sight."""
        if (link := self._link) and self.records:
            self._name_window()
            if link.is_revoked or not link.stands(link.latest_login(self.records.session.account.name)):
                self.lock()

    def _name_window(self) -> None:
        name = self._say("Wangzhen") if self._data else self._say("Wangzhen: practice")
        self.setWindowTitle(f"{name} · {self._link.room}" if self._link and self.records else name)

    def _switch_language(self) -> None:
        self._say = say = other_language(self._say)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        if self.workspace:  # first, or every widget that is about to go would be laid out in the new font
            self.workspace.take_down()
        translate_qt(application, say)
        apply_language(application, say)
        self._name_window()
        self.waiting.setText(say("Opening…"))
        if self.login_page:
            self.login_page.speak(say)
        if self.workspace:
            self.workspace.speak(say)
        if self.help:
            self.help.speak(say)
        self.language_switched.emit(say)
        self.background.run(partial(remember_language, say.code), failed=self._tell_it_is_forgotten)

    def _tell_it_is_forgotten(self, cause: Text) -> None:
        self._tell(text("The language is switched, but only until the station closes. {cause}", cause=cause))

    def _tell(self, message: Text) -> None:
        if self.workspace and self.currentWidget() is self.workspace:
            self.workspace.complain(message, "warning", passing=True)
        elif self.login_page:
            self.login_page.sheet.banner.tell(self._say(message), "warning")

    def _ask_to_close(self, unsigned: int) -> None:
        """Once all that could be saved is saved."""
        say, workspace, reasons = self._say, self.workspace, []
        if workspace is None:
            return
        if lost := workspace.current.unsaved:
            reasons.append(say("The last changes to a visit could not be saved, and will be lost."))
        if workspace.training:
            reasons.append(
                say("A model is being trained or validated. That stops, and can be started again later.")
            )
        if unsigned:
            reasons.append(say("Visits not yet signed: {count}. They stay on today's list.", count=unsigned))
        if (link := self._link) and link.shots.photos:
            reasons.append(say(not_yet_filed(link.shots.photos)))
        if self.host and self.host.serving and self.records and (rooms := self.records.store.presence.rooms):
            words = say(
                "These rooms stop working until Wangzhen is open here again: {rooms}.", rooms=", ".join(rooms)
            )
            reasons.insert(0, words)
        if not reasons:
            self.close_anyway()
            return
        action = say("Stop and close") if workspace.training else say("Close anyway")
        title, words = say("Close the station?"), "\n".join(reasons)
        confirm(self, say, title, words, action, self.close_anyway, "danger" if lost else "primary")

    def close_anyway(self) -> None:
        """Without a question. What was typed is still saved if it can be."""
        self._may_close = True
        self.close()

    def _open_practice(self) -> tuple[Station, Clinic, str]:
        from app.practice import practice_clinic

        self.records, visit_id = practice_clinic(self._say)
        return *self._assemble(self.records), visit_id

    def _assemble(self, records: Records) -> tuple[Station, Clinic]:
        from app.clinic.clinic import Clinic
        from app.station.station import Station

        link = self._link
        self._station = Station(records, link.pairing.camera if link else True)
        clinic = Clinic(records.folder, records.practice)
        if self.host and not link:
            self.host.unlock(records.store, clinic.screener)
        return self._station, clinic

    def _enter(self, records: Records) -> None:
        self.records = records
        if self.workspace:
            self.workspace.login.switch(records)
            self._admit(self.workspace)
        else:
            self.setCurrentWidget(self.waiting)
            self.background.run(partial(self._assemble, records), lambda made: self._open(*made), key="open")

    def _open(self, station: Station, clinic: Clinic, visit_id: str | None = None) -> None:
        from app.ui.workspace import Workspace

        link = self._link
        self.workspace = workspace = Workspace(station, clinic, self._say, None if link else self.host, link)
        self._follow_link()
        workspace.lock_wanted.connect(self.lock)
        workspace.physician_wanted.connect(lambda: self.lock(Right.REVIEW))
        workspace.language_wanted.connect(self.language.request)
        workspace.help_wanted.connect(self.show_help)
        station.login.records.observers.append(
            self.background.on_change(SETTINGS_OR_ACCOUNTS, self._read_idle_limit)
        )
        self.addWidget(workspace)
        workspace.loaded.connect(partial(self._warm, workspace))
        self._admit(workspace)
        if visit_id:
            workspace.open_visit(visit_id)

    def _warm(self, workspace: Workspace) -> None:
        self.background.run(partial(workspace.clinic.warm, self._say), failed=workspace.current.failed.emit)
        self.background.run(lambda: None, lambda _: self.warmed.emit())

    def _admit(self, workspace: Workspace) -> None:
        self.setCurrentWidget(workspace)
        workspace.resume()
        if self.login_page and self.login_page.camera_is_new:
            self.login_page.camera_is_new = False
            workspace.set_up(first_start=True)
        self.idle.touch()
        self.idle.watch(self.windowHandle())
        self._read_idle_limit()

    def _read_idle_limit(self) -> None:
        if self.login_page and self.records:
            self.background.run(
                self.records.settings,
                lambda s: setattr(self.idle, "limit_s", s.idle_minutes * 60),
                lambda _: None,
            )
