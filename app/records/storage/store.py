"""The open data folder: its lock, its database and its encrypted files. It knows nothing of rights."""

import os
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import msgspec
import sqlalchemy as sql
import sqlcipher3
from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy.dialects.sqlite import insert

from app.records.storage import faults, schema
from app.records.storage.index.refresh import refresh
from app.records.storage.location import BACKUP_LOG, KEYS, LEDGER, REPLACED, has_records
from app.records.storage.presence import Presence
from app.records.storage.recent import Recent
from app.records.storage.schema import AnyRow
from app.records.storage.sealed import PARTIAL, SealedFile, digest, new_key, subkey, write_durably
from resources.files import PRIVATE, PRIVATE_FOLDER
from resources.held_files import patiently, wait_until_free
from resources.language import UserError, text
from resources.sealing import seal

DATABASE = "records.db"
FILES = "files"
CACHE = "cache"
LOCK = "lock"
STORE_FILES = (KEYS, f"{DATABASE}*", FILES, CACHE, f"{REPLACED}*", LEDGER, BACKUP_LOG, LOCK)  # as patterns
SETTINGS = "settings"  # the clinic's own, among the rows of that table

Clock: TypeAlias = Callable[[], datetime]
Step: TypeAlias = Callable[[], object]  # called often during long work, which it stops by raising
Value = TypeVar("Value")


class NewerStore(UserError):
    def __init__(self) -> None:
        super().__init__(
            text("These records come from a newer version of Wangzhen and were left untouched. Update it.")
        )


class FolderInUse(UserError):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            text("Another copy of Wangzhen is using {folder}. Close it first.", folder=str(folder))
        )


def local_time() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


def new_id() -> str:
    """A day's ids sort together, so a day changes few pages of an index, and its backup is small."""
    return f"{date.today().toordinal():05x}{secrets.token_hex(10)}"


def file_prefix(owner_id: str) -> str:
    """How the names of an owner's files begin. So an erasure finds them in a backup without any key."""
    return f"{FILES}/{owner_id[-2:]}/{owner_id}"


def keep_private(folder: Path) -> None:
    """Close the records to the computer's other users. The keyring is worth guessing passwords against."""
    # Windows and memory sticks have no such modes, and another's folder keeps its own.
    with suppress(OSError):
        folder.chmod(folder.stat().st_mode & PRIVATE_FOLDER)
        for path in folder.iterdir() if os.name == "posix" else ():
            if any(map(path.match, STORE_FILES)):
                _tighten(path)


def _tighten(path: Path) -> None:
    """A folder comes after its contents, so one that is private need not be looked into again."""
    if not path.is_symlink() and (mode := path.stat().st_mode) & 0o077:
        for entry in path.iterdir() if path.is_dir() else ():
            _tighten(entry)
        path.chmod(mode & PRIVATE_FOLDER)


def lock_folder(folder: Path) -> BaseFileLock:
    """The system frees the lock when its process ends, so a crash leaves none behind."""
    lock = FileLock(folder / LOCK, mode=PRIVATE, blocking=False, thread_local=False)
    with faults.disk_faults(folder):
        for _ in range(2):
            with suppress(Timeout):
                lock.acquire()
                return lock
            wait_until_free(folder / LOCK)  # a scanner that holds the file looks like another copy
    raise FolderInUse(folder)


