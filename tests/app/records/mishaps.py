"""What can happen to a store and its backups, and a way to tell whether all of a store came back."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from app.records.backup.restore import restore
from app.records.records import open_records
from app.records.storage import schema
from app.records.storage.pages import PAGE_BYTES
from resources.sealing import unseal
from tests.app.records.clinic import DOCTOR, PASSWORD

A_MONTH_NS = 30 * 86_400 * 10**9
# A login, a backup and a restore each write to these.
_CHANGED_BY_USE = ("audit", "audit_head", "settings", "accounts")


def rot(path, at=None, bits=1):
    """As a disk does it: in place, and without a trace in the file's size or time."""
    before = path.stat()
    with path.open("r+b") as file:
        at = before.st_size // 2 if at is None else at % before.st_size
        file.seek(at)
        byte = file.read(1)[0]
        file.seek(at)
        file.write(bytes([byte ^ bits]))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def tamper(store, statements):
    """As someone does it who has opened the database with another program."""
    with store.write() as connection:
        for statement in statements.split(";"):
            connection.exec_driver_sql(statement)


def add_pack(folder, size=300_000):
    """A model pack that was installed a month ago."""
    path = folder / "packs" / "舌" / "model.onnx"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(os.urandom(size))
    written = path.stat().st_mtime_ns - A_MONTH_NS
    os.utime(path, ns=(written, written))
    return path


class Disk:
    """A backup disk. Unplugging it leaves its mount point behind, empty."""

    def __init__(self, mount_point):
        self.mount_point, self._away = mount_point, mount_point.with_name(f"{mount_point.name} unplugged")

    def unplug(self):
        self.mount_point.rename(self._away)
        self.mount_point.mkdir()

    def plug_in(self):
        """Returns what was written under the mount point meanwhile."""
        strays = list(self.mount_point.rglob("*"))
        shutil.rmtree(self.mount_point)
        self._away.rename(self.mount_point)
        return strays

    def unplugging_at(self, count):
        """A `step` that pulls the disk out when it has been called so often."""
        steps = iter(range(count, -1, -1))
        return lambda: self.unplug() if next(steps, None) == 0 else None

    @property
    def unplugged(self):
        return self._away.exists()


def everything(records):
    """Every row, every photo and report in the clear, the accounts, the settings and the packs."""
    with records.store.read() as connection:
        rows = {
            name: sorted(map(tuple, connection.execute(table.select())), key=repr)
            for name, table in schema.metadata.tables.items()
            if name not in _CHANGED_BY_USE
        }
        keys = connection.execute(schema.files.select()).all()
    paths = {row.name: records.folder / row.name for row in keys}
    stored = {
        row.name: paths[row.name].exists() and unseal(row.key, paths[row.name].read_bytes()) for row in keys
    }
    packs = {path.name: path.read_bytes() for path in records.folder.glob("packs/*/*")}
    return rows, stored, packs, records.accounts.all(), records.settings()


@contextmanager
def restored(source, secret=PASSWORD, password=PASSWORD):
    """On another computer."""
    with tempfile.TemporaryDirectory() as scratch:
        restore(source, Path(scratch), DOCTOR, secret)
        with open_records(Path(scratch), DOCTOR, password) as records:
            yield records


def everything_in(source, secret=PASSWORD):
    with restored(source, secret) as records:
        return everything(records)


def page_of(records, table):
    """An offset in the database file, within the first page of this table."""
    with records.store.snapshot() as connection:
        page = connection.exec_driver_sql(
            "SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)
        ).scalar()
    return (page - 1) * PAGE_BYTES + 1000
