"""Files that are encrypted, and either whole on the disk or not there."""

import hashlib
import hmac
import os
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from app.records.storage.faults import DiskFault, disk_faults
from resources.files import PRIVATE_FOLDER, replacing
from resources.held_files import patiently
from resources.language import UserError, text
from resources.sealing import seal, unseal

PARTIAL = ".*.partial*"  # what a crash in the middle of a write leaves
_O_OBTAIN_DIR = 0x2000  # lets Windows's C library open a folder; Python has no name for it


def new_key() -> bytes:
    return AESGCM.generate_key(256)


def subkey(key: bytes, purpose: str) -> bytes:
    return hmac.digest(key, purpose.encode(), "sha256")


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def write_durably(path: Path, data: bytes, within: Path | None = None) -> None:
    """Whole or not at all, and under its name even after a power cut. `within` itself is never created."""
    with disk_faults(path.parent):
        make_durable_folder(path.parent, within)
        try:
            with replacing(path) as partial, disk_faults(path.parent):
                patiently(partial.write_bytes, data)
        except UserError as error:
            raise DiskFault(error.message) from None
        sync_folder(path.parent)


def make_durable_folder(folder: Path, within: Path | None = None) -> None:
    if folder not in (within, folder.parent) and not folder.is_dir():
        make_durable_folder(folder.parent, within)
        folder.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)
        sync_folder(folder.parent)


def read_from_disk(path: Path) -> bytes:
    """And not from the system's memory of it, which would hide a failing disk."""
    with patiently(path.open, "rb") as file:
        forget_cached(file)
        return file.read()


def forget_cached(file: BinaryIO) -> None:
    if hasattr(os, "posix_fadvise"):
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def sync_folder(folder: Path) -> None:
    if sys.platform == "win32":
        with suppress(OSError):  # not every disk can, and NTFS journals its names soon in any case
            _sync_opened(os.open(folder, os.O_RDWR | _O_OBTAIN_DIR))
    else:
        _sync_opened(os.open(folder, os.O_RDONLY))


def _sync_opened(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@dataclass(frozen=True)
class SealedFile:
    """A stored photo or PDF with its own key. It can be sent through a pipe to a training process."""

    path: str
    key: bytes = field(repr=False)
    sha256: str  # of the content, so it can name cached work

    def read(self) -> bytes:
        path = Path(self.path)
        with disk_faults(path.parent):
            data = unseal(self.key, patiently(path.read_bytes)) if path.exists() else None
        if data is None:
            raise UserError(
                text(
                    "The stored file {name} is missing or damaged. The next backup puts it back if it can.",
                    name=path.name,
                )
            )
        return data


@dataclass(frozen=True)
class EncryptedCache:
    """Work derived from records, such as embeddings. It is not backed up, and any erasure empties it."""

    folder: str
    key: bytes = field(repr=False)

    def get(self, name: str) -> bytes | None:
        path = self._path(name)
        return unseal(self.key, patiently(path.read_bytes)) if path.exists() else None

    def put(self, name: str, data: bytes) -> None:
        write_durably(self._path(name), seal(self.key, data))

    def _path(self, name: str) -> Path:
        return Path(self.folder, subkey(self.key, name).hex())
