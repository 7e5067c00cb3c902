"""The records that a restore would replace: whether they open, and whether this person may replace them."""

from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import BaseFileLock

from app.records.access.login import colleagues
from app.records.backup.repair import open_with_repair
from app.records.backup.staging import Credentials
from app.records.storage.faults import Unreadable
from app.records.storage.keyring import Keyring, database_keyring, readable_keyring
from app.records.storage.location import REPLACED
from app.records.storage.pages import PAGE_BYTES
from app.records.storage.store import DATABASE, NewerStore, Store
from resources.language import UserError, text


@dataclass(frozen=True)
class ExistingRecords:
    store: Store
    keyring: Keyring

    def close(self) -> None:
        self.store.close()


def open_existing(
    folder: Path, lock: BaseFileLock, credentials: Credentials, backup: Keyring
) -> ExistingRecords | None:
    """Refuses anyone but their administrator. None only where there are no records that can be opened.

    A wrong password shows nothing about the records. An old backup of theirs holds their key, which shows
    whether they open, but gives no right over them.
    """
    if not (folder / DATABASE).is_file() or (folder / DATABASE).stat().st_size < PAGE_BYTES:
        return None
    keyring = readable_keyring(folder)
    access = keyring and credentials.try_first(keyring)
    of_backup = None if access else credentials.try_first(backup)
    access = access or (keyring and credentials.open(keyring))
    if keyring and not access and not (of_backup and keyring.same_store(backup)):
        raise _not_an_administrator(folder)
    if not (opener := access or of_backup):
        return None
    try:
        store = open_with_repair(folder, opener.key, partial(_with_accounts, folder, opener.key, lock), lock)
    except Unreadable:
        return None
    with ExitStack() as undo:
        undo.callback(store.close)
        if keyring is None or keyring.damaged or (not access and keyring.store_id != backup.store_id):
            keyring = database_keyring(store) or backup
            access = credentials.open(keyring)
        if not (access and access.is_administrator(store)):
            raise _not_an_administrator(folder)
        undo.pop_all()
    return ExistingRecords(store, keyring)


def _with_accounts(folder: Path, key: bytes, lock: BaseFileLock) -> Store:
    """Without their accounts, records do not open."""
    with ExitStack() as undo:
        colleagues(store := undo.enter_context(closing(Store(folder, key, lock=lock, upgrade=False))))
        undo.pop_all()
    return store


def open_replaced(folder: Path, key: bytes) -> ExistingRecords | None:
    """The latest records under this key that an earlier restore has set aside."""
    kept = [path for path in folder.glob(f"{REPLACED}*/{DATABASE}") if path.is_file()]
    for path in sorted(kept, key=lambda path: path.stat().st_mtime_ns, reverse=True):
        with suppress(Unreadable, NewerStore):
            if keyring := readable_keyring(path.parent):
                return ExistingRecords(Store(path.parent, key, upgrade=False), keyring)
    return None


def _not_an_administrator(folder: Path) -> UserError:
    return UserError(
        text(
            "Only an administrator of the records in {folder} may replace them. "
            "Give a current administrator's name and password, or their current recovery code.",
            folder=str(folder),
        )
    )
