"""Where a run keeps its work, so that it can be stopped and taken up again."""

import hashlib
import io
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from resources.files import write_whole

Arrays: TypeAlias = Mapping[str, NDArray[Any]]


class Store(Protocol):
    """Bytes by a key of hex digits. The records' own store encrypts them. `put` is all or nothing."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, data: bytes) -> None: ...


class FolderStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: str) -> bytes | None:
        file = self._folder / key
        return file.read_bytes() if file.exists() else None

    def put(self, key: str, data: bytes) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds patients' pictures
        write_whole(self._folder / key, data)

    def discard(self) -> None:
        """Whatever else someone keeps in the folder stays."""
        for file in (*self._folder.glob("[0-9a-f]" * 64), *self._folder.glob(".*.partial")):
            file.unlink()
        with suppress(OSError):
            self._folder.rmdir()


def digest(*parts: object) -> str:
    """A key for whatever depends on just these arrays and plain values."""
    summed = hashlib.sha256()
    for part in parts:
        summed.update(
            np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else repr(part).encode()
        )
        summed.update(b"\0")
    return summed.hexdigest()


def keep(store: Store, key: str, arrays: Arrays) -> None:
    stream = io.BytesIO()
    np.savez(stream, allow_pickle=False, **arrays)
    store.put(key, stream.getvalue())


def recall(store: Store, key: str) -> Arrays | None:
    """Each array is read when it is asked for."""
    data = store.get(key)
    return None if data is None else np.load(io.BytesIO(data))
