"""The database keeps a copy of the keyring, from which a damaged `keys.json` is written again."""

from contextlib import suppress
from pathlib import Path

import sqlalchemy as sql

from app.records.storage.faults import DamagedStore, DiskFault, Unreadable
from app.records.storage.keyring import Keyring, load_keyring
from app.records.storage.location import has_records
from app.records.storage.store import Store, get_setting, put_setting

_SPARE = "keyring"


def sound_keyring(store: Store) -> Keyring:
    keyring = readable_keyring(store.folder)
    if keyring is None or keyring.damaged:
        keyring = spare_keyring(store)
    if keyring is None:
        raise DamagedStore(store.folder)
    return keyring.summed()


def current_keyring(store: Store) -> Keyring:
    """The sound one, which is in both places afterwards. Not to be called within a change."""
    with store.writing:
        keyring = sound_keyring(store)
        if not keyring == readable_keyring(store.folder) == spare_keyring(store):
            with suppress(DiskFault), store.write() as connection:  # a full disk must not stop a backup
                save_keyring(store, connection, keyring)
        return keyring


def save_keyring(store: Store, connection: sql.Connection, keyring: Keyring) -> None:
    keyring.save(store.folder)
    put_setting(connection, _SPARE, keyring.summed())


def spare_keyring(store: Store) -> Keyring | None:
    with suppress(Unreadable), store.read() as connection:
        return get_setting(connection, _SPARE, Keyring)
    return None


def readable_keyring(folder: Path) -> Keyring | None:
    with suppress(Unreadable):
        return load_keyring(folder) if has_records(folder) else None
    return None
