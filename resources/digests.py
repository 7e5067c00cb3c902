"""The sum by which a file is known."""

import hashlib
from pathlib import Path

from resources.held_files import patiently


def file_digest(path: Path) -> str:
    with patiently(path.open, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
