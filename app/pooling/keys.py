"""A station's keys and pseudonyms, and the recipient file.

All follow from the records' own key. They are therefore never written down, and any backup restores them.
"""

from pathlib import Path

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from app.pooling.partners import Recipient
from app.records.storage.sealed import subkey
from app.records.storage.store import Store
from resources.files import read_limited
from resources.held_files import patiently
from resources.language import UserError, text

RECIPIENT_SUFFIX = ".wzrecipient"
_RECIPIENT_MARK = b"wangzhen recipient 1\n"
_MOST_BYTES = 10**6


def receiving_key(store: Store) -> X25519PrivateKey:
    return X25519PrivateKey.from_private_bytes(subkey(store.key, "pooling: receiving"))


def signing_key(store: Store) -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(subkey(store.key, "pooling: signing"))


class Pseudonyms:
    """The same for one recipient in every file, and unrelated to those that another recipient gets."""

    def __init__(self, store: Store, recipient: Recipient) -> None:
        self._key = subkey(store.key, f"pooling: pseudonyms for {recipient.id}")

    def of(self, kind: str, name: str) -> str:
        return subkey(self._key, f"{kind} {name}").hex()[:32]


def recipient_file(recipient: Recipient) -> bytes:
    return _RECIPIENT_MARK + msgspec.json.encode(recipient) + b"\n"


def is_recipient_file(path: Path) -> bool:
    with patiently(path.open, "rb") as file:
        return file.read(len(_RECIPIENT_MARK)) == _RECIPIENT_MARK


def read_recipient(path: Path) -> Recipient:
    content = read_limited(path, _MOST_BYTES, text("There is no file {path}.", path=str(path)))
    mark, _, body = content.removeprefix(b"\xef\xbb\xbf").partition(b"\n")  # as Notepad saves it
    try:
        if mark.strip() != _RECIPIENT_MARK.strip():
            raise ValueError
        recipient = msgspec.json.decode(body, type=Recipient)
        X25519PrivateKey.generate().exchange(X25519PublicKey.from_public_bytes(recipient.key))  # a real key?
    except (ValueError, msgspec.DecodeError):
        raise UserError(
            text("{name} is not a study centre's recipient file, or it is damaged.", name=path.name)
        ) from None
    return recipient
