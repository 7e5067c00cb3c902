"""The shots that wait in a paired room. They are encrypted to the server, so the room cannot read them."""

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from app.records.entities import PhotoKind
from app.records.storage.faults import DiskFault, disk_faults
from app.records.storage.sealed import digest, subkey, write_durably
from app.rooms.messages import MOST_BYTES, decode, encode, too_large
from app.station.filing import Handover
from resources.held_files import patiently
from resources.language import UserError, text

FOLDER = "waiting"
_SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)
_PHOTO, _SKIP, _REFUSED = ".photo", ".skip", ".refused"


@dataclass(frozen=True)
class Parcel:
    token: str  # of the login that took the shot
    handover: Handover


def sealing_key(store_key: bytes) -> bytes:
    return _private_key(store_key).public_key().public_bytes_raw()


def open_parcel(store_key: bytes, sealed: bytes) -> Parcel:
    try:
        return decode(_SUITE.decrypt(sealed, _private_key(store_key)), Parcel)
    except (InvalidTag, ValueError):
        raise UserError(text("A waiting photo is damaged, or was meant for other records.")) from None


def _private_key(store_key: bytes) -> X25519PrivateKey:
    return X25519PrivateKey.from_private_bytes(subkey(store_key, "waiting shots"))


class WaitingShots:
    """One file each, numbered in the order of taking."""

    def __init__(self, data: Path, key: bytes) -> None:
        self.folder, self._key = data / FOLDER, X25519PublicKey.from_public_bytes(key)
        self._lock = threading.Lock()
        self._files = sorted(it for it in self.folder.glob("[0-9]*") if it.suffix in (_PHOTO, _SKIP))
        self._in_use: dict[Path, tuple[str, PhotoKind, str]] = {}  # the visit, the view and the photo's sum
        self.diverted = 0  # photos that their visit refused, and which went to the tray
        self.refused = len(list(self.folder.glob(f"*{_REFUSED}")))

    def __bool__(self) -> bool:
        return bool(self._files)

    @property
    def photos(self) -> int:
        return sum(path.suffix == _PHOTO for path in list(self._files))

    def keep(self, parcel: Parcel) -> None:
        handover, sealed = parcel.handover, _SUITE.encrypt(encode(parcel), self._key)
        if len(sealed) > MOST_BYTES:
            raise too_large(MOST_BYTES)
        with self._lock:
            number = int(self._files[-1].name.partition("-")[0]) + 1 if self._files else 0
            path = self.folder / f"{number:09}-{handover.id}{_PHOTO if handover.photo else _SKIP}"
            write_durably(path, sealed)
            self._files.append(path)
            if (place := handover.place) and handover.photo and not handover.unusual:
                self._in_use[path] = place.visit_id, place.view, digest(handover.photo.original)

    def sums(self, visit_id: str) -> dict[PhotoKind, list[str]]:
        found = defaultdict(list)
        for visit, view, photo_sum in list(self._in_use.values()):
            if visit == visit_id:
                found[view].append(photo_sum)
        return dict(found)

    def send_first(self, send: Callable[[bytes], bool]) -> None:
        """`send` says whether it went to the tray instead of its visit. Only that answer removes a file."""
        path = self._files[0]
        with disk_faults(self.folder):
            try:
                if path.exists() and send(patiently(path.read_bytes)):
                    self.diverted += 1
                    self._in_use.pop(path, None)
                patiently(path.unlink, missing_ok=True)
            except DiskFault:
                raise
            except UserError:  # it would hold up the rest for ever
                patiently(path.replace, path.with_suffix(_REFUSED))
                self._in_use.pop(path, None)
                self.refused += 1
        with self._lock:
            del self._files[0]
