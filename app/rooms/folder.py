"""What a data folder says about rooms before anyone has logged in. Light to import, for the first screen."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from app.rooms.addresses import Address
from resources.files import write_whole
from resources.held_files import patiently
from resources.language import UserError, text

SERVER_KEY, ROOM_KEY = "server.pem", "room.pem"  # each a private key with its certificate
_PAIRING = "pairing.json"
# A backup leaves out a name that begins with a dot, so a restored copy never starts to serve by itself.
_SERVING = ".serving.json"
Stored = TypeVar("Stored")


@dataclass(frozen=True)
class Serving:
    """On the PC that keeps the records."""

    address: Address
    room: str  # this PC's own
    version: Literal[1] = 1


@dataclass(frozen=True)
class Pairing:
    """In a paired room. None of it opens the records."""

    address: Address
    server_certificate: str
    sealing_key: bytes  # the server's public one, for shots that have to wait
    room: str
    camera: bool = True  # False for a physician's desk
    version: Literal[1] = 1


def is_paired(folder: Path) -> bool:
    return (folder / _PAIRING).exists()


def refuse_paired(folder: Path) -> None:
    if is_paired(folder):
        raise UserError(
            text("{folder} is a paired room's. Do this on the PC that keeps the records.", folder=str(folder))
        )


def read_pairing(folder: Path) -> Pairing:
    return _read(folder / _PAIRING, Pairing)


def write_pairing(folder: Path, pairing: Pairing) -> None:
    write_whole(folder / _PAIRING, msgspec.json.encode(pairing))


def is_serving(folder: Path) -> bool:
    return (folder / _SERVING).exists()


def read_serving(folder: Path) -> Serving | None:
    return _read(folder / _SERVING, Serving) if is_serving(folder) else None


def write_serving(folder: Path, serving: Serving | None) -> None:
    if serving:
        write_whole(folder / _SERVING, msgspec.json.encode(serving))
    else:
        patiently((folder / _SERVING).unlink, missing_ok=True)


def damaged(path: Path) -> UserError:
    return UserError(text("{path} cannot be read. Set up the link between the rooms again.", path=str(path)))


def _read(path: Path, kind: type[Stored]) -> Stored:
    try:
        return msgspec.json.decode(patiently(path.read_bytes), type=kind)
    except (OSError, ValueError, msgspec.DecodeError):
        raise damaged(path) from None
