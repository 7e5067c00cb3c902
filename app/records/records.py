"""The clinic's records, open. Every part checks the rights of whoever has the seat, and is thread-safe."""

import tempfile
from collections.abc import Callable, Collection
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from app.records.access.accounts import Accounts, insert_account, write_pin
from app.records.access.audit_trail import Audit
from app.records.access.rights import Account, Right, Role
from app.records.access.session import Session, Transaction
from app.records.backup.disks import DiskAbsent, require_disk
from app.records.backup.mending import despite_damage, key_despite_damage
from app.records.entities import Settings
from app.records.maintenance.refiling import Refiling
from app.records.patients.registry import Patients
from app.records.storage.erasure import finish_erasure
from app.records.storage.faults import DamagedStore, disk_faults
from app.records.storage.keyring import Keyring, load_keyring, new_recovery_code, wrong_recovery_code
from app.records.storage.location import refuse_inside
from app.records.storage.sealed import make_durable_folder, new_key
from app.records.storage.spare_keyring import current_keyring, sound_keyring
from app.records.storage.store import (
    DATABASE,
    SETTINGS,
    Clock,
    Store,
    get_setting,
    local_time,
    put_setting,
)
from app.records.visits.cohort import Cohort
from app.records.visits.reports import Reports
from app.records.visits.tray import Tray
from app.records.visits.visits import Visits
from models.intake import one_line
from resources.language import Language, UserError, text

IDLE_MINUTES = (1, 120)


class Records:
    def __init__(self, store: Store, practice: bool = False) -> None:
        self.store, self.folder, self.practice = store, store.folder, practice
        self.session = session = Session(store)
        self.patients, self.visits, self.reports = Patients(session), Visits(session), Reports(session)
        self.refiling, self.tray, self.cohort = Refiling(session), Tray(session), Cohort(session)
        self.accounts, self.audit = Accounts(session), Audit(session)
        self.on_close = ExitStack()
        self.on_close.callback(store.close)

    def settings(self) -> Settings:
        with self.store.read() as connection:
            return get_setting(connection, SETTINGS, Settings) or Settings("")

    def save_settings(self, settings: Settings) -> None:
        self.session.require(Right.ADMINISTER)
        if not self.practice:
            store_id, old_folder = sound_keyring(self.store).store_id, self.settings().backup_folder
            settings = _with_backup_disk(self, store_id, settings, old_folder)
        with self.session.transaction(Right.ADMINISTER) as tx:
            _write_settings(tx, settings)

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
        make_durable_folder(folder)
    records = Records(Store(folder, key, clock, create=True))
    with ExitStack() as undo:
        undo.callback((folder / DATABASE).unlink)
        undo.enter_context(records)
        settings = _with_backup_disk(records, keys.store_id, settings, "")
        _initialise(records, settings, Account(name, frozenset({Role.ADMINISTRATOR, *roles})), pin)
        keys.save(folder)  # last: until now there were no records, and a first start could begin again
        current_keyring(records.store)
        undo.pop_all()
    return records, code


def open_records(folder: Path, name: str, password: str, clock: Clock = local_time) -> Records:
    return _entered(
        folder, lambda keys: keys.unlock(name, password), lambda it: it.session.admit(name), clock
    )


def recover_records(folder: Path, recovery_code: str, name: str, new_password: str) -> Records:
    def unlock(keyring: Keyring) -> bytes:
        if (key := keyring.recover(recovery_code)) is None:
            raise wrong_recovery_code()
        return key

    return _entered(
        folder, unlock, lambda it: it.accounts.recover(recovery_code, name, new_password), local_time
    )


def practice_records(say: Language, clock: Clock = local_time) -> Records:
    """Empty records that go when closed. Their key is never written down, and one person has every role."""
    scratch = tempfile.TemporaryDirectory(prefix="wangzhen-practice-", ignore_cleanup_errors=True)
    records = Records(Store(Path(scratch.name), new_key(), clock, create=True), practice=True)
    records.on_close = ExitStack()
    records.on_close.enter_context(scratch)
    records.on_close.callback(records.store.close)
    _initialise(
        records, Settings(say("Practice clinic")), Account(say("Practice physician"), frozenset(Role))
    )
    return records


def _entered(
    folder: Path, unlock: Callable[[Keyring], bytes], enter: Callable[[Records], object], clock: Clock
) -> Records:
    """Damage that would keep everyone out is mended on the way, where a backup is within reach."""
    keyring = None
    with suppress(DamagedStore):
        keyring = load_keyring(folder)
    sound = keyring if keyring and not keyring.damaged else None
    key = unlock(sound) if sound else key_despite_damage(folder, unlock)

    def attempt() -> Records:
        with ExitStack() as undo:
            records = undo.enter_context(Records(Store(folder, key, clock)))
            current = current_keyring(records.store)
            if not sound:
                unlock(current)  # a backup's keyring may know a password that has been changed since
            finish_erasure(records.store)
            enter(records)
            undo.pop_all()
        return records

    return despite_damage(folder, key, attempt)


def _initialise(records: Records, settings: Settings, founder: Account, pin: str = "") -> None:
    with records.session.transaction_as(founder) as tx:
        tx.log("created")
        tx.trust_clock()
        insert_account(tx, founder.name, founder.roles)
        if pin:
            write_pin(tx, founder.name, pin)
        _write_settings(tx, settings)
    records.session.admit(founder.name)


def _write_settings(tx: Transaction, settings: Settings) -> None:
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
    put_setting(tx.sql, SETTINGS, settings)
    tx.log("settings")


def _with_backup_disk(records: Records, store_id: str, settings: Settings, old_folder: str) -> Settings:
    """A new backup folder gets its marker, so one that cannot be written is refused when it is chosen."""
    if not settings.backup_folder:
        return settings
    folder = Path(settings.backup_folder).expanduser().absolute()
    if str(folder) != old_folder:
        refuse_inside(folder, records.folder)
        with suppress(DiskAbsent):  # one that was used before; the backup's status will ask for its disk
            require_disk(records.store, store_id, folder, marking=True)
    return replace(settings, backup_folder=str(folder))
