"""Knowing the backup disk. An unplugged disk can leave its folder behind, so a path proves nothing.

Each backup folder holds a marker, and the records remember where they have left one. If a location has had
a marker and now has none, its disk is absent, and nothing is written there.
"""

import os
import secrets
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sql
from msgspec import Struct, field

from app.records.backup import layout
from app.records.backup.status import read_log
from app.records.entities import Settings
from app.records.storage.faults import DiskFault, disk_faults
from app.records.storage.schema import audit
from app.records.storage.sealed import write_durably
from app.records.storage.store import SETTINGS, Store, get_setting, put_setting
from resources.files import names_a_file, on_same_disk
from resources.language import text

MARKER = "marker.txt"
KNOWN_DISKS = "backup disks"


class DiskAbsent(DiskFault):
    def __init__(self, location: Path) -> None:
        super().__init__(text("The backup disk is not at {folder}. Is it plugged in?", folder=str(location)))


class KnownDisks(Struct):
    # The locations that hold a backup folder. False where that is from before there were markers.
    locations: dict[str, bool] = field(default_factory=dict, name="places")
    # Where other disks than the records' have been mounted. This covers new names on them, and single files.
    mounts: set[str] = field(default_factory=set)


def require_disk(
    store: Store, store_id: str, location: Path, write_marker: bool, new_disk: bool = False
) -> None:
    """Refuses a location whose disk is absent, unless the user says that this is a `new_disk`.

    `write_marker` makes the station's folder and its marker there; a backup in one file needs neither.
    """
    root = layout.own_folder(location.absolute(), store_id)
    with disk_faults(location):
        known = known_disks(store)
        if not (root / MARKER).exists():
            above = [it for it in known.locations if _within(root, it)]
            locations = [it for it in above if not _is_there(store, store_id, known, it)]
            mounts = [it for it in known.mounts if _within(root, it) and not os.path.ismount(it)]
            if (locations or mounts) and not new_disk:
                raise DiskAbsent(location)
            known.locations = {it: marked for it, marked in known.locations.items() if it not in locations}
            known.mounts.difference_update(mounts)
            if write_marker:
                write_durably(root / MARKER, f"Wangzhen backup disk {secrets.token_hex(8)}\n".encode())
        if write_marker:
            known.locations[str(root.parent)] = True
        if (mount := _mount_point(location)) != _mount_point(store.folder):
            known.mounts.add(str(mount))
    # The records' own disk may be full, and then a backup matters most.
    with suppress(DiskFault), store.write() as connection:
        if known != get_setting(connection, KNOWN_DISKS, KnownDisks):
            put_setting(connection, KNOWN_DISKS, known)


def known_disks(store: Store) -> KnownDisks:
    with store.read() as connection:
        return get_setting(connection, KNOWN_DISKS, KnownDisks) or _before_markers(store, connection)


def _before_markers(store: Store, connection: sql.Connection) -> KnownDisks:
    """Records that have yet to leave a marker know the folder in their settings, and the latest one."""
    backed_up = sql.exists().where(audit.c.action.in_(("backup", "restored")))
    if not connection.scalar(sql.select(backed_up)):
        return KnownDisks()
    chosen = (get_setting(connection, SETTINGS, Settings) or Settings("")).backup_folder
    latest = read_log(store.folder).folder
    paths = [Path(it) for it in (chosen, "" if names_a_file(Path(latest)) else latest) if it]
    locations = [it.parent if it.name.startswith(layout.FOLDER_PREFIX) else it for it in paths]
    return KnownDisks(dict.fromkeys(map(str, locations), False))


def _is_there(store: Store, store_id: str, known: KnownDisks, location: str) -> bool:
    root = layout.own_folder(Path(location), store_id)
    if (root / MARKER).exists():
        return True
    # Snapshots without a marker are an older backup: a second disk's, or a stray one under the mount point.
    return bool(layout.snapshots(root)) and not (
        known.locations[location] and on_same_disk(root, store.folder)
    )


def _within(path: Path, folder: str) -> bool:
    return path.resolve().is_relative_to(Path(folder).resolve())


def _mount_point(path: Path) -> Path:
    path = path.resolve()
    return next(filter(os.path.ismount, (path, *path.parents)), Path(path.anchor))
