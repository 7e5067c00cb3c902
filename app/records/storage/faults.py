"""A fault of the disk, told in one sentence."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from resources.files import cause_of, in_use
from resources.held_files import is_in_use
from resources.language import Text, UserError, text


class DiskFault(UserError):
    """It would strike the next row or file too, so a long job stops at it."""


class Unreachable(DiskFault):
    """In a paired room, the PC that keeps the records does not answer, or will not."""


class Unreadable(DiskFault):
    """What is stored cannot be read; neither space nor rights are lacking."""


class DamagedStore(Unreadable):
    def __init__(self, folder: Path) -> None:
        super().__init__(text("The records in {folder} are damaged. Restore a backup.", folder=str(folder)))


def disk_full(folder: Path) -> UserError:
    return DiskFault(
        text("The disk that holds {folder} is full. Free some space and try again.", folder=str(folder))
    )


def read_only(folder: Path) -> UserError:
    return DiskFault(
        text("{folder} is read-only, or this user may not use it. Nothing was changed.", folder=str(folder))
    )


def unusable(folder: Path, cause: Text | str) -> UserError:
    return Unreadable(text("{folder} cannot be used: {cause}.", folder=str(folder), cause=cause))


@contextmanager
def disk_faults(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise disk_full(folder) from None
        if is_in_use(error):
            raise DiskFault(in_use(Path(error.filename2 or error.filename or folder))) from None
        if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
            raise read_only(folder) from None
        raise unusable(folder, cause_of(error)) from None
