"""Who sits at the station: login, lock, PIN, and the check of rights before every operation."""

import hmac
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sql

from app.records.access.audit_actions import ACTIONS
from app.records.access.audit_chain import AuditChain, AuditRow
from app.records.access.rights import Account, Right, Role, looks_like_pin
from app.records.storage.keyring import folded, wrong_password
from app.records.storage.schema import AnyRow, accounts
from app.records.storage.sealed import subkey
from app.records.storage.spare_keyring import sound_keyring
from app.records.storage.store import Store, get_setting, put_setting
from resources.language import Text, UserError, text

PIN_TRIES = 5  # then the password is needed, so a guesser of four digits has one chance in 2,000
CLOCK_SLACK = timedelta(minutes=10)  # more than a time server ever corrects
_LATEST_TIME = "latest time"


@dataclass(frozen=True)
class Transaction:
    """One transaction, and who makes it. Its audit entries stand or fall with it."""

    sql: sql.Connection
    store: Store
    account: Account
    at: datetime

    def log(
        self, action: str, patient_id: str | None = None, visit_id: str | None = None, detail: str = ""
    ) -> None:
        self._log(action, [patient_id], visit_id, detail)

    def log_each(self, action: str, patient_ids: Sequence[str]) -> None:
        """So that each patient's own trail shows it."""
        self._log(action, [*patient_ids] or [None], None, "")

    def _log(self, action: str, patient_ids: list[str | None], visit_id: str | None, detail: str) -> None:
        assert action in ACTIONS
        at, name = self.at.isoformat(), self.account.name
        entries = [AuditRow(at, name, action, each, visit_id, detail) for each in patient_ids]
        AuditChain(self.sql, self.store.key).append(entries)

    def trust_clock(self) -> None:
        """Before anything whose date matters later: a visit, a consent, a signature."""
        if problem := _clock_problem(self.sql, self.at):
            raise UserError(problem)
        put_setting(self.sql, _LATEST_TIME, max(self.at, _latest_time(self.sql) or self.at))


class Session:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.account = Account("", frozenset())  # while locked, whoever sat here last
        self.locked = True

    def may(self, right: Right) -> bool:
        return not self.locked and self.account.may(right)

    def require(self, right: Right) -> Account:
        if self.locked:
            raise UserError(Right.CARE.value)
        if not self.account.may(right):
            raise UserError(right.value)
        return self.account

    @contextmanager
    def read(self, right: Right = Right.CARE) -> Iterator[sql.Connection]:
        self.require(right)
        with self.store.read() as connection:
            yield connection

    @contextmanager
    def transaction(self, right: Right = Right.CARE, *, finishing: bool = False) -> Iterator[Transaction]:
        """`finishing` is for saving work under way, which a lock must not lose."""
        account = self.account if finishing and self.account.may(right) else self.require(right)
        with self.transaction_as(account) as tx:
            yield tx

    @contextmanager
    def transaction_as(self, account: Account) -> Iterator[Transaction]:
        """For an account whose password or PIN has just been checked."""
        with self.store.write() as connection:
            yield Transaction(connection, self.store, account, self.store.now())

    def lock(self) -> None:
        self.locked = True

    def log_in(self, name: str, secret: str) -> Account:
        """Take the seat, from the lock or from a colleague. Unfinished visits stay as they are."""
        account = self.check_secret(name, secret)
        with self.transaction_as(account) as tx:
            tx.log("login")
        return self._sit(account)

    def check_secret(self, name: str, secret: str) -> Account:
        """A PIN or a password."""
        return self._check_pin(name, secret) if looks_like_pin(secret) else self.check_password(name, secret)

    def admit(self, name: str) -> Account:
        """Seat someone whose password has opened the keyring."""
        account = self._account(name)
        with self.transaction_as(account) as tx:
            _update(tx, pin_day=tx.at.date(), pin_misses=0)
            tx.log("login")
        return self._sit(account)

    def _account(self, name: str) -> Account:
        return as_account(self._row(name))

    def check_password(self, name: str, password: str) -> Account:
        account = self._account(name)
        try:
            sound_keyring(self.store).unlock(name, password)
        except UserError:
            with self.transaction_as(account) as tx:
                tx.log("login_refused")
            raise
        with self.transaction_as(account) as tx:
            _update(tx, pin_day=tx.at.date(), pin_misses=0)
        return account

    def _check_pin(self, name: str, pin: str) -> Account:
        """A PIN stands for the password only on a day when the password has been given."""
        with self.store.writing:
            row = self._row(name)
            if not self._pin_works(row):
                raise UserError(text("{name} must give the password this time.", name=row.name))
            right = hmac.compare_digest(row.pin_hash, pin_hash(self.store.key, name, pin))
            with self.transaction_as(as_account(row)) as tx:
                _update(tx, pin_misses=0 if right else row.pin_misses + 1)
                if not right:
                    tx.log("login_refused", detail="PIN")
        if not right:
            raise UserError(text("The PIN is wrong."))
        return as_account(row)

    def colleagues(self) -> dict[Account, bool]:
        """The active accounts, each with whether its PIN works now. The lock screen lists them."""
        with self.store.read() as connection:
            rows = connection.execute(accounts.select().where(accounts.c.active).order_by("name")).all()
        return {as_account(row): self._pin_works(row) for row in rows}

    def refresh(self) -> None:
        """After a change to the accounts."""
        self.account = self._account(self.account.name)

    def clock_problem(self) -> Text | None:
        with self.store.read() as connection:
            return _clock_problem(connection, self.store.now())

    def confirm_clock(self) -> None:
        """For when the clock is right now, and was ahead before."""
        with self.transaction(Right.REFILE) as tx:
            tx.log("clock", detail=str(_latest_time(tx.sql)))
            put_setting(tx.sql, _LATEST_TIME, tx.at)

    def _sit(self, account: Account) -> Account:
        self.account, self.locked = account, False
        return account

    def _pin_works(self, row: AnyRow) -> bool:
        return bool(row.pin_hash) and row.pin_day == self.store.now().date() and row.pin_misses < PIN_TRIES

    def _row(self, name: str) -> AnyRow:
        with self.store.read() as connection:
            query = accounts.select().where(accounts.c.folded_name == folded(name), accounts.c.active)
            row = connection.execute(query).first()
        if row is None:
            raise wrong_password()
        return row


def pin_hash(key: bytes, name: str, pin: str) -> bytes:
    return subkey(key, f"PIN {folded(name)} {folded(pin)}")


def as_account(row: AnyRow) -> Account:
    return Account(row.name, frozenset(map(Role, row.roles.split())), row.active)


def _update(tx: Transaction, **values: object) -> None:
    tx.sql.execute(accounts.update().where(accounts.c.folded_name == folded(tx.account.name)), values)


def _latest_time(connection: sql.Connection) -> datetime | None:
    return get_setting(connection, _LATEST_TIME, datetime)


def _clock_problem(connection: sql.Connection, now: datetime) -> Text | None:
    latest = _latest_time(connection)
    if latest is None or now >= latest - CLOCK_SLACK:
        return None
    return text(
        "The computer's clock says {now}, before the last record at {latest}. Set the clock right, "
        "or have a physician or an administrator confirm it in the window.",
        now=f"{now:%Y-%m-%d %H:%M}",
        latest=f"{latest.astimezone(now.tzinfo):%Y-%m-%d %H:%M}",
    )
