"""Measures `pqc.kem`."""

from __future__ import annotations

from functools import partial

from benchctl_plugins.shared.pqc.measure.schemes import Kem, handshake
from benchctl_worker import Operation, Trial

from .chosen import choose
from .timed import record_sizes, varied, with_floor


def operation(trial: Trial) -> list[Operation]:
    kem, sizes, check_again = choose(trial, "kem")
    record_sizes(trial, sizes)
    timed = _operation(kem, trial.params["operation"], trial.params["public_key"])
    timed.finish = check_again
    return with_floor(trial, timed)


def _operation(kem: Kem, name: str, form: str) -> Operation:
    if name == "keygen":
        return Operation(kem.keygen)
    if name == "handshake":
        return Operation(handshake, args=[kem])
    secret, public = kem.keygen()
    key = kem.load_public(public)
    if name == "decapsulate":
        ciphertexts = varied(lambda: kem.encapsulate(key)[0])
        return Operation(partial(kem.decapsulate, secret), prepare=ciphertexts)
    if form == "bytes":
        return Operation(lambda: kem.encapsulate(kem.load_public(public)))
    return Operation(kem.encapsulate, args=[key])
