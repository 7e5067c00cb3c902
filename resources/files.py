"""Reading a user's file, and writing one whole or not at all."""

import os
import secrets
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import IO

from resources.held_files import is_in_use, patiently, remove_tree
from resources.language import Text, UserError, text

PRIVATE, SHARED = 0o600, 0o666  # the user's alone; and as the user's other files are
# On Windows a folder takes the rights of its parent. Given 0o700, Python would make one that no other PC can
# open, which loses a backup, and that even its user cannot open if it was made "as administrator".
PRIVATE_FOLDER = 0o777 if sys.platform == "win32" else 0o700
_USUAL_CAUSES = (
    text("Permission denied"),
    text("No space left on device"),
    text("Read-only file system"),
    text("No such file or directory"),
)


def read_limited(path: Path, most_bytes: int, if_missing: Text) -> bytes:
    try:
        if path.stat().st_size > most_bytes:
            raise UserError(
                text("{name} is larger than {limit} MB.", name=path.name, limit=most_bytes // 10**6)
            )
        return patiently(path.read_bytes)
    except FileNotFoundError:
        raise UserError(if_missing) from None
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from None


def unreadable(path: Path, error: Exception) -> UserError:
    return UserError(text("{path} cannot be read: {cause}.", path=str(path), cause=cause_of(error)))


def cause_of(error: Exception) -> Text | str:
    """The C library speaks English whatever the user does, and a Chinese Windows adds a full stop."""
    words = getattr(error, "strerror", None) or str(error)
    return next((cause for cause in _USUAL_CAUSES if cause.english == words), words.rstrip("。"))


def in_use(path: Path) -> Text:
    return text("{path} is open in another program. Close it there, and try again.", path=str(path))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A new file beside `path`, which takes its place once written. A failure leaves what was there.

    A kill leaves the new file behind, so patients' data in the clear goes through `resources.outputs`.
    """
    partial = path.parent / f".{secrets.token_hex(6)}.partial{path.suffix}"
    try:
        with write_faults(path):
            partial.touch(PRIVATE)
            yield partial
            with patiently(partial.open, "ab") as file:
                sync(file)
            patiently(partial.replace, path)
    finally:
        with suppress(OSError):
            patiently(partial.unlink)


def write_whole(path: Path, data: bytes) -> None:
    with replacing(path) as partial:
        patiently(partial.write_bytes, data)


def sync(file: IO[bytes]) -> None:
    """Returns once what was written is on the disk."""
    file.flush()
    if sys.platform == "darwin":  # its fsync leaves the data in the disk's own cache
        import fcntl

        with suppress(OSError):  # a network's disk has no such call
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)
            return
    os.fsync(file.fileno())


def refuse_overwriting(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    read = set(map(_identity, inputs))
    for path in outputs:
        if _identity(path) in read:
            raise UserError(text("{name} is an input, and would be overwritten.", name=path.name))


def _identity(path: Path) -> object:
    """The same under every name of one file, such as a link, or another letter case on Windows."""
    try:
        found = path.stat()
    except OSError:
        return os.path.realpath(path)
    return found.st_dev, found.st_ino


def make_folder(path: Path) -> None:
    """Each folder that this makes is the user's alone. One that exists stays as it is."""
    with write_faults(path):
        for folder in reversed([*takewhile(lambda each: not each.is_dir(), (path, *path.parents))]):
            folder.mkdir(mode=PRIVATE_FOLDER, exist_ok=True)


def is_vacant(path: Path) -> bool:
    """Absent, or an empty file or folder such as `mktemp` makes."""
    if path.is_dir():
        return not any(path.iterdir())
    return not path.exists() or (path.is_file() and not path.stat().st_size)


def require_writable(folder: Path) -> None:
    """Said before the work. A folder that is not there yet is not made."""
    with write_faults(folder):
        try_writing(nearest_existing(folder))


def nearest_existing(folder: Path) -> Path:
    """Or else the root, which on Windows may be a drive that is not plugged in."""
    upwards = (folder.absolute(), *folder.absolute().parents)
    return next(filter(Path.exists, upwards), upwards[-1])


def try_writing(folder: Path, data: bytes = b"") -> None:
    """Raises what making a file there would raise, and leaves nothing."""
    if sys.platform == "win32":  # where `tempfile`, refused by a folder, tries two thousand million names
        name = folder / f".{secrets.token_hex(6)}.trial"
        trial = os.fdopen(os.open(name, os.O_CREAT | os.O_EXCL | os.O_WRONLY | os.O_TEMPORARY), "wb")
    else:
        trial = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
    with trial:
        trial.write(data)


def new_folder(parent: Path, prefix: str) -> Path:
    """As `mkdtemp`, which on Windows has both the faults that `PRIVATE_FOLDER` and `try_writing` avoid."""
    folder = parent.absolute() / f"{prefix}{secrets.token_hex(4)}"
    folder.mkdir(mode=PRIVATE_FOLDER)
    return folder


@contextmanager
def temporary_folder(parent: Path, prefix: str) -> Iterator[Path]:
    folder = new_folder(parent, prefix)
    try:
        yield folder
    finally:
        remove_tree(folder, ignore_errors=True)


@contextmanager
def write_faults(path: Path) -> Iterator[None]:
    """Tells the user of whatever the system refuses while `path` is written."""
    try:
        yield
    except OSError as error:
        refused = text("{path} cannot be written: {cause}.", path=str(path), cause=cause_of(error))
        raise UserError(in_use(path) if is_in_use(error) else refused) from None


def names_a_file(out: Path) -> bool:
    """As against a folder. Neither need exist yet."""
    return bool(out.suffix) and not out.is_dir()


def on_same_disk(first: Path, second: Path) -> bool:
    return first.stat().st_dev == second.stat().st_dev
