"""The store's key, wrapped once for each password and once for the recovery code. It holds no name.

It is kept in `keys.json`. The database keeps a copy, from which a damaged file is written again.
"""

import hashlib
import os
import secrets
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import sqlalchemy as sql

from app.records.storage.faults import DamagedStore, DiskFault, Unreadable, disk_faults
from app.records.storage.location import KEYS, has_records
from app.records.storage.sealed import digest, subkey, write_durably
from app.records.storage.store import NewerStore, Store, get_setting, put_setting
from resources.held_files import patiently
from resources.language import UserError, text
from resources.sealing import seal, unseal

VERSION = 1
SCRYPT_COST = 2**16  # with r=8 and p=2, one of OWASP's equivalent settings; 64 MB for each guess
SHORTEST_PASSWORD = 8

_CODE_LETTERS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # Crockford's: none is mistaken for another on paper
_CODE_LENGTH = 28  # 140 bits, beyond guessing, so it needs no slow hash
_MISREADINGS = str.maketrans("OIL", "011", "- ")
_SETTING = "keyring"


@dataclass(frozen=True)
class Slot:
    salt: bytes
    cost: int
    wrapped: bytes


@dataclass(frozen=True)
class Keyring:
    version: int
    store_id: str
    recovery: bytes
    slots: dict[str, Slot]  # by a hash of the account's name
    # A password that still works says nothing of the other slots. Empty until the keyring is first saved.
    checksum: str = ""

    @classmethod
    def new(cls, key: bytes, recovery_code: str) -> "Keyring":
        return cls(VERSION, secrets.token_hex(8), b"", {}).with_recovery_code(key, recovery_code)

    @property
    def damaged(self) -> bool:
        return bool(self.checksum) and self != self.with_checksum()

    @property
    def newer(self) -> bool:
        """Whether a later version wrote it. The checksum tells that from a damaged digit."""
        return self.version > VERSION and self.checksum != self.with_checksum().checksum

    def with_checksum(self) -> "Keyring":
        bare = replace(self, version=VERSION, checksum="", slots=dict(sorted(self.slots.items())))
        return replace(bare, checksum=digest(msgspec.json.encode(bare)))

    def same_store(self, other: "Keyring") -> bool:
        """Even if one of them is damaged."""
        return self.store_id == other.store_id or bool(self.slots.keys() & other.slots.keys())

    def with_recovery_code(self, key: bytes, code: str) -> "Keyring":
        return replace(self, recovery=seal(self._code_key(code), key))

    def with_password(self, key: bytes, name: str, password: str) -> "Keyring":
        if len(password) < SHORTEST_PASSWORD:
            raise UserError(text("A password needs at least {count} characters.", count=SHORTEST_PASSWORD))
        salt = os.urandom(16)
        slot = Slot(salt, SCRYPT_COST, seal(_stretch(password, salt, SCRYPT_COST), key))
        return replace(self, slots={**self.slots, self._tag(name): slot})

    def without(self, name: str) -> "Keyring":
        return replace(self, slots={tag: slot for tag, slot in self.slots.items() if tag != self._tag(name)})

    def with_slot_of(self, other: "Keyring", name: str) -> "Keyring":
        slot = other.slots.get(self._tag(name))
        return replace(self, slots={**self.slots, self._tag(name): slot}) if slot else self.without(name)

    def unlock(self, name: str, password: str) -> bytes:
        slot = self.slots.get(self._tag(name))
        try:
            key = slot and unseal(_stretch(password, slot.salt, slot.cost), slot.wrapped)
        except (ValueError, TypeError):  # a damaged cost
            key = None
        if not key:
            raise wrong_password()
        return key

    def recover(self, code: str) -> bytes:
        if (key := unseal(self._code_key(code), self.recovery)) is None:
            raise UserError(text("That is not the recovery code of these records."))
        return key

    def save(self, folder: Path) -> None:
        write_durably(folder / KEYS, msgspec.json.encode(self.with_checksum()))

    def _tag(self, name: str) -> str:
        return subkey(self.store_id.encode(), folded(name)).hex()

    def _code_key(self, code: str) -> bytes:
        return subkey(self.store_id.encode(), folded(code).upper().translate(_MISREADINGS))


@dataclass(frozen=True)
class _Versioned:
    version: int


def load_keyring(folder: Path) -> Keyring:
    with disk_faults(folder):
        if not has_records(folder):
            raise UserError(text("There are no records in {folder}.", folder=str(folder)))
        data = patiently((folder / KEYS).read_bytes)
    try:
        keyring = msgspec.json.decode(data, type=Keyring)
    except (msgspec.DecodeError, UnicodeDecodeError):
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            refuse_newer(data, VERSION)
        raise DamagedStore(folder) from None
    if keyring.newer:
        raise NewerStore
    return keyring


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


def refuse_newer(document: bytes, known_version: int) -> None:
    if msgspec.json.decode(document, type=_Versioned).version > known_version:
        raise NewerStore


def new_recovery_code() -> str:
    letters = "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))
    return "-".join(letters[start : start + 4] for start in range(0, _CODE_LENGTH, 4))


def folded(words: str) -> str:
    """The same for every way of typing the same thing: case, full-width letters, spaces."""
    return "".join(unicodedata.normalize("NFKC", words).casefold().split())


def wrong_password() -> UserError:
    return UserError(text("The name or the password is wrong."))


def _stretch(password: str, salt: bytes, cost: int) -> bytes:
    typed = unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
    return hashlib.scrypt(typed, salt=salt, n=cost, r=8, p=2, maxmem=2**28, dklen=32)
