"""What a backup holds. In a folder or zipped into one file, it is laid out alike:

snapshots/000042.wzb   the keyring, and an encrypted list of each file's chunks
chunks/ab/ab12...      encrypted pieces of the database, calibrations and packs, named by their content
files/...              photos and reports, byte for byte as in the store
erased.txt
"""

import hmac
import zipfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TypeAlias

import msgspec

from app.records.keyring import VERSION as KEYRING_VERSION
from app.records.keyring import Keyring, newer_store, refuse_newer
from app.records.sealed import seal, subkey, unseal
from resources.language import UserError, text

Place: TypeAlias = Path | zipfile.Path

VERSION = 1
SNAPSHOTS, CHUNKS = "snapshots", "chunks"
SUFFIX = ".wzb"
FOLDER_PREFIX = "wangzhen-backup-"  # then the store's id, so that two stations can share a disk
# An unchanged page of the database keeps its bytes, so only the chunks with a changed page are new.
CHUNK_BYTES = 128 * 1024


@dataclass(frozen=True)
class Contents:
    made_at: datetime
    chunks: dict[str, list[str]]  # by path within the data folder


@dataclass(frozen=True)
class Snapshot:
    version: int
    keyring: Keyring
    sealed_contents: bytes

    @classmethod
    def of(cls, keyring: Keyring, key: bytes, contents: Contents) -> "Snapshot":
        return cls(VERSION, keyring, seal(chunk_key(key), msgspec.json.encode(contents)))

    @classmethod
    def read(cls, place: Place) -> "Snapshot":
        try:
            refuse_newer(data := place.read_bytes(), VERSION)
            snapshot = msgspec.json.decode(data, type=cls)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise damaged_backup(place.name) from None
        if snapshot.keyring.version > KEYRING_VERSION:
            raise newer_store()
        return snapshot

    def contents(self, key: bytes) -> Contents:
        if (json := unseal(chunk_key(key), self.sealed_contents)) is None:
            raise damaged_backup(SNAPSHOTS)
        return msgspec.json.decode(json, type=Contents)


def snapshots(root: Place) -> list[Place]:
    """Oldest first. They are numbered, not dated, so a wrong clock cannot hide the newest."""
    found = (root / SNAPSHOTS).iterdir() if (root / SNAPSHOTS).exists() else ()
    return sorted(
        (it for it in found if it.suffix == SUFFIX and it.stem.isdecimal()), key=lambda it: int(it.stem)
    )


def chunk_key(key: bytes) -> bytes:
    return subkey(key, "backup")


def chunk_id(key: bytes, data: bytes) -> str:
    return hmac.digest(subkey(key, "chunk id"), data, "sha256")[:16].hex()


def chunk_path(chunk: str) -> str:
    return f"{CHUNKS}/{chunk[:2]}/{chunk}"


def damaged_backup(part: str) -> UserError:
    return UserError(
        text("The backup is damaged at {part}. Nothing was changed; try an earlier one.", part=part)
    )
