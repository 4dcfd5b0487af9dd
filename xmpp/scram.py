"""What a server keeps of a password under SCRAM-SHA-1 (RFC 5802). It is not enough to log in with."""

import hashlib
import hmac
import secrets
from base64 import b64encode
from typing import NamedTuple, Self

ROUNDS = 4096
"""The least that SCRAM allows. Passwords are random, so more rounds would only slow each login."""


class Keys(NamedTuple):
    salt: bytes
    stored_key: bytes
    server_key: bytes

    @classmethod
    def of(cls, password: str) -> Self:
        salt = secrets.token_hex(16).encode()
        salted = hashlib.pbkdf2_hmac("sha1", password.encode(), salt, ROUNDS)
        stored_key = hashlib.sha1(hmac.digest(salted, b"Client Key", "sha1")).digest()
        return cls(salt, stored_key, hmac.digest(salted, b"Server Key", "sha1"))

    def as_text(self) -> str:
        return ",".join(b64encode(part).decode() for part in self)
