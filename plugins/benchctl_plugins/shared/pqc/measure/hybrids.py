"""Constructions that join a classical and a post-quantum algorithm, from any back end."""

from __future__ import annotations

import hashlib
import os
from typing import Any

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from .schemes import Kem

# In all three, the post-quantum part comes first and the classical part last.
CURVE_BYTES = 32
ED25519_SIGNATURE_BYTES = 64


def hkdf_sha256(secret: bytes, salt: bytes, info: bytes, length: int = 32) -> bytes:
    return HKDF(SHA256(), length, salt, info).derive(secret)


class XWing:
    """X-Wing (draft-connolly-cfrg-xwing-kem). The secret key stays expanded between calls."""

    LABEL = b"\\.//^\\"

    def __init__(self, classical: Kem, quantum: Kem) -> None:
        self._classical, self._quantum = classical, quantum

    def keygen(self) -> tuple[Any, bytes]:
        return self.from_seed(os.urandom(32))

    def from_seed(self, seed: bytes) -> tuple[Any, bytes]:
        expanded = hashlib.shake_256(seed).digest(96)
        secret_m, public_m = self._quantum.from_seed(expanded[:64])
        secret_x, public_x = self._classical.from_seed(expanded[64:])
        return (secret_m, secret_x, public_x, seed), public_m + public_x

    def export_secret(self, secret: Any) -> bytes:
        return bytes(secret[-1])

    def load_public(self, public: bytes) -> Any:
        public_m, public_x = public[:-CURVE_BYTES], public[-CURVE_BYTES:]
        return self._quantum.load_public(public_m), self._classical.load_public(public_x), public_x

    def encapsulate(self, public: Any) -> tuple[bytes, bytes]:
        key_m, key_x, public_x = public
        cipher_m, shared_m = self._quantum.encapsulate(key_m)
        cipher_x, shared_x = self._classical.encapsulate(key_x)
        digest = hashlib.sha3_256(shared_m + shared_x + cipher_x + public_x + self.LABEL)
        return cipher_m + cipher_x, digest.digest()

    def decapsulate(self, secret: Any, ciphertext: bytes) -> bytes:
        secret_m, secret_x, public_x, _ = secret
        cipher_x = ciphertext[-CURVE_BYTES:]
        shared_m = self._quantum.decapsulate(secret_m, ciphertext[:-CURVE_BYTES])
        shared_x = self._classical.decapsulate(secret_x, cipher_x)
        return hashlib.sha3_256(shared_m + shared_x + cipher_x + public_x + self.LABEL).digest()


class _Pair:
    """Two independent key pairs, side by side."""

    def __init__(self, classical: Any, quantum: Any) -> None:
        self._classical, self._quantum = classical, quantum

    def keygen(self) -> tuple[Any, bytes]:
        secret_q, public_q = self._quantum.keygen()
        secret_c, public_c = self._classical.keygen()
        return (secret_q, secret_c), public_q + public_c

    def from_seed(self, seed: bytes) -> tuple[Any, bytes]:
        secret_q, public_q = self._quantum.from_seed(seed[:-CURVE_BYTES])
        secret_c, public_c = self._classical.from_seed(seed[-CURVE_BYTES:])
        return (secret_q, secret_c), public_q + public_c

    def export_secret(self, secret: Any) -> bytes:
        return bytes(
            self._quantum.export_secret(secret[0]) + self._classical.export_secret(secret[1])
        )

    def load_public(self, public: bytes) -> Any:
        public_q, public_c = public[:-CURVE_BYTES], public[-CURVE_BYTES:]
        return self._quantum.load_public(public_q), self._classical.load_public(public_c)


class HkdfHybrid(_Pair):
    """HKDF-SHA256 over both secrets, salted with both ciphertexts. It follows no standard."""

    INFO = b"benchctl hkdf-hybrid"

    def encapsulate(self, public: Any) -> tuple[bytes, bytes]:
        cipher_q, shared_q = self._quantum.encapsulate(public[0])
        cipher_c, shared_c = self._classical.encapsulate(public[1])
        ciphertext = cipher_q + cipher_c
        return ciphertext, hkdf_sha256(shared_q + shared_c, ciphertext, self.INFO)

    def decapsulate(self, secret: Any, ciphertext: bytes) -> bytes:
        shared_q = self._quantum.decapsulate(secret[0], ciphertext[:-CURVE_BYTES])
        shared_c = self._classical.decapsulate(secret[1], ciphertext[-CURVE_BYTES:])
        return hkdf_sha256(shared_q + shared_c, ciphertext, self.INFO)


class Composite(_Pair):
    """id-MLDSA65-Ed25519-SHA512 (draft-ietf-lamps-pq-composite-sigs). Both halves must verify."""

    PREFIX = b"CompositeAlgorithmSignatures2025"
    LABEL = b"COMPSIG-MLDSA65-Ed25519-SHA512"

    def _representative(self, message: bytes, context: bytes) -> bytes:
        digest = hashlib.sha512(message).digest()
        return self.PREFIX + self.LABEL + bytes([len(context)]) + context + digest

    def sign(self, secret: Any, message: bytes, context: bytes = b"") -> bytes:
        signed = self._representative(message, context)
        quantum: bytes = self._quantum.sign(secret[0], signed, self.LABEL)
        classical: bytes = self._classical.sign(secret[1], signed)
        return quantum + classical

    def verify(self, public: Any, message: bytes, signature: bytes, context: bytes = b"") -> bool:
        signed, cut = self._representative(message, context), -ED25519_SIGNATURE_BYTES
        return bool(
            self._quantum.verify(public[0], signed, signature[:cut], self.LABEL)
            and self._classical.verify(public[1], signed, signature[cut:])
        )
