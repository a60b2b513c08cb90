"""Measures `pqc.primitive`."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from benchctl_plugins.shared.pqc.measure import known_answers
from benchctl_plugins.shared.pqc.measure.backends import Backend, name_libraries
from benchctl_plugins.shared.pqc.measure.hybrids import HkdfHybrid, hkdf_sha256
from benchctl_plugins.shared.pqc.measure.schemes import HKDF_HYBRID
from benchctl_plugins.shared.pqc.measure.selfcheck import checked_kem, require
from benchctl_worker import Operation, Trial

from .timed import with_floor


def operation(trial: Trial) -> list[Operation]:
    algorithm, size = trial.params["algorithm"], trial.params["message_size"]
    name_libraries(trial, "cryptography")
    if algorithm == "aes-256-gcm":
        return with_floor(trial, _aes_gcm(size, trial.params["operation"] == "decrypt"))
    return with_floor(trial, _hkdf() if algorithm == "hkdf-sha256" else _fingerprint())


def _aes_gcm(size: int, decrypt: bool) -> Operation:
    answer = AESGCM(bytes(32)).encrypt(bytes(12), bytes(16), None)
    require(answer.hex() == known_answers.AES_GCM_OF_ZEROS, "aes-256-gcm", "known answer")
    cipher, nonce, message = AESGCM(os.urandom(32)), os.urandom(12), os.urandom(size)
    sealed = cipher.encrypt(nonce, message, None)
    require(cipher.decrypt(nonce, sealed, None) == message, "aes-256-gcm", "round trip")
    call: Callable[..., bytes] = cipher.decrypt if decrypt else cipher.encrypt
    return Operation(call, args=(nonce, sealed if decrypt else message, None))


def _hkdf() -> Operation:
    """With inputs of the sizes that the HKDF hybrid gives it."""
    secret, salt, info, expected = map(bytes.fromhex, known_answers.HKDF)
    answer = hkdf_sha256(secret, salt, info, len(expected))
    require(answer == expected, "hkdf-sha256", "known answer")
    return Operation(hkdf_sha256, args=(os.urandom(64), os.urandom(1120), HkdfHybrid.INFO))


def fingerprint(public: bytes) -> str:
    digest = hashes.Hash(hashes.SHA256())
    digest.update(public)
    return digest.finalize().hex()


def _fingerprint() -> Operation:
    require(fingerprint(b"abc") == known_answers.SHA256_OF_ABC, "fingerprint", "known answer")
    kem = checked_kem(Backend("cryptography"), HKDF_HYBRID)[0]
    return Operation(partial(fingerprint, kem.keygen()[1]))
