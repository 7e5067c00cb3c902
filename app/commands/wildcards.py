"""`*.jpg` on the command line, which the shells of Windows pass on as it is typed."""

import glob
import sys
from collections.abc import Iterable, Iterator


def expanded(names: Iterable[str]) -> Iterator[str]:
    """A pattern that matches nothing stays, and is then reported as a missing file."""
    for name in names:
        is_pattern = sys.platform == "win32" and ("*" in name or "?" in name)  # no file's name has either
        matches = glob.glob(name.replace("[", "[[]")) if is_pattern else []  # noqa: PTH207 - it may be absolute
        yield from sorted(matches) or [name]
