"""Measures `mse.cipher`."""

from __future__ import annotations

import os

from benchctl_worker import Operation, Trial

from .ciphers import decryptor, encryptor


def operation(trial: Trial) -> Operation:
    cipher, size = trial.params["cipher"], trial.params["size"]
    make = encryptor if trial.params["operation"] == "encrypt" else decryptor
    # Any bytes are valid input in both directions, since none of these ciphers authenticates.
    key, data = os.urandom(20), os.urandom(size)

    def afresh(data: bytes) -> bytes:
        return make(cipher, key)(data)

    call = make(cipher, key) if trial.params["reuse_cipher"] else afresh
    return Operation(call, args=[data], metric="throughput", amount=size)
