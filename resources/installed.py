"""Whether a shipped file is still as it was installed, by the sums that every wheel records."""

import base64
import csv
import hashlib
from functools import cache
from pathlib import Path

from resources import FOLDER
from resources.held_files import patiently
from resources.language import UserError, text


def require_as_installed(path: Path, content: memoryview) -> None:
    """A network with a bad sector in it still loads, and gives other answers."""
    if expected := _sums(FOLDER.parent).get(path):
        found = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
        if found != expected:
            raise UserError(text("{path} is damaged. Install Wangzhen again.", path=str(path)))


@cache
def _sums(packages: Path) -> dict[Path, str]:
    """A checkout has none. `importlib.metadata` would take longer than the sums themselves."""
    return {
        packages / row[0]: row[1].removeprefix("sha256=")
        for record in packages.glob("wangzhen-*.dist-info/RECORD")
        for row in csv.reader(patiently(record.read_text, "utf-8", "replace").splitlines())
        if len(row) > 1 and row[0].startswith(f"{FOLDER.name}/") and row[1].startswith("sha256=")
    }
