"""Reading what the station keeps about a pack, in JSON files of its own."""

from pathlib import Path
from typing import TypeVar

import msgspec

from resources.held_files import patiently
from resources.language import Text, UserError

Stored = TypeVar("Stored")


def read_stored(file: Path, kind: type[Stored], if_damaged: Text) -> Stored:
    try:
        return msgspec.json.decode(patiently(file.read_bytes), type=kind)
    except (OSError, ValueError):
        raise UserError(if_damaged) from None
