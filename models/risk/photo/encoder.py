"""A pack's encoder, which other packs may hold too."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias
from weakref import WeakKeyDictionary

from models.network import Network
from models.risk.model_input import Rows
from models.subject import Subject


class Encoder:
    """It reads a part of a photo once, however many packs ask, and however often an answer is edited."""

    def __init__(self, file: Path) -> None:
        self.network = Network(file)
        self._read: WeakKeyDictionary[Subject, dict[str, Rows]] = WeakKeyDictionary()  # gone with the photo
        self._lock = threading.Lock()

    def once(self, subject: Subject, part: str, encode: Callable[[], Rows]) -> Rows:
        with self._lock:
            parts = self._read.setdefault(subject, {})
            if part not in parts:
                parts[part] = encode()
            return parts[part]


Encoders: TypeAlias = dict[str, Encoder]
"""By the SHA-256 of the file. Packs that left an encoder frozen hold the very same file."""
