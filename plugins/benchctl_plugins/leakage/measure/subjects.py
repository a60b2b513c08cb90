"""The built-in subjects. In each, both classes get the same kind of answer and public data."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from benchctl_plugins.shared.pqc.measure.backends import Backend
from benchctl_plugins.shared.pqc.measure.schemes import ED25519, X25519
from benchctl_plugins.shared.pqc.measure.selfcheck import (
    checked_kem,
    checked_signer,
    flipped,
    require,
)

from .sampler import Subject

TAG_BYTES = 16


def early_exit_equal(first: bytes, second: bytes) -> bool:
    """The leaky control: it stops at the first byte that differs."""
    for one, other in zip(first, second):  # noqa: SIM110
        if one != other:
            return False
    return True


def comparison(equal: Callable[[bytes, bytes], bool], size: int) -> Subject:
    """A guess that is wrong in its last byte only, against random wrong guesses."""
    secret = os.urandom(size)
    near_miss = flipped(secret, -1)
    return Subject(partial(equal, secret), lambda: near_miss, lambda: _other_than(secret))


def leaky_control() -> Subject:
    return comparison(early_exit_equal, 32)


def decapsulation(backend: Backend, algorithm: str) -> Subject:
    """Fresh valid ciphertexts, against random bytes, which take the implicit rejection."""
    kem, sizes = checked_kem(backend, algorithm)
    secret, public = kem.keygen()
    key = kem.load_public(public)
    return Subject(
        partial(kem.decapsulate, secret),
        lambda: kem.encapsulate(key)[0],
        partial(os.urandom, sizes["ciphertext"]),
    )


def x25519(backend: Backend) -> Subject:
    """One secret scalar against random ones, with the same peer."""
    kem = checked_kem(backend, X25519)[0]
    peer = kem.keygen()[1]
    return _secret_keys(kem, lambda secret: kem.decapsulate(secret, peer))


def ed25519_signing(backend: Backend, size: int) -> Subject:
    """One key against random ones, on the same message. So the secret nonce is fixed too."""
    signer = checked_signer(backend, ED25519)[0]
    message = os.urandom(size)
    return _secret_keys(signer, lambda secret: signer.sign(secret, message))


def _secret_keys(scheme: Any, call: Callable[[Any], object]) -> Subject:
    seed = os.urandom(32)
    return Subject(call, lambda: seed, partial(os.urandom, 32), lambda s: scheme.from_seed(s)[0])


def tag_check(library: str, algorithm: str, size: int) -> Subject:
    """A tag that is wrong in its last byte only, against random tags. Both are refused."""
    key, nonce, message = os.urandom(32), os.urandom(12), os.urandom(size)
    aead = _sodium_aead if library == "pynacl" else _openssl_aead
    seal, unseal, refusal = aead(algorithm, key, nonce)
    sealed = seal(message)
    body, tag, near_miss = sealed[:-TAG_BYTES], sealed[-TAG_BYTES:], flipped(sealed, -1)

    def accepts(forged: bytes) -> bool:
        try:
            unseal(forged)
        except refusal:
            return False
        return True

    require(unseal(sealed) == message, algorithm, "round trip")
    require(not accepts(near_miss), algorithm, "altered tag")
    return Subject(accepts, lambda: near_miss, lambda: body + _other_than(tag))


def _openssl_aead(algorithm: str, key: bytes, nonce: bytes) -> tuple[Any, Any, type[Exception]]:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM, ChaCha20Poly1305

    cipher = AESGCM(key) if algorithm == "aes-256-gcm" else ChaCha20Poly1305(key)
    return (
        lambda data: cipher.encrypt(nonce, data, None),
        lambda data: cipher.decrypt(nonce, data, None),
        InvalidTag,
    )


def _sodium_aead(algorithm: str, key: bytes, nonce: bytes) -> tuple[Any, Any, type[Exception]]:
    from nacl import bindings
    from nacl.exceptions import CryptoError

    name = "aes256gcm" if algorithm == "aes-256-gcm" else "chacha20poly1305_ietf"
    seal, unseal = (getattr(bindings, f"crypto_aead_{name}_{way}crypt") for way in ("en", "de"))
    return (
        lambda data: seal(data, None, nonce, key),
        lambda data: unseal(data, None, nonce, key),
        CryptoError,
    )


def _other_than(secret: bytes) -> bytes:
    while (guess := os.urandom(len(secret))) == secret:
        pass
    return guess
