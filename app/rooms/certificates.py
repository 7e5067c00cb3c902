"""The certificates that the two sides pin, and the TLS settings that hold each side to them.

The server's is self-signed. It signs each room's, which is fit only for a client, so no room can pose as it.
"""

import hashlib
import ssl
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from app.rooms.folder import SERVER_KEY, damaged
from resources.files import write_whole
from resources.held_files import patiently

# A pinned certificate ends by being revoked. Dates would only shut out a PC whose clock battery is flat.
_FROM, _UNTIL = datetime(1970, 1, 2, tzinfo=UTC), datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)
_PEM = serialization.Encoding.PEM
_SERVER = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Wangzhen records")])
_ROOM = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Wangzhen room")])


class ServerIdentity:
    def __init__(self, folder: Path) -> None:
        """It is made on first use."""
        self.path = path = folder / SERVER_KEY
        if not path.exists():
            key = new_key()
            save_identity(path, key, _issue(key, key.public_key()))
        try:
            stored = serialization.load_pem_private_key(pem := patiently(path.read_bytes), None)
            self.certificate = x509.load_pem_x509_certificate(pem).public_bytes(_PEM).decode()
        except (OSError, ValueError):
            raise damaged(path) from None
        assert isinstance(stored, ec.EllipticCurvePrivateKey)
        self._key, self.fingerprint = stored, fingerprint(self.certificate)

    def certify(self, public_key: bytes) -> str:
        point = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), public_key)
        return _issue(self._key, point)

    def context(self) -> ssl.SSLContext:
        """A client with no certificate gets as far as pairing, and no further."""
        context = _context(ssl.PROTOCOL_TLS_SERVER, self.certificate, self.path)
        context.verify_mode = ssl.CERT_OPTIONAL
        return context


def new_key() -> ec.EllipticCurvePrivateKey:
    return ec.generate_private_key(ec.SECP256R1())


def public_bytes(key: ec.EllipticCurvePrivateKey) -> bytes:
    return key.public_key().public_bytes(
        serialization.Encoding.X962, serialization.PublicFormat.CompressedPoint
    )


def save_identity(path: Path, key: ec.EllipticCurvePrivateKey, certificate: str) -> None:
    private = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    write_whole(path, private + certificate.encode())


def fingerprint(certificate: str | bytes) -> str:
    """Of PEM text or DER bytes."""
    der = ssl.PEM_cert_to_DER_cert(certificate) if isinstance(certificate, str) else certificate
    return hashlib.sha256(der).hexdigest()


def client_context(server_certificate: str, identity: Path | None) -> ssl.SSLContext:
    """It trusts that one certificate, at whatever address, and none of the system's."""
    context = _context(ssl.PROTOCOL_TLS_CLIENT, server_certificate, identity)
    context.check_hostname = False
    return context


def _context(side: ssl._SSLMethod, trusted: str, identity: Path | None) -> ssl.SSLContext:
    context = ssl.SSLContext(side)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.load_verify_locations(cadata=trusted)
    if identity:
        try:
            patiently(context.load_cert_chain, identity)
        except OSError:
            raise damaged(identity) from None
    return context


def _issue(server_key: ec.EllipticCurvePrivateKey, subject: ec.EllipticCurvePublicKey) -> str:
    own = subject == server_key.public_key()
    uses = [ExtendedKeyUsageOID.CLIENT_AUTH, *([ExtendedKeyUsageOID.SERVER_AUTH] if own else [])]
    certificate = (
        x509.CertificateBuilder(_SERVER, _SERVER if own else _ROOM, subject, x509.random_serial_number())
        .not_valid_before(_FROM)
        .not_valid_after(_UNTIL)
        .add_extension(x509.BasicConstraints(ca=own, path_length=0 if own else None), critical=True)
        .add_extension(x509.ExtendedKeyUsage(uses), critical=False)
        .sign(server_key, hashes.SHA256())
    )
    return certificate.public_bytes(_PEM).decode()
