"""Measures `pqc.kem`."""

from __future__ import annotations

from functools import partial

from benchctl_plugins.shared.pqc.measure.backends import Backend
from benchctl_plugins.shared.pqc.measure.schemes import Kem, handshake
from benchctl_plugins.shared.pqc.measure.selfcheck import checked_kem
from benchctl_worker import Operation, Trial

from .timed import record_sizes, varied, with_floor


def operation(trial: Trial) -> list[Operation]:
    backend = Backend.of(trial.params)
    kem, sizes = checked_kem(backend, trial.params["algorithm"])
    backend.describe(trial)
    record_sizes(trial, sizes)
    return with_floor(_choose(kem, trial.params["operation"], trial.params["public_key"]))


def _choose(kem: Kem, name: str, form: str) -> Operation:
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