class Store:
    """Safe to use from any thread. Writers take turns; readers never wait."""

    def __init__(
        self,
        folder: Path,
        key: bytes,
        clock: Clock = local_time,
        *,
        create: bool = False,
        upgrade: bool = True,
        lock: BaseFileLock | None = None,
    ) -> None:
        """Without `upgrade`, opening changes nothing. `lock` is the folder's, where the caller holds it."""
        self.folder, self.key, self.now = folder, key, clock
        self.writing = threading.RLock()
        self.copying = threading.RLock()  # held by a backup or an export, so that no erasure comes between
        self.backing_up, self.importing = threading.Lock(), threading.Lock()
        self.imports: dict[tuple[str, ...], Any] = {}  # those under way, between one request and the next
        self._uncommitted: list[Path] = []
        self._closed = False
        self._has_index = False  # until the schema is known to be today's
        self.room = ""  # this PC's own name in the audit trail, while it serves other rooms
        self.observers: list[Callable[[set[str]], object]] = []
        self.face_colours: dict[tuple[str, int], Any] = {}  # what `face_population` has already unpacked
        # Examined photos take 5 MB each. A single PC needs its open visit's. A department also needs those of
        # the patients who wait for a physician, and of each room's open visit.
        self.recent_photos = Recent(4, lambda: 28 + 2 * rooms if (rooms := len(self.presence.rooms)) else 0)
        self.recent_results, self.recent_readers = Recent(200), Recent(2000)
        self.presence = Presence(self.announce)
        self.on_close = ExitStack()
        self._engine = _engine(folder / DATABASE, key)
        with ExitStack() as undo:
            self._lock = lock or lock_folder(folder)
            if lock:
                lock.acquire()  # it counts, so closing leaves it with the caller
            undo.callback(self._release)
            if create:
                self._create_schema()
            elif upgrade:
                self.upgrade_schema()
            self._has_index = not self._is_older()
            keep_private(folder)
            undo.pop_all()

    @contextmanager
    def read(self) -> Iterator[sql.Connection]:
        with self._database_faults(), self._engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[sql.Connection]:
        """All or nothing, files included, and on the disk when it ends."""
        with self.writing, self._faults(), self._engine.connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            self._uncommitted = []
            try:
                yield connection
                if self._has_index:
                    refresh(connection)
            except BaseException:
                for path in self._uncommitted:
                    patiently(path.unlink, missing_ok=True)
                raise
            connection.commit()  # if this fails it may still have reached the disk, so the files stay

    def announce(self, ids: set[str]) -> None:
        """Tell the observers, on the writer's thread, which patients and visits have changed."""
        for observer in list(self.observers) if ids else ():
            observer(ids)

    def keep_file(self, connection: sql.Connection, owner_id: str, data: bytes) -> str:
        """Encrypt with a key of its own, held only by its row: without the row, the file is noise."""
        name, key = f"{file_prefix(owner_id)}-{secrets.token_hex(4)}", new_key()
        sealed = seal(key, data)
        self._uncommitted.append(self.folder / name)
        write_durably(self.folder / name, sealed)
        sums = {"sha256": digest(data), "sealed_sha256": digest(sealed), "sealed_bytes": len(sealed)}
        connection.execute(schema.files.insert(), {"name": name, "owner_id": owner_id, "key": key, **sums})
        return name

    def file(self, row: AnyRow) -> SealedFile:
        """From a row that has a `file` column and is joined with `files`."""
        return SealedFile(str(self.folder / row.file), row.key, row.sha256)

    @contextmanager
    def snapshot(self) -> Iterator[sql.Connection]:
        """While this lasts, the database file is complete and no byte of it changes. Writers use the log."""
        with ExitStack() as reading:
            with self.writing:
                if not self.checkpoint():
                    raise UserError(text("The records are busy. Try again in a moment."))
                connection = reading.enter_context(self.read())
                connection.exec_driver_sql("PRAGMA page_count").all()  # a read begins at its first query
            yield connection

    def checkpoint(self) -> bool:
        """Move the write-ahead log into the database file. False if a reader held it up."""
        with self.writing, self._faults(), self._engine.connect() as connection:
            return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]

    def remove_partial_files(self) -> None:
        with self.writing, self._faults():
            for path in self.folder.glob(f"{FILES}/*/{PARTIAL}"):
                patiently(path.unlink)

    def upgrade_schema(self) -> None:
        if self._is_older():
            from app.records.storage import migrations

            with self.write() as connection:
                migrations.upgrade(connection, self.key)
            self._has_index = True

    def close(self) -> None:
        with self.on_close, self.copying, self.writing:
            self._release()

    def _release(self) -> None:
        if not self._closed:
            self._closed = True
            self._engine.dispose()
            self._lock.release()

    def _create_schema(self) -> None:
        if has_records(self.folder) or (self.folder / FILES).exists():
            raise UserError(text("There are already records in {folder}.", folder=str(self.folder)))
        with self._faults():
            # Of a first start that was cut short, or else of records that lost their keys. Never deleted.
            aside = secrets.token_hex(4)
            for path in self.folder.glob(f"{DATABASE}*"):
                patiently(path.rename, path.with_name(f"{REPLACED}{aside}-{path.name}"))
            (self.folder / DATABASE).touch(PRIVATE)  # SQLite gives its other files the same mode
        with self._faults(), self._engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with self.write() as connection:
            schema.metadata.create_all(connection, checkfirst=False)
            connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
            connection.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (schema.HEAD,))

    def _is_older(self) -> bool:
        if not (self.folder / DATABASE).exists():
            raise faults.DamagedStore(self.folder)
        with self.read() as connection:
            revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar_one()
        if revision == schema.HEAD:
            return False
        from app.records.storage import migrations

        if not migrations.is_known(revision):
            raise NewerStore
        return True

    @contextmanager
    def _faults(self) -> Iterator[None]:
        with faults.disk_faults(self.folder), self._database_faults():
            yield

    @contextmanager
    def _database_faults(self) -> Iterator[None]:
        if self._closed:  # a late job would otherwise open the database again, without the lock
            raise faults.DiskFault(text("The records have been closed."))
        try:
            yield
        except (sql.exc.IntegrityError, sql.exc.ProgrammingError):
            raise  # our mistake, not the disk's
        except sql.exc.DatabaseError as error:
            cause = str(error.orig)
            if "full" in cause:
                raise faults.disk_full(self.folder) from None
            if "readonly" in cause or "unable to open" in cause:
                raise faults.read_only(self.folder) from None
            if "I/O" in cause or "locked" in cause:
                raise faults.unusable(self.folder, cause) from None
            raise faults.DamagedStore(self.folder) from None


