"""Restoring. The backup is assembled and checked in a staging folder, which then replaces the records."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from app.records.access.session import transaction_as
from app.records.backup import layout
from app.records.backup.existing import open_existing, open_replaced
from app.records.backup.later_changes import keep_later_changes, numbers_given
from app.records.backup.layout import BackupPath, Contents, Snapshot
from app.records.backup.repair import intact_copy
from app.records.backup.staging import Credentials, assemble, file_rows
from app.records.maintenance.verify import audit_problems
from app.records.patients.registry import skip_numbers
from app.records.storage.erasure import add_to_ledger, erase, erased_ids
from app.records.storage.faults import disk_faults
from app.records.storage.keyring import Keyring, readable_keyring, sync_keyring
from app.records.storage.location import BACKUP_LOG, KEYS, REPLACED, has_records, refuse_inside
from app.records.storage.schema import logins
from app.records.storage.sealed import make_durable_folder, sync_folder, write_durably
from app.records.storage.store import (
    CACHE,
    DATABASE,
    FILES,
    LOCK,
    Step,
    Store,
    keep_private,
    local_time,
    lock_folder,
)
from app.records.visits.lost_files import name_lost
from app.records.visits.outbox import pause_after_restore
from resources.files import new_folder
from resources.held_files import patiently, remove_tree
from resources.language import Text, UserError, text

_STAGE = ".restoring"


@dataclass(frozen=True)
class Restored:
    made_at: datetime
    replaced: Path | None  # where the replaced records are now
    lost: list[Text]  # photos and reports that were damaged in the backup
    carried: bool  # every refusal, freeze and disabled account of the replaced records was carried over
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
    step: Step = lambda: None,
    other_secret: Callable[[], str] = str,
) -> Restored:
    """`secret` is an administrator's password, or the recovery code.

    Records in `folder` that can be opened need a current one of theirs, and that opens all their backups.
    Another station's backup needs one of its own as well; `other_secret` is then asked for the second.
    """
    refuse_inside(source, folder)
    credentials = Credentials(name, secret, other_secret)
    with layout.opened(source) as (root, snapshot_name), disk_faults(folder), ExitStack() as cleanup:
        snapshot = Snapshot.read(root, snapshot_name)
        if not has_records(folder):  # so that a wrong secret leaves nothing behind
            credentials.require(snapshot, snapshot_name)
        make_durable_folder(folder)
        lock, stage = lock_folder(folder), folder / _STAGE
        cleanup.callback(lock.release)
        cleanup.callback(remove_tree, stage, ignore_errors=True)
        remove_tree(stage, ignore_errors=True)
        existing = open_existing(folder, lock, credentials, snapshot.keyring)
        with ExitStack() as stores:
            replaced_records = [stores.enter_context(closing(existing))] if existing else []
            keyring = existing.keyring if existing else readable_keyring(folder)
            own = keyring if keyring and keyring.same_store(snapshot.keyring) else None
            current = own and credentials.open(own)
            access = current or credentials.require(snapshot, snapshot_name)
            authorised = bool(existing and own)
            contents = snapshot.contents(access.key)
            store = assemble(root, snapshot_name, contents, access.key, stage, step)
            stores.callback(store.close)
            # Of records that do not open, the keyring still knows who was disabled, and the latest passwords.
            own_is_newer = own and current and not existing and _is_newer(folder / KEYS, contents)
            _install(own if own and own_is_newer else snapshot.keyring, store)
            add_to_ledger(stage, set().union(*map(erased_ids, [root, folder, *folder.glob(f"{REPLACED}*")])))
            if not authorised and (replaced := open_replaced(folder, access.key)):
                replaced_records.append(stores.enter_context(closing(replaced)))
            with transaction_as(store, access.account) as tx:
                skip_numbers(tx, max(map(numbers_given, replaced_records), default=0))
                pause_after_restore(tx)
            complete = [keep_later_changes(each, store, access.account) for each in replaced_records]
            if not replaced_records:
                erase(store, erased_ids(stage))
            if not authorised:
                access.require_administrator(store)
            lost = _copy_files([root, folder] if despite_damage else [root], store, step)
            if not despite_damage and (unexpected := set(lost) - contents.lost):
                raise _damaged_copy(min(unexpected))
            with transaction_as(store, access.account) as tx:
                tx.sql.execute(logins.update(), {"ended": True})  # some have ended since the backup
                tx.log("restored", detail=contents.made_at.isoformat())
            missing, trail_broken = name_lost(store, lost), bool(audit_problems(store, step))
        kept = _swap_in(stage, folder)
        keep_private(folder)
    return Restored(contents.made_at, kept, missing, existing is not None and all(complete), trail_broken)


def _is_newer(path: Path, contents: Contents) -> bool:
    return path.stat().st_mtime >= contents.made_at.timestamp()


def _install(keyring: Keyring, store: Store) -> None:
    if not keyring.damaged:
        keyring.save(store.folder)
    sync_keyring(store)  # which takes the database's copy in place of a damaged one


def _damaged_copy(name: str) -> UserError:
    return UserError(
        text(
            "The backup's copy of {name} is damaged. Nothing was changed. "
            "Restore despite damage to get everything else.",
            name=name,
        )
    )


def _copy_files(sources: list[BackupPath], store: Store, step: Step) -> list[str]:
    """Returns those that no source has intact."""
    lost = []
    for row in file_rows(store):
        step()
        if (data := intact_copy(sources, row)) is None:
            lost.append(row.name)
        else:
            write_durably(store.folder / row.name, data)
    return lost


def _swap_in(stage: Path, folder: Path) -> Path | None:
    """The keyring leaves first and arrives last, so that a mixture of the two is never opened."""

    def movable(parent: Path) -> list[Path]:
        entries = [
            it for it in parent.iterdir() if it.name not in (LOCK, _STAGE) and not it.match(f"{REPLACED}*")
        ]
        return sorted(entries, key=lambda entry: entry.name != KEYS)

    arriving = movable(stage)
    ours = {FILES, CACHE, BACKUP_LOG, f"{DATABASE}-wal", f"{DATABASE}-shm", *(it.name for it in arriving)}
    leaving = [entry for entry in movable(folder) if entry.name in ours]
    kept = None
    if leaving:
        kept = new_folder(folder, f"{REPLACED}{local_time():%Y%m%d}-")
        for entry in leaving:
            patiently(entry.rename, kept / entry.name)
    for entry in reversed(arriving):
        patiently(entry.rename, folder / entry.name)
    sync_folder(folder)
    return kept
