"""Measures `mse.cipher`."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial

from benchctl_worker import Operation, Trial


def operation(trial: Trial) -> Operation:
    make, size = _maker(trial), trial.params["size"]

    def afresh(data: bytes) -> bytes:
        return make()(data)

    call = make() if trial.params["reuse_cipher"] else afresh
    # Any bytes are valid input in both directions, since none of these ciphers authenticates.
    return Operation(call, args=[os.urandom(size)], metric="throughput", amount=size)


def _maker(trial: Trial) -> Callable[[], Callable[[bytes], bytes]]:
    """Imports only what runs, since the user's Python need not have cryptography."""
    decrypts = trial.params["operation"] == "decrypt"
    if trial.params.get("implementation"):
        from .own_cipher import OwnCipher

        return partial(OwnCipher(trial).make, decrypts)
    from .ciphers import decryptor, encryptor

    return partial(decryptor if decrypts else encryptor, trial.params["cipher"], os.urandom(20))
