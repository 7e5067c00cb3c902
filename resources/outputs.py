"""Files that a user asks for. Each appears whole and private, and replaces only its writer's earlier output.

Until it is whole, an output has no name on the disk, so that a kill or a power cut leaves nothing to read.
Where a file cannot be nameless, it passes through a `scratch_folder`.
"""

import io
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from resources.files import (
    PRIVATE,
    is_vacant,
    make_folder,
    refuse_overwriting,
    sync,
    try_writing,
    write_faults,
)
from resources.held_files import patiently, require_free
from resources.language import UserError, text
from resources.scratch import scratch_folder

Recogniser: TypeAlias = Callable[[Path], bool]  # is this file the writer's own earlier output?

_OPEN_FILES = Path("/proc/self/fd")
_SPARE_DESCRIPTORS = 512  # for the rest of the program


def nothing(path: Path) -> bool:
    return False


def agreed(path: Path) -> bool:
    """For a name from a save dialog, which has asked the user before giving that of an existing file."""
    return True


def check_output(path: Path, ours: Recogniser = nothing, inputs: Iterable[Path | None] = ()) -> None:
    """Refuses now what `writing` would refuse only after the work."""
    refuse_overwriting([path], filter(None, inputs))
    with write_faults(path):
        require_replaceable(path, ours)
        try_writing(_behind_links(path).parent)


def require_replaceable(path: Path, ours: Recogniser = nothing) -> None:
    """An empty file, such as `mktemp` makes, has nothing to lose."""
    with write_faults(path), suppress(FileNotFoundError):
        found = path.stat()
        if not stat.S_ISREG(found.st_mode) or (found.st_size and not _is_ours(path, ours)):
            raise UserError(
                text(
                    "{path} already exists, and is not as this command wrote it. Choose another name.",
                    path=str(path),
                )
            )
        if not found.st_mode & stat.S_IWUSR:
            raise UserError(text("{path} is read-only. Choose another name.", path=str(path)))


def _is_ours(path: Path, ours: Recogniser) -> bool:
    require_free(path)  # an earlier result is often still open in Excel
    return patiently(ours, path)


@contextmanager
def writing(path: Path, ours: Recogniser = nothing, mode: int = PRIVATE) -> Iterator[BinaryIO]:
    """A file that takes the name `path` when the block ends. A failure leaves what was there."""
    check_output(path, ours)
    target = _behind_links(path)
    with write_faults(path), _nameless(target.parent, mode) or io.BytesIO() as file:
        yield file
        if isinstance(file, io.BytesIO):
            with scratch_folder(target.parent) as scratch:
                _create(scratch / target.name, file.getvalue(), mode)
                require_replaceable(path, ours)
                patiently((scratch / target.name).replace, target)
        else:
            sync(file)
            require_replaceable(path, ours)  # again, as the work may have taken an hour
            # A link cannot replace, and a second name could be left behind.
            patiently(target.unlink, missing_ok=True)
            _link(file, target)


def write_output(path: Path, data: bytes, ours: Recogniser = nothing, mode: int = PRIVATE) -> None:
    with writing(path, ours, mode) as file:
        file.write(data)


@contextmanager
def writing_many(parent: Path, *names: str) -> Iterator[Callable[[str, bytes], None]]:
    """New files and folders of these names in `parent`, which appear in this order when the block ends.

    Yields `write(name, data)`, for names such as "visits.csv" and "visits_photos/1.png". One of `names`
    under which nothing was written becomes an empty folder.
    """
    targets = [parent / name for name in names]
    with write_faults(parent), ExitStack() as stack:
        _require_vacant(targets)
        make_folder(parent)
        scratch = stack.enter_context(scratch_folder(parent))
        held: dict[Path, BinaryIO] = {}
        most_held = _most_open_files() - _SPARE_DESCRIPTORS

        def write(name: str, data: bytes) -> None:
            with write_faults(parent):
                make_folder((scratch / name).parent)
                if len(held) < most_held and (file := _nameless(parent, PRIVATE)):
                    held[scratch / name] = stack.enter_context(file)
                    file.write(data)
                    sync(file)
                else:
                    _create(scratch / name, data, PRIVATE)

        yield write
        _require_vacant(targets)
        for path, file in held.items():
            _link(file, path)
        for target in targets:
            if not (scratch / target.name).exists():
                make_folder(scratch / target.name)
            if target.is_dir():
                patiently(target.rmdir)  # Windows replaces no folder, even an empty one
            patiently(target.unlink, missing_ok=True)
            patiently((scratch / target.name).replace, target)


def _require_vacant(paths: Iterable[Path]) -> None:
    for path in paths:
        if not is_vacant(path):
            raise UserError(text("{path} already exists. Choose another name.", path=str(path)))


def _behind_links(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _nameless(folder: Path, mode: int) -> BinaryIO | None:
    """None outside Linux, and on such file systems as a memory stick's or a network's."""
    if sys.platform == "linux" and _OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode), "wb")
    return None


def _link(file: BinaryIO, path: Path) -> None:
    open_files = os.open(_OPEN_FILES, os.O_RDONLY)  # only given a folder does Python follow the link in it
    try:
        os.link(str(file.fileno()), path, src_dir_fd=open_files)
    finally:
        os.close(open_files)


def _create(path: Path, data: bytes, mode: int) -> None:
    path.touch(mode, exist_ok=False)
    with patiently(path.open, "wb") as file:
        file.write(data)
        sync(file)


def _most_open_files() -> int:
    if sys.platform != "linux":
        return 0
    import resource

    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    return most
