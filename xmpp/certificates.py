"""A certificate authority of the society's own, and the server's certificate from it."""

import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from xmpp.files import write_private

AUTHORITY = "Waymoot society CA"
AUTHORITY_DAYS = 20 * 365
SERVER_DAYS = 825


def issue(folder: Path, domain: str) -> None:
    """Write `server.crt` and `server.key` afresh. The CA keeps its key, as clients hold copies of `ca.crt`."""
    if not (folder / "ca.crt").exists():
        _sign_authority(folder, ec.generate_private_key(ec.SECP256R1()))
    authority = serialization.load_pem_private_key((folder / "ca.key").read_bytes(), password=None)
    assert isinstance(authority, ec.EllipticCurvePrivateKey)
    expiry = x509.load_pem_x509_certificate((folder / "ca.crt").read_bytes()).not_valid_after_utc
    if expiry - datetime.now(UTC) < timedelta(days=2 * SERVER_DAYS):
        _sign_authority(folder, authority)
    key = ec.generate_private_key(ec.SECP256R1())
    certificate = (
        _draft(domain, key, SERVER_DAYS)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(domain)]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(authority.public_key()), critical=False)
        .sign(authority, hashes.SHA256())
    )
    _save(folder / "server", key, certificate)


def _sign_authority(folder: Path, key: ec.EllipticCurvePrivateKey) -> None:
    signs_certificates = x509.KeyUsage(
        key_cert_sign=True,
        crl_sign=True,
        digital_signature=False,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    certificate = (
        _draft(AUTHORITY, key, AUTHORITY_DAYS)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(signs_certificates, critical=True)
        .sign(key, hashes.SHA256())
    )
    _save(folder / "ca", key, certificate)


def _draft(subject: str, key: ec.EllipticCurvePrivateKey, days: int) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    return (
        x509.CertificateBuilder()
        .subject_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, subject[:64])]))
        .issuer_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, AUTHORITY)]))
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=days))
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _save(stem: Path, key: ec.EllipticCurvePrivateKey, certificate: x509.Certificate) -> None:
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    write_private(stem.with_suffix(".key"), private.decode())
    write_private(stem.with_suffix(".crt"), certificate.public_bytes(pem).decode())


if __name__ == "__main__":  # as Prosody runs it
    issue(Path(sys.argv[1]), sys.argv[2])
