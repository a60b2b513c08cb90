"""The PyNaCl back end, which is libsodium. It has the classical algorithms only."""

from __future__ import annotations

import os
from typing import Any

import nacl
from nacl import bindings
from nacl.exceptions import BadSignatureError


def versions() -> dict[str, str]:
    return {"nacl": nacl.__version__}


class _SodiumKeys:
    def from_seed(self, seed: bytes) -> tuple[Any, bytes]:
        raise NotImplementedError

    def keygen(self) -> tuple[Any, bytes]:
        return self.from_seed(os.urandom(32))

    def export_secret(self, secret: bytes) -> bytes:
        return secret

    def load_public(self, public: bytes) -> bytes:
        return public


class X25519(_SodiumKeys):
    def from_seed(self, seed: bytes) -> tuple[Any, bytes]:
        return seed, bindings.crypto_scalarmult_base(seed)

    def encapsulate(self, public: bytes) -> tuple[bytes, bytes]:
        ephemeral, ciphertext = self.keygen()
        return ciphertext, bindings.crypto_scalarmult(ephemeral, public)

    def decapsulate(self, secret: bytes, ciphertext: bytes) -> bytes:
        return bindings.crypto_scalarmult(secret, ciphertext)


class Ed25519(_SodiumKeys):
    """Plain Ed25519, which has no context. PyNaCl puts the signature in front of the message."""

    def from_seed(self, seed: bytes) -> tuple[Any, bytes]:
        public, secret = bindings.crypto_sign_seed_keypair(seed)
        return secret, public

    def sign(self, secret: bytes, message: bytes, context: bytes = b"") -> bytes:
        return bindings.crypto_sign(message, secret)[:64]

    def verify(self, public: bytes, message: bytes, signature: bytes, context: bytes = b"") -> bool:
        try:
            bindings.crypto_sign_open(signature + message, public)
        except BadSignatureError:
            return False
        return len(signature) == 64
