"""Where a backup is written: a folder that is added to, or one file. Both read back what they write."""

import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from app.records.backup import layout
from app.records.backup.disks import MARKER, DiskAbsent
from app.records.backup.layout import CHUNKS, SNAPSHOTS, Snapshot
from app.records.storage.faults import DiskFault, disk_faults
from app.records.storage.location import LEDGER
from app.records.storage.sealed import PARTIAL, forget_cached, sync_folder, write_durably
from app.records.storage.store import FILES, Step
from resources.files import PRIVATE, sync
from resources.held_files import patiently
from resources.language import UserError, text
from resources.outputs import require_replaceable
from resources.scratch import scratch_folder


class Folder:
    """It must have its marker. Nothing is written or removed once that has gone, or is another's."""

    def __init__(self, root: Path) -> None:
        self.root, self._marker = root, patiently((root / MARKER).read_bytes)
        self.stored: set[str] = set()
        for folder, _, names in os.walk(root):
            within = Path(folder).relative_to(root).as_posix()
            if within.split("/")[0] in (CHUNKS, FILES):
                self.stored.update(f"{within}/{name}" for name in names if not name.startswith("."))
            for name in names:
                if name.startswith(".") and Path(name).match(PARTIAL):
                    patiently(Path(folder, name).unlink)

    def require_present(self) -> None:
        if layout.read(self.root, MARKER) != self._marker or not self.root.is_dir():
            raise DiskAbsent(self.root.parent)

    def put(self, name: str, data: bytes) -> None:
        self.require_present()
        write_durably(self.root / name, data, within=self.root)
        if layout.read(self.root, name) != data:
            self.remove(name)
            raise _read_back_error()
        self.stored.add(name)

    def remove(self, name: str) -> None:
        self.require_present()
        patiently((self.root / name).unlink, missing_ok=True)
        self.stored.discard(name)


class OneFile:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self.root = archive, zipfile.Path(archive)
        self.stored: set[str] = set()

    def put(self, name: str, data: bytes) -> None:
        self._archive.writestr(name, data)
        self.stored.add(name)


@contextmanager
def in_folder(root: Path) -> Iterator[Folder]:
    with disk_faults(root.parent):
        folder = Folder(root)
        try:
            yield folder
        finally:  # a disk that has gone is the cause of any other error
            folder.require_present()


@contextmanager
def in_one_file(out: Path, replaceable: Callable[[Snapshot], bool], step: Step) -> Iterator[OneFile]:
    """It replaces only a `replaceable` backup, and only once it has been read back."""
    ours, target = partial(_is_backup, replaceable), out.resolve()
    require_replaceable(out, ours)
    with disk_faults(out.parent), scratch_folder(target.parent) as scratch:
        (new := scratch / target.name).touch(PRIVATE)
        with patiently(zipfile.ZipFile, new, "w") as archive:
            yield (made := OneFile(archive))
        with patiently(new.open, "ab") as file:
            sync(file)
            forget_cached(file)
        try:
            with patiently(zipfile.ZipFile, new) as archive:
                for name in sorted(made.stored):
                    step()
                    archive.read(name)  # which compares its checksum
        except (KeyError, *layout.ZIP_FAULTS):
            raise _read_back_error() from None
        require_replaceable(out, ours)
        patiently(new.replace, target)
        sync_folder(target.parent)


def _is_backup(replaceable: Callable[[Snapshot], bool], path: Path) -> bool:
    """Not a folder that someone has zipped, which has more in it."""
    try:
        with patiently(zipfile.ZipFile, path) as archive:
            tops = {name.split("/")[0] for name in archive.namelist()}
            found = layout.snapshots(root := zipfile.Path(archive))
            alone = len(found) == 1 and tops <= {SNAPSHOTS, CHUNKS, FILES, LEDGER}
            return alone and replaceable(Snapshot.read(root, found[0]))
    except (UserError, *layout.ZIP_FAULTS):
        return False


def _read_back_error() -> UserError:
    return DiskFault(text("The backup disk gave back other data than was written. Replace it."))
