"""Assembling a snapshot in a staging folder, for a restore or for a check."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import sqlalchemy as sql

from app.records.access.login import colleagues
from app.records.access.rights import Account, Right
from app.records.backup import layout
from app.records.backup.layout import BackupPath, Contents, DamagedBackup, Snapshot
from app.records.maintenance.verify import is_consistent
from app.records.storage.faults import DamagedStore
from app.records.storage.keyring import Keyring, folded
from app.records.storage.pages import damaged_pages
from app.records.storage.schema import AnyRow, files
from app.records.storage.sealed import make_durable_folder
from app.records.storage.store import DATABASE, Step, Store
from resources.files import replacing
from resources.held_files import patiently
from resources.language import UserError, text


@dataclass(frozen=True)
class Access:
    key: bytes
    account: Account  # by name only, for the audit trail
    by_code: bool

    def is_administrator(self, store: Store) -> bool:
        """The recovery code outranks every account. This writes nothing, and needs no index."""
        administrators = [
            folded(it.account.name) for it in colleagues(store) if it.account.may(Right.ADMINISTER)
        ]
        return self.by_code or folded(self.account.name) in administrators

    def require_administrator(self, store: Store) -> None:
        if not self.is_administrator(store):
            raise UserError(Right.ADMINISTER.value)


class Credentials:
    """A name, with a password or a recovery code.

    The second secret is for the other one of two keyrings, and is asked for only once the first has worked.
    """

    def __init__(self, name: str, secret: str, other_secret: Callable[[], str] = str) -> None:
        self._account, self._secret = Account(name, frozenset()), secret
        self._other_secret, self._worked = cache(other_secret), False

    def open(self, keyring: Keyring) -> Access | None:
        access = self.try_first(keyring)
        return access or (self._try(keyring, self._other_secret()) if self._worked else None)

    def try_first(self, keyring: Keyring) -> Access | None:
        access = self._try(keyring, self._secret)
        self._worked |= access is not None
        return access

    def require(self, snapshot: Snapshot, name: str) -> Access:
        if access := self.open(snapshot.keyring):
            return access
        if snapshot.keyring.damaged:
            raise DamagedBackup(name)
        raise UserError(
            text("That is neither this backup's recovery code nor a password of one of its accounts.")
        )

    def _try(self, keyring: Keyring, secret: str) -> Access | None:
        with suppress(UserError):
            return Access(keyring.recover(secret), self._account, by_code=True)
        with suppress(UserError):
            return Access(keyring.unlock(self._account.name, secret), self._account, by_code=False)
        return None


def assemble(root: BackupPath, name: str, contents: Contents, key: bytes, stage: Path, step: Step) -> Store:
    """All but the photos and reports, checked and open. `name` is the snapshot's."""
    for file_name, chunks in contents.chunks.items():
        make_durable_folder((stage / file_name).parent)
        with replacing(stage / file_name) as partial, patiently(partial.open, "wb") as file:
            for chunk in chunks:
                step()
                if (data := layout.read_chunk(root, key, chunk)) is None:
                    raise DamagedBackup(layout.chunk_path(chunk))
                file.write(data)
    if next(damaged_pages(stage / DATABASE, key, step), None) is None:
        with suppress(DamagedStore), ExitStack() as undo:
            store = undo.enter_context(closing(Store(stage, key)))
            with store.read() as connection:
                if is_consistent(connection, step):
                    undo.pop_all()
                    return store
    raise DamagedBackup(name)


def file_rows(store: Store) -> list[AnyRow]:
    with store.read() as connection:
        return list(connection.execute(sql.select(*files.c["name", "owner_id", "sealed_sha256"])))
