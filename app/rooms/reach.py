"""The way to the records for a command: in its folder, through the program that has them open, or paired."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from filelock import FileLock

from app.records.records import Records, open_records
from app.records.storage.faults import disk_faults
from app.records.storage.store import FolderInUse
from app.rooms.addresses import Address
from app.rooms.folder import SERVER_KEY, Pairing, is_paired
from app.rooms.host import DOOR, KNOCK, VISITING
from resources.files import PRIVATE
from resources.held_files import patiently

_ANSWER_S = 5  # a window that has to load the server's libraries first takes one


@contextmanager
def reach_records(folder: Path, name: str, password: str) -> Iterator[Records]:
    with ExitStack() as stack:
        try:
            own = None if is_paired(folder) else stack.enter_context(open_records(folder, name, password))
        except FolderInUse:
            with disk_faults(folder):
                stack.enter_context(FileLock(folder / VISITING, mode=PRIVATE))  # commands take turns
                if (address := _knock(folder)) is None:
                    raise
            yield _through_server(stack, folder, address, name, password)
        else:
            yield own or _through_server(stack, folder, None, name, password)


def _knock(folder: Path) -> Address | None:
    """None if the program is another command, which serves nobody."""
    patiently((folder / DOOR).unlink, missing_ok=True)
    (knock := folder / KNOCK).touch(PRIVATE)
    deadline = time.monotonic() + _ANSWER_S
    while knock.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    patiently(knock.unlink, missing_ok=True)
    return Address.parse(patiently((folder / DOOR).read_text, "utf-8")) if (folder / DOOR).exists() else None


def _through_server(stack: ExitStack, folder: Path, own: Address | None, name: str, password: str) -> Records:
    """On the records' own PC, reading the server's key is what pairs a command."""
    from app.rooms.certificates import ServerIdentity
    from app.rooms.link import Link
    from app.rooms.remote import log_in

    if own:
        link = Link(folder, Pairing(own, ServerIdentity(folder).certificate, bytes(32), ""), SERVER_KEY)
    else:
        link = Link(folder)
    return log_in(stack.enter_context(closing(link)), name, password)
