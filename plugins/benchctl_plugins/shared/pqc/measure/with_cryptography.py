"""The `cryptography` back end, which is OpenSSL."""

from __future__ import annotations

from typing import Any

import cryptography
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.backends.openssl.backend import backend
from cryptography.hazmat.primitives.asymmetric import ed25519, mldsa, mlkem, x25519

ML_KEMS = {
    "ml-kem-768": (mlkem.MLKEM768PrivateKey, mlkem.MLKEM768PublicKey),
    "ml-kem-1024": (mlkem.MLKEM1024PrivateKey, mlkem.MLKEM1024PublicKey),
}
ML_DSAS = {
    "ml-dsa-44": (mldsa.MLDSA44PrivateKey, mldsa.MLDSA44PublicKey),
    "ml-dsa-65": (mldsa.MLDSA65PrivateKey, mldsa.MLDSA65PublicKey),
    "ml-dsa-87": (mldsa.MLDSA87PrivateKey, mldsa.MLDSA87PublicKey),
}


def versions() -> dict[str, str]:
    native, version = backend.openssl_version_text().split()[:2]
    return {"cryptography": cryptography.__version__, native: version}


class _Keys:
    def __init__(self, private: Any, public: Any) -> None:
        self._generate = private.generate
        self._from_seed = getattr(private, "from_seed_bytes", None) or private.from_private_bytes
        self._load = public.from_public_bytes

    def keygen(self) -> tuple[Any, bytes]:
        secret = self._generate()
        return secret, secret.public_key().public_bytes_raw()

    def from_seed(self, seed: bytes) -> tuple[Any, bytes]:
        secret = self._from_seed(seed)
        return secret, secret.public_key().public_bytes_raw()

    def export_secret(self, secret: Any) -> bytes:
        return bytes(secret.private_bytes_raw())

    def load_public(self, public: bytes) -> Any:
        return self._load(public)


class X25519(_Keys):
    def __init__(self) -> None:
        super().__init__(x25519.X25519PrivateKey, x25519.X25519PublicKey)

    def encapsulate(self, public: Any) -> tuple[bytes, bytes]:
        ephemeral, ciphertext = self.keygen()
        return ciphertext, ephemeral.exchange(public)

    def decapsulate(self, secret: x25519.X25519PrivateKey, ciphertext: bytes) -> bytes:
        return secret.exchange(self._load(ciphertext))


class MlKem(_Keys):
    def __init__(self, algorithm: str) -> None:
        super().__init__(*ML_KEMS[algorithm])

    def encapsulate(self, public: mlkem.MLKEM768PublicKey) -> tuple[bytes, bytes]:
        shared, ciphertext = public.encapsulate()
        return ciphertext, shared

    def decapsulate(self, secret: mlkem.MLKEM768PrivateKey, ciphertext: bytes) -> bytes:
        return secret.decapsulate(ciphertext)


class Ed25519(_Keys):
    """Plain Ed25519, which has no context."""

    def __init__(self) -> None:
        super().__init__(ed25519.Ed25519PrivateKey, ed25519.Ed25519PublicKey)

    def sign(
        self, secret: ed25519.Ed25519PrivateKey, message: bytes, context: bytes = b""
    ) -> bytes:
        return secret.sign(message)

    def verify(self, public: Any, message: bytes, signature: bytes, context: bytes = b"") -> bool:
        try:
            public.verify(signature, message)
        except InvalidSignature:
            return False
        return True


class MlDsa(_Keys):
    def __init__(self, algorithm: str) -> None:
        super().__init__(*ML_DSAS[algorithm])

    def sign(self, secret: mldsa.MLDSA65PrivateKey, message: bytes, context: bytes = b"") -> bytes:
        return secret.sign(message, context or None)

    def verify(self, public: Any, message: bytes, signature: bytes, context: bytes = b"") -> bool:
        try:
            public.verify(signature, message, context or None)
        except InvalidSignature:
            return False
        return True
