"""A private certificate authority, with keys that last 30 days."""

import itertools
from datetime import datetime, timedelta, timezone
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

Key = ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey

SERVER_AND_CLIENT = x509.ExtendedKeyUsage(
    [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH])
SIGNS_CERTIFICATES = x509.KeyUsage(
    digital_signature=True, key_cert_sign=True, crl_sign=True, content_commitment=False,
    key_encipherment=False, data_encipherment=False, key_agreement=False, encipher_only=False,
    decipher_only=False)


class Authority:
    """Writes PEM files into `folder`, with names that begin with `name`."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder = folder
        self._name = name
        self._numbers = itertools.count(1)
        self._key = ec.generate_private_key(ec.SECP256R1())
        folder.mkdir(parents=True, exist_ok=True)
        self.cert_path = self._sign(
            self._draft(name, self._key)
            .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
            .add_extension(SIGNS_CERTIFICATES, critical=True), name)

    def issue(self, *dns_names: str, is_rsa: bool = False,
              end: datetime | None = None) -> tuple[Path, Path]:
        """Returns a certificate for a server or a client, and its key."""
        stem = f"{self._name}-{next(self._numbers)}"
        key = (rsa.generate_private_key(65537, 2048) if is_rsa
               else ec.generate_private_key(ec.SECP256R1()))
        key_path = self._folder / f"{stem}.key"
        key_path.touch(0o600)
        key_path.write_bytes(key.private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption()))
        names = x509.SubjectAlternativeName([x509.DNSName(name) for name in dns_names])
        cert_path = self._sign(
            self._draft(stem, key, end)
            .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
            .add_extension(SERVER_AND_CLIENT, critical=False)
            .add_extension(names, critical=False), stem)
        return cert_path, key_path

    def _draft(self, subject: str, key: Key,
               end: datetime | None = None) -> x509.CertificateBuilder:
        end = end or datetime.now(timezone.utc) + timedelta(days=30)
        issuer = x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key())
        return (
            x509.CertificateBuilder()
            .subject_name(_common_name(subject))
            .issuer_name(_common_name(self._name))
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(end - timedelta(days=31))
            .not_valid_after(end)
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
            .add_extension(issuer, critical=False))

    def _sign(self, draft: x509.CertificateBuilder, stem: str) -> Path:
        path = self._folder / f"{stem}.crt"
        certificate = draft.sign(self._key, hashes.SHA256())
        path.write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
        return path


def _common_name(name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])
