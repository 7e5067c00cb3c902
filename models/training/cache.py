"""Where a run keeps its work, so that it can be stopped and taken up again."""

import hashlib
import io
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from functools import cache as memoised
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from resources.files import make_folder, require_writable, write_whole
from resources.held_files import patiently
from resources.sealing import seal, unseal

Arrays: TypeAlias = Mapping[str, NDArray[Any]]

MOST_KEPT_BYTES = 10**10  # some 10,000 patients with both photos

_SUFFIX = ".wzwork"
_DIGEST, _PARTIAL = "[0-9a-f]" * 64, f".{'[0-9a-f]' * 12}.partial"
_ARRAYS = re.compile(rb"PK\x03\x04.{26}[\w.]+\.npy", re.DOTALL)  # how `save_arrays` begins a file


class RunCache(Protocol):
    """Bytes by a key of hex digits. They are encrypted on the disk, and `put` is all or nothing."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, data: bytes) -> None: ...


class FolderCache:
    """Encrypted, with no secret to keep: each file's key follows from the key that it is stored under.

    That is a digest of what the work was made from, so a picture opens only for one who has its photo.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        require_writable(folder)
        self._encrypt_plain_work()

    def get(self, key: str) -> bytes | None:
        try:
            return unseal(_secret(key), patiently(self._file(key).read_bytes))  # damaged work is done again
        except FileNotFoundError:
            return None

    def put(self, key: str, data: bytes) -> None:
        make_folder(self._folder)
        write_whole(self._file(key), seal(_secret(key), data))

    def discard(self) -> None:
        """Whatever else someone keeps in the folder stays."""
        for name in (_DIGEST, _PARTIAL):
            for file in self._folder.glob(name + _SUFFIX):
                patiently(file.unlink, missing_ok=True)  # another process of the run may be as quick
        with suppress(OSError):
            patiently(self._folder.rmdir)

    def _file(self, key: str) -> Path:
        return self._folder / (digest("name", key) + _SUFFIX)

    def _encrypt_plain_work(self) -> None:
        """The first release kept its arrays in the clear, each under its key."""
        for file in (*self._folder.glob(_DIGEST), *self._folder.glob(_PARTIAL)):
            if file.is_file() and _ARRAYS.match(data := patiently(file.read_bytes)):
                if file.match(_DIGEST):
                    self.put(file.name, data)
                patiently(file.unlink)


def trim(folder: Path, most_bytes: int = MOST_KEPT_BYTES) -> int:
    """Deletes the work that was used longest ago, and gives the size of the rest.

    That is never more than the disk has free. The folder is a cache's own, this one's or the records'.
    """
    found = {}
    for file in (*folder.glob(f"{_DIGEST}*"), *folder.glob(f"{_PARTIAL}*")):
        with suppress(OSError):  # another run may be trimming too
            found[file] = file.stat()
    size = sum(each.st_size for each in found.values())
    limit = min(most_bytes, (size + shutil.disk_usage(folder).free) // 2) if found else 0
    for file in sorted(found, key=lambda file: max(found[file].st_atime, found[file].st_mtime)):
        if size <= limit:
            break
        with suppress(OSError):
            patiently(file.unlink, missing_ok=True)
            size -= found[file].st_size
    return size


def _secret(key: str) -> bytes:
    return bytes.fromhex(digest("cipher", key))


def digest(*parts: object) -> str:
    """A key for whatever depends on just these arrays and plain values."""
    summed = hashlib.sha256()
    for part in parts:
        summed.update(
            np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else repr(part).encode()
        )
        summed.update(b"\0")
    return summed.hexdigest()


def seed_of(*parts: object) -> int:
    return int(digest(*parts)[:12], 16)


@memoised
def code_digest() -> str:
    """For kept work that is quick to make again, and that another version might make differently."""
    files = sorted(Path(__file__).parent.parent.rglob("*.py"), key=Path.as_posix)
    return digest(*(file.read_text("utf-8") for file in files))


def as_bytes(arrays: Arrays) -> bytes:
    stream = io.BytesIO()
    np.savez(stream, allow_pickle=False, **arrays)
    return stream.getvalue()


def from_bytes(data: bytes) -> Arrays:
    """Each array is read when it is asked for."""
    return np.load(io.BytesIO(data))


def save_arrays(cache: RunCache, key: str, arrays: Arrays) -> None:
    cache.put(key, as_bytes(arrays))


def load_arrays(cache: RunCache, key: str) -> Arrays | None:
    data = cache.get(key)
    return None if data is None else from_bytes(data)
