"""The ciphers of the payload. Only RC4 is part of MSE."""

from __future__ import annotations

import hashlib
from typing import Any, Callable

from cryptography.hazmat.decrepit.ciphers.algorithms import ARC4
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

try:
    from cryptography.hazmat.decrepit.ciphers.modes import CFB
except ImportError:  # a target may have an older release, from before CFB was moved
    from cryptography.hazmat.primitives.ciphers.modes import CFB

Transform = Callable[[bytes], bytes]

# The bit of each method in the handshake. Those of AES are benchctl's own.
METHODS = {
    "header-only": 0x01,
    "rc4": 0x02,
    "aes-128-cfb": 0x0100,
    "aes-256-cfb": 0x0200,
    "aes-128-ctr": 0x0400,
    "aes-256-ctr": 0x0800,
}
_DROPPED_KEYSTREAM = bytes(1024)


def encryptor(cipher: str, key: bytes) -> Transform:
    """One direction of a connection, from that direction's 20-byte key."""
    return _rc4(key) if cipher == "rc4" else _aes(cipher, key).encryptor().update


def decryptor(cipher: str, key: bytes) -> Transform:
    return _rc4(key) if cipher == "rc4" else _aes(cipher, key).decryptor().update


def _rc4(key: bytes) -> Transform:
    update: Transform = standard("rc4", key).encryptor().update
    update(_DROPPED_KEYSTREAM)
    return update


def _aes(cipher: str, key: bytes) -> Cipher[Any]:
    stretched = hashlib.sha384(key).digest()
    return standard(cipher, stretched[: int(cipher.split("-")[1]) // 8], stretched[32:])


def standard(cipher: str, key: bytes, iv: bytes = b"") -> Cipher[Any]:
    """The cipher as its own standard has it, with nothing of MSE."""
    if cipher == "rc4":
        return Cipher(ARC4(key), None)
    return Cipher(algorithms.AES(key), CFB(iv) if cipher.endswith("cfb") else modes.CTR(iv))