def database_key(key: bytes) -> bytes:
    return subkey(key, "database")


def _engine(path: Path, key: bytes) -> sql.Engine:
    def connect() -> sqlcipher3.Connection:
        wait_until_free(path)  # SQLite waits only a second, and may then open it for reading alone
        # No isolation level: the driver's own transactions would leave CREATE TABLE outside.
        connection = sqlcipher3.connect(path, isolation_level=None, check_same_thread=False, timeout=10)
        connection.execute(f"PRAGMA key = \"x'{database_key(key).hex()}'\"")
        for pragma in ("cipher_log_level = NONE", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")
        connection.execute("PRAGMA temp_store = MEMORY")  # a temporary file would not be encrypted
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # or macOS leaves a commit in the disk's own cache
        return connection

    def give_up_connection(fault: sql.engine.ExceptionContext) -> None:
        """After one damaged page, SQLCipher fails every query on that connection."""
        if type(fault.original_exception) is sqlcipher3.DatabaseError:
            fault.is_disconnect = True

    engine = sql.create_engine(
        "sqlite://",
        module=sqlcipher3.dbapi2,
        creator=connect,
        poolclass=sql.QueuePool,
        pool_size=32,  # made only as rooms need them, and then kept, since each has to read the schema
        pool_use_lifo=True,
        max_overflow=-1,  # however many rooms read at once, the writer must get a connection
        hide_parameters=True,
    )
    sql.event.listen(engine, "handle_error", give_up_connection)
    return engine


def upsert(connection: sql.Connection, table: sql.Table, **row: object) -> None:
    connection.execute(_upsert(table, tuple(row)), row)


@cache
def _upsert(table: sql.Table, names: tuple[str, ...]) -> sql.Insert:
    """Built once, since building it takes longer than running it."""
    new = insert(table)
    return new.on_conflict_do_update(list(table.primary_key), set_={it: new.excluded[it] for it in names})


def get_setting(connection: sql.Connection, name: str, kind: type[Value]) -> Value | None:
    json = connection.scalar(sql.select(schema.settings.c.json).where(schema.settings.c.name == name))
    return None if json is None else msgspec.json.decode(json, type=kind)


def put_setting(connection: sql.Connection, name: str, value: object) -> None:
    upsert(connection, schema.settings, name=name, json=msgspec.json.encode(value))
