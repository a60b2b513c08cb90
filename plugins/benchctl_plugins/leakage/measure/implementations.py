"""The user's KEM or signer as a subject."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from benchctl_plugins.shared.own_code.measure.examination import (
    BYTES,
    answer_or_none,
    load_implementation,
)
from benchctl_plugins.shared.pqc.measure.own_checks import KemCheck, SignerCheck
from benchctl_plugins.shared.pqc.measure.schemes import ED25519, X25519
from benchctl_plugins.shared.pqc.measure.selfcheck import flipped
from benchctl_worker import Failure, Trial

from .sampler import Subject


def implementation_subject(trial: Trial) -> Subject:
    """Its classes depend on what it is, and the result is told which they are."""
    own = load_implementation(trial)
    if hasattr(own, "sign"):
        subject, classes = _signing(SignerCheck(trial, own), trial.params["size"])
    else:
        subject, classes = _decapsulation(KemCheck(trial, own))
    trial.note("classes", classes)
    return subject


def _decapsulation(check: KemCheck) -> tuple[Subject, str]:
    kem = check.scheme
    secret, public = kem.keygen()
    key, call = kem.load_public(public), partial(kem.decapsulate, secret)

    def valid() -> bytes:
        return bytes(kem.encapsulate(key)[0])

    def tampered() -> bytes:
        return flipped(valid(), len(one) // 2)

    one = valid()
    if check.algorithm == X25519:
        subject = Subject(lambda own: kem.decapsulate(own, one), *_secret_keys(kem))
        return subject, "one secret key, and random ones"
    if check.algorithm.startswith("ml-kem-"):
        return Subject(call, valid, partial(os.urandom, len(one))), "valid and random ciphertexts"
    # Random bytes would not parse in a format of its own, and a refusal is no secret.
    if answer_or_none(call, tampered()) is None:
        return Subject(call, lambda: one, valid), "one valid ciphertext, and fresh ones"
    return Subject(call, valid, tampered), "valid ciphertexts, and ones with a bit changed"


def _signing(check: SignerCheck, size: int) -> tuple[Subject, str]:
    signer, message = check.scheme, os.urandom(size)
    fixed, fresh = _secret_keys(signer)
    if check.algorithm == ED25519:
        subject = Subject(lambda secret: signer.sign(secret, message), fixed, fresh)
        return subject, "one secret key, and random ones, on the same message"
    # Rejection sampling would take the same path every time on one message, and look like a leak.
    subject = Subject(
        lambda pair: signer.sign(*pair), fixed, fresh, lambda secret: (secret, os.urandom(size))
    )
    return subject, "one secret key, and random ones, on random messages"


def _secret_keys(scheme: Any) -> tuple[Callable[[], bytes], Callable[[], bytes]]:
    """The makers of the two classes."""
    secret = scheme.keygen()[0]
    if not isinstance(secret, BYTES):
        raise Failure(
            f"its secret key is {type(secret).__name__}, which cannot be copied for each call",
            "Have keygen return the secret key as bytes, or test with `call` and `load`.",
        )
    return lambda: bytes(secret), lambda: bytes(scheme.keygen()[0])
