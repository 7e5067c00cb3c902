"""The way in: first start, login, the lock, a forgotten password, and restoring a backup."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.records.access.rights import Colleague, Right
from app.records.cancellation import Cancellation
from app.records.storage.location import has_records
from app.rooms.folder import Pairing, is_paired, read_pairing
from app.ui.background import Background
from app.ui.language.handover import Entries
from app.ui.language.switch import language_button
from app.ui.login.cards import FirstStart, KeepCode, Login, LoginCard, Recovery, Restoring
from app.ui.login.joining import Joining
from app.ui.rooms.emergencies import LockedEmergencies
from app.ui.rooms.link_notice import LinkNotice
from app.ui.widgets import Tone, button, column, empty, row
from resources.language import Language, Text, UserError, text

if TYPE_CHECKING:
    from app.records.backup.restore import Restored
    from app.records.records import Records
    from app.rooms.link import Link


class LoginPage(QWidget):
    entered = Signal(object)  # the Records, at every login
    pairing_again = Signal()  # the records that were open are of the old pairing
    language_wanted = Signal()
    help_wanted = Signal()

    def __init__(self, folder: Path, say: Language) -> None:
        super().__init__()
        self._folder, self._say = folder, say
        self._records: Records | None = None
        self._cancellation = Cancellation()
        self._focused: QWidget | None = None
        self.background = Background(self, self._refuse)
        self.link: Link | None = None  # in a paired room
        self.camera_is_new = False  # a station or a room with one has just been made here
        self.notice = LinkNotice(say)
        self.emergencies = LockedEmergencies(say, self.isVisible)
        self._holder = column()
        self._corner = row(margin=8)
        self.setLayout(column(self.emergencies, self.notice, self._corner, (self._holder, 1), gap=0))
        self.sheet: LoginCard
        self._again: Callable[[], object]  # shows the same card afresh
        self._fill_corner()
        self._begin()

    def connect_if_paired(self) -> None:
        """Before anyone logs in, so that the screen says how the link stands, and waiting shots are filed."""
        if is_paired(self._folder):
            self.background.run(self._open_link, self._follow_link)

    def lock(self, records: Records, for_right: Right | None) -> None:
        """It offers the name of a colleague who has `for_right`, or else of whoever was logged in."""
        self._records = records
        self._begin(for_right)

    def speak(self, say: Language) -> None:
        """The same card, with what was typed into it."""
        self._say, entries = say, Entries(self.sheet)
        self.notice.speak(say)
        self.emergencies.speak(say)
        self._fill_corner()
        if self.isVisible():  # or the next lock makes a new one
            self._again()
            entries.enter_all(self.sheet)

    def shut_down(self) -> None:
        self._cancellation.stop()
        self.background.finish()
        if self._records:  # they may not have been handed over yet
            self._records.close()
        if self.link:
            self.link.close()

    def showEvent(self, event: QShowEvent) -> None:
        self.sheet.setFocus()
        self.emergencies.clear()
        self.emergencies.count()

    def _fill_corner(self) -> None:
        empty(self._corner)
        self.language = language_button(self._say, self.language_wanted.emit)
        self.help = button(self._say("Help"), self.help_wanted.emit, "quiet")
        self._corner.addStretch(1)
        self._corner.addWidget(self.help)
        self._corner.addWidget(self.language)

    def _begin(self, for_right: Right | None = None) -> None:
        say, records, self._again = self._say, self._records, self._begin
        paired = is_paired(self._folder)
        if records is None and not (paired or has_records(self._folder)):
            first = FirstStart(self._folder, say)
            self._show(first, lambda made: self._keep_code(made[0], made[1], first.clinic.text()))
            first.link(say("Join another PC's records"), self._join)
        else:
            login = Login(self._log_in, records, say)
            self._show(login, self._enter)
            login.link(
                *((say("Pair again"), self._join) if paired else (say("Forgotten password"), self._recover))
            )
            if records:
                offer = partial(self._offer, login, right=for_right)
                self.background.run(records.accounts.colleagues, offer, lambda _: None)
        if records is None and not paired:
            self.sheet.link(say("Restore a backup"), self._restore)

    def _log_in(self, name: str, password: str) -> Records:
        from app.records.records import open_records

        if not is_paired(self._folder):
            return open_records(self._folder, name, password)
        from app.rooms.remote import log_in

        return log_in(self._open_link(), name, password)

    def _open_link(self) -> Link:
        from app.rooms.link import Link

        if self.link is None:
            self.link = Link(self._folder)
            self.link.follow()
        return self.link

    def _follow_link(self, link: Link) -> None:
        from app.rooms.remote import before_login

        self.notice.follow(link)
        self.emergencies.follow(before_login(link))

    def _join(self) -> None:
        before, self._again = None, self._join
        with suppress(UserError):
            before = read_pairing(self._folder)
        self._show(Joining(self._folder, before, self._say), partial(self._joined, before))
        self.sheet.link(self._say("Back"), self._begin)

    def _joined(self, before: Pairing | None, pairing: Pairing) -> None:
        self.camera_is_new = pairing.camera and (self.camera_is_new or not (before and before.camera))
        self.pairing_again.emit()
        if self.link:
            self.background.run(self.link.close)
        self._records = self.link = None
        self._begin_with(
            [text("Paired as {room}. Log in with your usual account.", room=pairing.room)], "good"
        )
        self.connect_if_paired()

    def _begin_with(self, lines: list[Text], tone: Tone) -> None:
        self._begin()
        self._again = partial(self._begin_with, lines, tone)
        self.sheet.banner.tell(" ".join(map(self._say, lines)), tone)

    def _offer(self, login: Login, colleagues: list[Colleague], right: Right | None) -> None:
        if login is self.sheet:
            login.offer([it.account.name for it in colleagues])
            if able := [it for it in colleagues if right and it.account.may(right)]:
                in_today = max(able, key=lambda it: it.pin_works)
                login.name.setCurrentText(in_today.account.name)

    def _keep_code(self, records: Records, code: str, clinic_name: str) -> None:
        self._records, self.camera_is_new = records, True
        self.emergencies.follow(records.locked())
        self._show_code(records, code, clinic_name)

    def _show_code(self, records: Records, code: str, clinic_name: str) -> None:
        self._again = partial(self._show_code, records, code, clinic_name)
        self._show(KeepCode(records, code, clinic_name, self._say), self._enter)

    def _recover(self) -> None:
        self._again = self._recover
        self._show(Recovery(self._folder, self._records, self._say), self._enter)
        self.sheet.link(self._say("Back"), self._begin)

    def _restore(self) -> None:
        self._again = self._restore
        self._show(Restoring(self._folder, self._say, self._cancellation.step), self._restored)
        self.sheet.link(self._say("Back"), self._begin)

    def _restored(self, restored: Restored) -> None:
        self._begin_with(restored.lines(), "good" if restored.carried and not restored.lost else "warning")

    def _enter(self, records: Records) -> None:
        if self._records is None and not self.link:
            self.emergencies.follow(records.locked())
        self._records = records
        self._forget_secrets()
        self.entered.emit(records)

    def _forget_secrets(self) -> None:
        self._again = self._forget_secrets
        self._show(Login(self._log_in, self._records, self._say), self._enter)

    def _show(self, sheet: LoginCard, then: Callable[[Any], object]) -> None:
        empty(self._holder)
        self.sheet = sheet
        self._holder.addWidget(sheet)
        sheet.action.clicked.connect(lambda: self._submit(then))
        sheet.setFocus()

    def _submit(self, then: Callable[[Any], object]) -> None:
        try:
            work = self.sheet.gather()
        except UserError as error:
            self.sheet.banner.tell(self._say(error.message))
            return
        self._focused = self.sheet.focusWidget()
        self.sheet.setEnabled(False)
        self.sheet.banner.tell(self._say("Working…"), "neutral")
        self.background.run(work, then)

    def _refuse(self, message: Text) -> None:
        self.sheet.setEnabled(True)
        words = self._say(message)
        self.sheet.banner.tell("" if words in self.notice.text() else words)
        (self._focused or self.sheet).setFocus()
