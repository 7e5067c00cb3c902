"""Where a backup is written: a folder that is added to, or one file."""

import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from app.records.backup.layout import CHUNKS, FOLDER_PREFIX, SNAPSHOTS, Place
from app.records.faults import disk_faults
from app.records.sealed import PARTIAL, make_durable_folder, write_durably
from app.records.store import FILES
from resources.files import replacing
from resources.language import UserError, text


class Destination(Protocol):
    @property
    def root(self) -> Place: ...
    @property
    def held(self) -> set[str]: ...
    def put(self, name: str, data: bytes) -> None: ...
    def get(self, name: str) -> bytes: ...


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        make_durable_folder(root)
        self.held: set[str] = set()
        for folder, _, names in os.walk(root):
            within = Path(folder).relative_to(root).as_posix()
            if within.split("/")[0] in (CHUNKS, FILES):
                self.held.update(f"{within}/{name}" for name in names if not name.startswith("."))
            for name in names:
                if name.startswith(".") and Path(name).match(PARTIAL):
                    Path(folder, name).unlink()

    def put(self, name: str, data: bytes) -> None:
        write_durably(self.root / name, data)
        self.held.add(name)

    def get(self, name: str) -> bytes:
        with (self.root / name).open("rb") as file:
            if hasattr(os, "posix_fadvise"):  # from the disk, and not from the system's memory of it
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            return file.read()

    def remove(self, name: str) -> None:
        (self.root / name).unlink(missing_ok=True)
        self.held.discard(name)


class OneFile:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.held: set[str] = set()

    @property
    def root(self) -> Place:
        return zipfile.Path(self._archive)

    def put(self, name: str, data: bytes) -> None:
        self._archive.writestr(name, data)
        self.held.add(name)

    def get(self, name: str) -> bytes:
        return self._archive.read(name)


@contextmanager
def destination(out: Path, store_id: str) -> Iterator[Destination]:
    """One file where `out` is named like a file, and otherwise a folder within it."""
    with disk_faults(out):
        if out.is_dir() or not out.suffix:
            own = f"{FOLDER_PREFIX}{store_id}"
            yield Folder(out if out.name == own else out / own)
            return
        if out.exists() and not (zipfile.is_zipfile(out) and _is_backup(out)):
            raise UserError(text("{path} already exists. Choose another name.", path=str(out)))
        with replacing(out) as partial, disk_faults(out.parent), zipfile.ZipFile(partial, "w") as archive:
            yield OneFile(archive)


def _is_backup(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return any(name.startswith(f"{SNAPSHOTS}/") for name in archive.namelist())
