"""Restoring. All is put together and checked to one side; only then does it take the records' place."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from app.records.access.session import transaction_as
from app.records.backup import layout
from app.records.backup.later_changes import keep_later_changes, numbers_given
from app.records.backup.layout import BackupPath, Contents, Snapshot
from app.records.backup.live import open_live, open_replaced
from app.records.backup.mending import whole_copy
from app.records.backup.staging import Credentials, assemble, file_rows
from app.records.backup.status import LOG
from app.records.maintenance.damage import name_lost
from app.records.maintenance.verify import audit_problems
from app.records.patients.registry import skip_numbers
from app.records.storage.erasure import add_to_ledger, erase, erased_ids
from app.records.storage.faults import disk_faults
from app.records.storage.keyring import Keyring
from app.records.storage.location import KEYS, REPLACED, has_records, refuse_inside
from app.records.storage.sealed import make_durable_folder, sync_folder, write_durably
from app.records.storage.spare_keyring import current_keyring, readable_keyring
from app.records.storage.store import (
    CACHE,
    DATABASE,
    FILES,
    LOCK,
    Store,
    keep_private,
    local_time,
    lock_folder,
)
from resources.language import Text, UserError, text

_STAGE = ".restoring"


@dataclass(frozen=True)
class Restored:
    made_at: datetime
    replaced: Path | None  # where the records that were there now lie
    lost: list[Text]  # photos and reports that were damaged in the backup
    carried: bool  # all that had been refused, frozen or disabled in the replaced records still is
    trail_broken: bool

    def lines(self) -> list[Text]:
        lines = [text("Restored the backup of {time}.", time=f"{self.made_at:%Y-%m-%d %H:%M}")]
        if self.replaced:
            lines.append(text("What it replaced is kept in {folder}.", folder=str(self.replaced)))
        if not self.carried:
            lines.append(
                text(
                    "Later changes could not all be read. "
                    "Repeat any withdrawal of consent, freeze, move of a visit or change of account made "
                    "since that time."
                )
            )
        if self.trail_broken:
            lines.append(text("The audit trail is broken. Verify the records to see where."))
        if self.lost:
            lines.append(text("Damaged photos or reports that are missing: {count}.", count=len(self.lost)))
        return lines


def restore(
    source: Path,
    folder: Path,
    name: str,
    secret: str,
    despite_damage: bool = False,
    step: Callable[[], object] = lambda: None,
    other_secret: Callable[[], str] = str,
) -> Restored:
    """`secret` is an administrator's password, or the recovery code.

    Records in `folder` that can be opened need a current one of theirs, and that opens all their backups.
    Another station's backup needs one of its own as well; `other_secret` is then asked for the second.
    """
    refuse_inside(source, folder)
    credentials = Credentials(name, secret, other_secret)
    with layout.opened(source) as (root, place), disk_faults(folder), ExitStack() as ending:
        snapshot = Snapshot.read(root, place)
        if not has_records(folder):  # so that a wrong secret leaves nothing behind
            credentials.require(snapshot, place)
        make_durable_folder(folder)
        lock, stage = lock_folder(folder), folder / _STAGE
        ending.callback(lock.release)
        ending.callback(shutil.rmtree, stage, ignore_errors=True)
        shutil.rmtree(stage, ignore_errors=True)
        live = open_live(folder, lock, credentials, snapshot.keyring)
        with ExitStack() as stores:
            earlier = [stores.enter_context(closing(live))] if live else []
            keyring = live.keyring if live else readable_keyring(folder)
            own = keyring if keyring and keyring.same_store(snapshot.keyring) else None
            current = own and credentials.open(own)
            access, vouched = current or credentials.require(snapshot, place), bool(live and own)
            contents = snapshot.contents(access.key)
            store = stores.enter_context(closing(assemble(root, place, contents, access.key, stage, step)))
            # Of records that do not open, the keyring still knows who was disabled, and the latest passwords.
            outlives = own and current and not live and _is_newer(folder / KEYS, contents)
            _install(own if own and outlives else snapshot.keyring, store)
            add_to_ledger(stage, set().union(*map(erased_ids, [root, folder, *folder.glob(f"{REPLACED}*")])))
            if not vouched and (replaced := open_replaced(folder, access.key)):
                earlier.append(stores.enter_context(closing(replaced)))
            with transaction_as(store, access.account) as tx:
                skip_numbers(tx, max(map(numbers_given, earlier), default=0))
            complete = [keep_later_changes(each, store, access.account) for each in earlier]
            if not earlier:
                erase(store, erased_ids(stage))
            if not vouched:
                access.require_administrator(store)
            lost = _copy_files([root, folder] if despite_damage else [root], store, step)
            if not despite_damage and (unexpected := set(lost) - contents.lost):
                raise _damaged_copy(min(unexpected))
            with transaction_as(store, access.account) as tx:
                tx.log("restored", detail=contents.made_at.isoformat())
            missing, trail_broken = name_lost(store, lost), bool(audit_problems(store, step))
        kept = _take_place(stage, folder)
        keep_private(folder)
    return Restored(contents.made_at, kept, missing, live is not None and all(complete), trail_broken)


def _is_newer(path: Path, contents: Contents) -> bool:
    return path.stat().st_mtime >= contents.made_at.timestamp()


def _install(keyring: Keyring, store: Store) -> None:
    if not keyring.damaged:
        keyring.save(store.folder)
    current_keyring(store)  # which takes the database's copy in place of a damaged one


def _damaged_copy(name: str) -> UserError:
    return UserError(
        text(
            "The backup's copy of {name} is damaged. Nothing was changed. "
            "Restore despite damage to get everything else.",
            name=name,
        )
    )


def _copy_files(sources: list[BackupPath], store: Store, step: Callable[[], object]) -> list[str]:
    """Returns those that no source has whole."""
    lost = []
    for row in file_rows(store):
        step()
        if (data := whole_copy(sources, row)) is None:
            lost.append(row.name)
        else:
            write_durably(store.folder / row.name, data)
    return lost


def _take_place(stage: Path, folder: Path) -> Path | None:
    """The keyring leaves first and arrives last, so that a mixture of the two is never opened."""

    def movable(place: Path) -> list[Path]:
        entries = [
            it for it in place.iterdir() if it.name not in (LOCK, _STAGE) and not it.match(f"{REPLACED}*")
        ]
        return sorted(entries, key=lambda entry: entry.name != KEYS)

    arriving = movable(stage)
    ours = {entry.name for entry in arriving} | {FILES, CACHE, LOG, f"{DATABASE}-wal", f"{DATABASE}-shm"}
    leaving = [entry for entry in movable(folder) if entry.name in ours]
    kept = None
    if leaving:
        kept = Path(tempfile.mkdtemp(prefix=f"{REPLACED}{local_time():%Y%m%d}-", dir=folder))
        for entry in leaving:
            entry.rename(kept / entry.name)
    for entry in reversed(arriving):
        entry.rename(folder / entry.name)
    sync_folder(folder)
    return kept
