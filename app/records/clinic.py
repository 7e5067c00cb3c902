"""The clinic's records, open. Every part checks the rights of whoever has the seat, and is thread-safe."""

import tempfile
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Self

from app.records.accounts import Accounts, insert_account, write_pin
from app.records.audit import Audit
from app.records.cohort import Cohort
from app.records.entries import Settings, one_line
from app.records.erasure import finish_erasure
from app.records.faults import disk_faults
from app.records.keyring import Keyring, load_keyring, new_recovery_code, wrong_recovery_code
from app.records.patients import Patients
from app.records.place import refuse_inside
from app.records.refiling import Refiling
from app.records.reports import Reports
from app.records.rights import Account, Right, Role
from app.records.sealed import make_durable_folder, new_key, write_durably
from app.records.seat import Change, Seat
from app.records.store import DATABASE, Clock, Store, get_setting, local_time, put_setting
from app.records.tray import Tray
from app.records.visits import Visits
from resources.language import Language, UserError, text

IDLE_MINUTES = (1, 120)
_SETTINGS = "settings"
_PROBE = ".wangzhen-probe"  # so that a folder that cannot be written is refused when it is chosen


class Records:
    def __init__(self, store: Store, practice: bool = False) -> None:
        self.store, self.folder, self.practice = store, store.folder, practice
        self.seat = seat = Seat(store)
        self.patients, self.visits, self.reports = Patients(seat), Visits(seat), Reports(seat)
        self.refiling, self.tray, self.cohort = Refiling(seat), Tray(seat), Cohort(seat)
        self.accounts, self.audit = Accounts(seat), Audit(seat)
        self.on_close = ExitStack()
        self.on_close.callback(store.close)

    def settings(self) -> Settings:
        with self.store.read() as connection:
            return get_setting(connection, _SETTINGS, Settings) or Settings("")

    def save_settings(self, settings: Settings) -> None:
        with self.seat.change(Right.ADMINISTER) as change:
            _write_settings(change, settings)

    def close(self) -> None:
        self.on_close.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def create_records(
    folder: Path,
    settings: Settings,
    name: str,
    password: str,
    roles: Collection[Role] = (),
    pin: str = "",
    clock: Clock = local_time,
) -> tuple[Records, str]:
    """New records with their administrator logged in, and the recovery code, which is kept nowhere."""
    key, code = new_key(), new_recovery_code()
    keys = Keyring.new(key, code).with_password(key, name, password)
    with disk_faults(folder):
        make_durable_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)  # the keyring is worth guessing passwords against
    records = Records(Store(folder, key, clock, create=True))
    with ExitStack() as undo:
        undo.callback((folder / DATABASE).unlink)
        undo.enter_context(records)
        _found(records, settings, Account(name, frozenset({Role.ADMINISTRATOR, *roles})), pin)
        keys.save(folder)  # last: until now there were no records, and a first start could begin again
        undo.pop_all()
    return records, code


def open_records(folder: Path, name: str, password: str, clock: Clock = local_time) -> Records:
    with ExitStack() as undo:
        records = undo.enter_context(_opened(folder, load_keyring(folder).unlock(name, password), clock))
        records.seat.admit(name)
        undo.pop_all()
    return records


def recover_records(folder: Path, recovery_code: str, name: str, new_password: str) -> Records:
    key = load_keyring(folder).recover(recovery_code)
    if key is None:
        raise wrong_recovery_code()
    with ExitStack() as undo:
        records = undo.enter_context(_opened(folder, key, local_time))
        records.accounts.recover(recovery_code, name, new_password)
        undo.pop_all()
    return records


def practice_records(say: Language, clock: Clock = local_time) -> Records:
    """Empty records that go when closed. Their key is never written down, and one person has every role."""
    scratch = tempfile.TemporaryDirectory(prefix="wangzhen-practice-", ignore_cleanup_errors=True)
    records = Records(Store(Path(scratch.name), new_key(), clock, create=True), practice=True)
    records.on_close = ExitStack()
    records.on_close.enter_context(scratch)
    records.on_close.callback(records.store.close)
    _found(records, Settings(say("Practice clinic")), Account(say("Practice physician"), frozenset(Role)))
    return records


def _opened(folder: Path, key: bytes, clock: Clock) -> Records:
    with ExitStack() as undo:
        records = undo.enter_context(Records(Store(folder, key, clock)))
        finish_erasure(records.store)
        undo.pop_all()
    return records


def _found(records: Records, settings: Settings, founder: Account, pin: str = "") -> None:
    with records.seat.change_as(founder) as change:
        change.log("created")
        change.trust_clock()
        insert_account(change, founder.name, founder.roles)
        if pin:
            write_pin(change, founder.name, pin)
        _write_settings(change, settings)
    records.seat.admit(founder.name)


def _write_settings(change: Change, settings: Settings) -> None:
    least, most = IDLE_MINUTES
    if not least <= settings.idle_minutes <= most:
        raise UserError(
            text("The station must lock after {least} to {most} minutes.", least=least, most=most)
        )
    settings = replace(
        settings,
        clinic_name=one_line(settings.clinic_name, text("Clinic name")),
        clinic_details=one_line(settings.clinic_details, text("Address and phone")),
    )
    if settings.backup_folder:
        folder = Path(settings.backup_folder).expanduser().absolute()
        settings = replace(settings, backup_folder=str(folder))
        old = get_setting(change.sql, _SETTINGS, Settings)
        if old is None or old.backup_folder != settings.backup_folder:  # else its disk may just be unplugged
            refuse_inside(folder, change.store.folder)
            write_durably(folder / _PROBE, b"")
            (folder / _PROBE).unlink()
    put_setting(change.sql, _SETTINGS, settings)
    change.log("settings")
