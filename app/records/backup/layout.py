"""What a backup holds. In a folder or zipped into one file, it is laid out alike:

snapshots/000042.wzb   the keyring, and an encrypted list of each file's chunks
chunks/ab/ab12...      encrypted pieces of the database, calibrations and packs, named by their content
files/...              photos and reports, byte for byte as in the store
erased.txt

A folder also has the marker of `disks.py`, and the schedule of `rereading.py`.
"""

import hmac
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TypeAlias

import msgspec

from app.records.storage.faults import disk_faults
from app.records.storage.keyring import Keyring, refuse_newer
from app.records.storage.pages import PAGE_BYTES
from app.records.storage.sealed import read_from_disk, subkey
from app.records.storage.store import NewerStore
from resources.held_files import patiently
from resources.language import UserError, text
from resources.sealing import seal, unseal

BackupPath: TypeAlias = Path | zipfile.Path

VERSION = 1
SNAPSHOTS, CHUNKS = "snapshots", "chunks"
SUFFIX = ".wzb"
FOLDER_PREFIX = "wangzhen-backup-"  # then the store's id, so that two stations can share a disk
# An unchanged page of the database keeps its bytes, so only the chunks with a changed page are new.
CHUNK_PAGES = 32
CHUNK_BYTES = CHUNK_PAGES * PAGE_BYTES
# What reading a damaged archive can raise. RuntimeError is for a flag that turned into "encrypted".
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, UnicodeDecodeError)


class DamagedBackup(UserError):
    def __init__(self, part: str) -> None:
        super().__init__(
            text("The backup is damaged at {part}. Nothing was changed; try an earlier one.", part=part)
        )
        self.part = part


@dataclass(frozen=True)
class Contents:
    made_at: datetime
    chunks: dict[str, list[str]]  # by path within the data folder
    signed: bool = False  # every page of the database had its right signature
    tested: bool = False  # the database also passed SQLite's own checks
    lost: frozenset[str] = frozenset()  # photos and reports that the records themselves had lost
    stamps: dict[str, tuple[int, int]] = field(default_factory=dict)  # the other files' sizes and times
    last_entry: str = ""  # of the audit trail, which tells copies of one store apart


@dataclass(frozen=True)
class Snapshot:
    version: int
    keyring: Keyring
    sealed_contents: bytes

    @classmethod
    def of(cls, keyring: Keyring, key: bytes, contents: Contents) -> "Snapshot":
        return cls(VERSION, keyring, seal(chunk_key(key), msgspec.json.encode(contents)))

    @classmethod
    def read(cls, root: BackupPath, name: str) -> "Snapshot":
        try:
            refuse_newer(data := read(root, name), VERSION)
            snapshot = msgspec.json.decode(data, type=cls)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise DamagedBackup(name) from None
        if snapshot.keyring.newer:
            raise NewerStore
        return snapshot

    def contents(self, key: bytes) -> Contents:
        if (json := unseal(chunk_key(key), self.sealed_contents)) is None:
            raise DamagedBackup(SNAPSHOTS)
        return msgspec.json.decode(json, type=Contents)


def snapshots(root: BackupPath) -> list[str]:
    """Their names, oldest first. They are numbered, not dated, so a wrong clock cannot hide the newest."""
    found = (root / SNAPSHOTS).iterdir() if (root / SNAPSHOTS).exists() else ()
    names = [f"{SNAPSHOTS}/{it.name}" for it in found if it.suffix == SUFFIX and it.stem.isdecimal()]
    return sorted(names, key=_number)


def next_snapshot(root: BackupPath) -> str:
    return f"{SNAPSHOTS}/{max(map(_number, snapshots(root)), default=0) + 1:06}{SUFFIX}"


def history(root: BackupPath, key: bytes) -> Iterator[tuple[str, Contents | None]]:
    """Newest first, with None for a damaged snapshot. Those of a newer version are passed over."""
    for name in reversed(snapshots(root)):
        try:
            snapshot = Snapshot.read(root, name)
            contents = None if snapshot.keyring.damaged else snapshot.contents(key)
        except DamagedBackup:
            contents = None
        except NewerStore:
            continue
        yield name, contents


@contextmanager
def opened(source: Path) -> Iterator[tuple[BackupPath, str]]:
    """The root and a snapshot's name, from a backup folder, one of its snapshots, or a backup file."""
    not_one = UserError(text("{path} is not a backup of Wangzhen, or it is damaged.", path=str(source)))
    with disk_faults(source):
        is_file = source.is_file()
        folders = [] if is_file else [source, *source.glob(f"{FOLDER_PREFIX}*")]
        roots = [root for root in folders if snapshots(root)]
    if is_file and source.absolute().parent.name == SNAPSHOTS:
        yield source.absolute().parent.parent, f"{SNAPSHOTS}/{source.name}"
    elif is_file:
        try:
            with disk_faults(source), patiently(zipfile.ZipFile, source) as archive:
                if not (found := snapshots(root := zipfile.Path(archive))):
                    raise not_one
                yield root, found[-1]
        except ZIP_FAULTS:
            raise not_one from None
    elif len(roots) > 1:
        raise UserError(text("{path} holds the backups of several stations. Choose one.", path=str(source)))
    elif roots:
        yield roots[0], snapshots(roots[0])[-1]
    else:
        raise not_one


def own_folder(location: Path, store_id: str) -> Path:
    """The station's folder in the one that the user named, who may also have named that very folder."""
    name = f"{FOLDER_PREFIX}{store_id}"
    return location if location.name == name else location / name


def read(root: BackupPath, name: str) -> bytes:
    """What is missing or cannot be read is empty, and so fails its check."""
    try:
        return read_from_disk(root / name) if isinstance(root, Path) else (root / name).read_bytes()
    except (OSError, *ZIP_FAULTS):
        return b""


def read_chunk(root: BackupPath, key: bytes, chunk: str) -> bytes | None:
    """None if it is missing or damaged."""
    data = unseal(chunk_key(key), read(root, chunk_path(chunk)))
    return data if data is not None and chunk_id(key, data) == chunk else None


def chunk_key(key: bytes) -> bytes:
    return subkey(key, "backup")


def chunk_id(key: bytes, data: bytes) -> str:
    return hmac.digest(subkey(key, "chunk id"), data, "sha256")[:16].hex()


def chunk_path(chunk: str) -> str:
    return f"{CHUNKS}/{chunk[:2]}/{chunk}"


def _number(snapshot: str) -> int:
    return int(Path(snapshot).stem)
