"""Finding the photos that a table names, though it was written on Windows and moved since."""

import os
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path, PureWindowsPath


class PhotoPaths:
    def __init__(self, folder: Path, cells: Iterable[str]) -> None:
        self._folder = folder
        self._listings: dict[Path, dict[str, list[str]]] = {}
        foreign = [path.parent.parts for path in map(_path, cells) if path.drive]
        # Below the folder that they all share, no part may be dropped: 001\t.jpg is not 002\t.jpg.
        self._shared_parts = len(
            list(takewhile(lambda level: len(set(level)) == 1, zip(*foreign, strict=False)))
        )

    def find(self, cell: str) -> Path:
        """Where the photo is, or else where the table says that it is."""
        path = _path(cell)
        written = self._folder / path.as_posix()
        if os.path.exists(written):  # noqa: PTH110 (Path.exists raises on a name that is too long)
            return written
        starts = range(1, self._shared_parts + 1) if path.drive else () if path.root else (0,)
        return next(filter(None, (self._in_any_case(path.parts[start:]) for start in starts)), written)

    def _in_any_case(self, parts: tuple[str, ...]) -> Path | None:
        found = self._folder
        for part in parts:
            names = [part] if part == ".." else self._listing(found).get(part.casefold(), [])
            if len(names) != 1 and part not in names:
                return None
            found /= part if part in names else names[0]
        return found

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            names = self._listings[folder] = {}
            for path in folder.glob("*"):
                names.setdefault(path.name.casefold(), []).append(path.name)
        return self._listings[folder]


def _path(cell: str) -> PureWindowsPath:
    return PureWindowsPath(cell.strip('"\u202a'))  # as Explorer's "Copy as path" and properties give it
