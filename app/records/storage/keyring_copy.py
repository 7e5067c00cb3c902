"""The database keeps a copy of the keyring, from which a damaged `keys.json` is written again."""

from contextlib import suppress
from pathlib import Path

import sqlalchemy as sql

from app.records.storage.faults import DamagedStore, DiskFault, Unreadable
from app.records.storage.keyring import Keyring, load_keyring
from app.records.storage.location import has_records
from app.records.storage.store import Store, get_setting, put_setting

_SETTING = "keyring"


def intact_keyring(store: Store) -> Keyring:
    keyring = readable_keyring(store.folder)
    if keyring is None or keyring.damaged:
        keyring = database_keyring(store)
    if keyring is None:
        raise DamagedStore(store.folder)
    return keyring.with_checksum()


def sync_keyring(store: Store) -> Keyring:
    """Writes the intact keyring to whichever of its two copies differs. Do not call it in a transaction."""
    with store.writing:
        keyring = intact_keyring(store)
        if not keyring == readable_keyring(store.folder) == database_keyring(store):
            with suppress(DiskFault), store.write() as connection:  # a full disk must not stop a backup
                save_keyring(store, connection, keyring)
        return keyring


def save_keyring(store: Store, connection: sql.Connection, keyring: Keyring) -> None:
    keyring.save(store.folder)
    put_setting(connection, _SETTING, keyring.with_checksum())


def database_keyring(store: Store) -> Keyring | None:
    with suppress(Unreadable), store.read() as connection:
        return get_setting(connection, _SETTING, Keyring)
    return None


def readable_keyring(folder: Path) -> Keyring | None:
    with suppress(Unreadable):
        return load_keyring(folder) if has_records(folder) else None
    return None
