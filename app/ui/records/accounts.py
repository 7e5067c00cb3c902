"""Accounts: one's own password and PIN, and for an administrator everyone's."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.records.access.rights import ROLE_NAMES, Account, Role
from app.records.entities import Settings
from app.station.station import CurrentLogin
from app.ui.dialogs import Dialog, confirm
from app.ui.page import RecordsPage
from app.ui.records.forms import NewPassword, form, line, secret_line, tick_box
from app.ui.records.listing import Listing
from app.ui.records.recovery_code import RecoveryCode
from app.ui.widgets import button, card, column, label, panel, row
from resources.language import Language


class OwnAccount(RecordsPage):
    def __init__(self, login: CurrentLogin, say: Language) -> None:
        super().__init__(login, say)
        self._who = label(role="heading")
        about = say("Once you have given your password on a day, a PIN is enough to unlock and to sign.")
        self.password = button(say("Change the password…"), self._change_password)
        self.pin = button(say("Set the PIN…"), self._set_pin)
        sheet = card(
            self._who, label(about, "muted", wrap=True), row(self.password, self.pin, None), self.banner
        )
        self.setLayout(column(sheet, None))
        self.setEnabled(not login.records.practice)

    def showEvent(self, event: QShowEvent) -> None:
        self.banner.clear()
        account = self.records.session.account
        self._who.setText(f"{account.name} · {_roles(self._say, account)}")

    def _change_password(self) -> None:
        new = NewPassword(self._say)
        self._ask(self._say("Change the password…"), new.fields, lambda: {"new_password": new.value()})

    def _set_pin(self) -> None:
        pin = secret_line(self._say("4 to 7 digits"))
        self._ask(self._say("Set the PIN…"), ((self._say("PIN"), pin),), lambda: {"new_pin": pin.text()})

    def _ask(
        self, title: str, fields: tuple[tuple[str, QWidget], ...], new: Callable[[], dict[str, str]]
    ) -> None:
        say, current = self._say, secret_line()
        Dialog(
            self,
            say,
            title.rstrip("…"),
            form((say("Current password"), current), *fields),
            action=say("Save"),
            gather=lambda: partial(self.records.accounts.change_own, current.text(), **new()),
            then=lambda _: self.banner.tell(say("Saved."), "good"),
        ).open()


class RoleBoxes(QWidget):
    def __init__(self, say: Language, given: frozenset[Role]) -> None:
        super().__init__()
        self.boxes = {role: tick_box(say(name), role in given) for role, name in ROLE_NAMES.items()}
        self.setLayout(row(*self.boxes.values(), None, gap=16))

    def value(self) -> list[Role]:
        return [role for role, box in self.boxes.items() if box.isChecked()]


class AllAccounts(RecordsPage):
    def __init__(self, login: CurrentLogin, say: Language) -> None:
        super().__init__(login, say)
        self.listing = Listing(say("Accounts"), {say("Name"): 280, say("Roles"): 360, say("State"): 100})
        self.add = button(say("New account…"), self._add, "primary")
        self._chosen = panel(
            row(
                button(say("Roles…"), self._set_roles),
                button(say("Set a new password…"), self._reset),
                button(say("Disable"), self._disable, "danger"),
            )
        )
        renew = button(say("New recovery code…"), self._ask_to_renew)
        self.listing.pointed.connect(lambda account: self._chosen.setEnabled(account is not None))
        self.setLayout(column(self.banner, (self.listing, 1), row(self.add, self._chosen, None, renew)))
        self.setEnabled(not login.records.practice)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self, answer: object = None) -> None:
        say = self._say

        def cells(account: Account) -> list[str]:
            return [account.name, _roles(say, account), say("Enabled" if account.active else "Disabled")]

        self.banner.clear()
        self.background.run(self.records.accounts.all, lambda accounts: self.listing.fill(accounts, cells))

    def _ask(
        self, title: str, gather: Callable[[], Callable[[], object]], *fields: tuple[str, QWidget]
    ) -> None:
        say = self._say
        Dialog(self, say, title, form(*fields), action=say("Save"), gather=gather, then=self._refresh).open()

    def _add(self) -> None:
        say = self._say
        name, password = line(hint=say("As it should stand under a report")), NewPassword(say)
        roles = RoleBoxes(say, frozenset({Role.NURSE}))
        pin = secret_line(say("Optional: 4 to 7 digits, to unlock and sign quickly"))
        self._ask(
            say("New account…").rstrip("…"),
            lambda: partial(
                self.records.accounts.add, name.text(), password.value(), roles.value(), pin.text()
            ),
            (say("Name"), name),
            (say("Roles"), roles),
            *password.fields,
            (say("PIN"), pin),
        )

    def _set_roles(self) -> None:
        account = self.listing.current()
        roles = RoleBoxes(self._say, account.roles)
        set_roles = partial(self.records.accounts.set_roles, account.name)
        self._ask(account.name, lambda: partial(set_roles, roles.value()), (self._say("Roles"), roles))

    def _reset(self) -> None:
        name, password = self.listing.current().name, NewPassword(self._say)
        reset = partial(self.records.accounts.reset_password, name)
        self._ask(name, lambda: partial(reset, password.value()), *password.fields)

    def _disable(self) -> None:
        say, name = self._say, self.listing.current().name
        words = say("They can no longer log in. Setting a new password enables the account again.")
        disable = partial(self.background.run, partial(self.records.accounts.disable, name), self._refresh)
        confirm(self, say, name, words, say("Disable"), disable, "danger")

    def _ask_to_renew(self) -> None:
        say, records = self._say, self.records
        words = say("The old code will open only the backups made before now.")
        renew = partial(
            self.background.run,
            lambda: (records.accounts.renew_recovery_code(), records.settings()),
            self._show_code,
        )
        confirm(self, say, say("Recovery code"), words, say("Make a new code"), renew)

    def _show_code(self, made: tuple[str, Settings]) -> None:
        say = self._say
        code = RecoveryCode(made[0], made[1].clinic_name, say)
        dialog = Dialog(
            self, say, say("Recovery code"), code, action=say("I have printed it or written it down")
        )
        dialog.setMinimumWidth(620)
        dialog.open()


def _roles(say: Language, account: Account) -> str:
    return say("{words}", words=[name for role, name in ROLE_NAMES.items() if role in account.roles])
