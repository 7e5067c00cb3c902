"""A cohort file's encryption. It is written and read a piece at a time.

    mark | recipient's id | content key, sealed to the recipient by HPKE | Cobblestone-256 stream

The stream holds pieces, each after its length: the sender's public key, its Ed25519 signature of all that
stands before the stream, and then the content. Only the sender and the recipient know the content key, so
the signature vouches for the whole stream, and for this recipient alone.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from cryptography.cobblestone import Cobblestone256Decryptor, Cobblestone256Encryptor
from cryptography.exceptions import InvalidSignature, InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from app.pooling.partners import key_id
from resources.files import unreadable
from resources.held_files import patiently
from resources.language import UserError, text

COHORT_SUFFIX = ".wzcohort"
MOST_PIECE_BYTES = 64 * 10**6  # a visit takes under 1 MB, and the list of a million visits 35
_KIND = b"wangzhen cohort "
_MARK = _KIND + b"1\n"
_SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)
_ID_BYTES, _SEALED_KEY_BYTES, _LENGTH_BYTES = 32, 80, 4
_READ_BYTES = 2**20


class DamagedFile(UserError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            text("{name} was cut short or changed on its way. Ask for another copy.", name=path.name)
        )


def seal_into(file: BinaryIO, pieces: Iterable[bytes], sender: Ed25519PrivateKey, recipient: bytes) -> None:
    key, address = Cobblestone256Encryptor.generate_key(), _MARK + key_id(recipient).encode()
    sender_key = sender.public_key().public_bytes_raw()
    header = address + _SUITE.encrypt(key, X25519PublicKey.from_public_bytes(recipient), address)
    file.write(header)
    stream = Cobblestone256Encryptor(key, header)
    for piece in chain((sender_key, sender.sign(header)), pieces):
        file.write(stream.update(len(piece).to_bytes(_LENGTH_BYTES) + piece))
    file.write(stream.finalize())


def is_cohort_file(path: Path) -> bool:
    with patiently(path.open, "rb") as file:
        return file.read(len(_KIND)) == _KIND


@contextmanager
def unsealed(path: Path, own: X25519PrivateKey) -> Iterator[tuple[bytes, Iterator[bytes]]]:
    """The sender's public key, and the pieces. Each is authentic, but only their end shows a cut."""
    with _read_faults(path):
        file = patiently(path.open, "rb")
    with file:
        with _read_faults(path):
            header = file.read(len(_MARK) + _ID_BYTES + _SEALED_KEY_BYTES)
        pieces = _pieces(path, file, Cobblestone256Decryptor(_content_key(path, header, own), header))
        sender, signature = next(pieces, b""), next(pieces, b"")
        try:
            Ed25519PublicKey.from_public_bytes(sender).verify(signature, header)
        except (ValueError, InvalidSignature):
            raise UserError(
                text("{name} does not bear the signature of the sender that it names.", name=path.name)
            ) from None
        yield sender, pieces


def _content_key(path: Path, header: bytes, own: X25519PrivateKey) -> bytes:
    address, sealed_key = header[: len(_MARK) + _ID_BYTES], header[len(_MARK) + _ID_BYTES :]
    if not header.startswith(_KIND):
        raise UserError(text("{name} is not a cohort file.", name=path.name))
    if len(sealed_key) < _SEALED_KEY_BYTES:
        raise DamagedFile(path)
    if not header.startswith(_MARK):
        raise UserError(text("{name} comes from a newer version of Wangzhen. Update it.", name=path.name))
    if address != _MARK + key_id(own.public_key().public_bytes_raw()).encode():
        raise UserError(
            text("{name} was written for another recipient, and cannot be opened here.", name=path.name)
        )
    try:
        key = _SUITE.decrypt(sealed_key, own, address)
    except (InvalidTag, ValueError):
        raise DamagedFile(path) from None
    return key


def _pieces(path: Path, file: BinaryIO, stream: Cobblestone256Decryptor) -> Iterator[bytes]:
    held, ended = bytearray(), False
    while not ended:
        with _read_faults(path):
            ended = not (block := file.read(_READ_BYTES))
        try:
            held += stream.finalize() if ended else stream.update(block)
        except InvalidTag:
            raise DamagedFile(path) from None
        while len(held) >= (end := _LENGTH_BYTES + int.from_bytes(held[:_LENGTH_BYTES])):
            yield bytes(held[_LENGTH_BYTES:end])
            del held[:end]
        if len(held) > MOST_PIECE_BYTES or (ended and held):
            raise DamagedFile(path)


@contextmanager
def _read_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise unreadable(path, error) from None
