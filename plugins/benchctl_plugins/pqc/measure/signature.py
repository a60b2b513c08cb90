"""Measures `pqc.signature`."""

from __future__ import annotations

from functools import partial

from benchctl_plugins.shared.pqc.measure.schemes import Signer, cycle
from benchctl_worker import Operation, Trial

from .chosen import choose
from .timed import messages, record_sizes, varied, with_floor


def operation(trial: Trial) -> list[Operation]:
    signer, sizes, check_again = choose(trial, "sig")
    record_sizes(trial, sizes)
    timed = _operation(signer, trial)
    timed.finish = check_again
    return with_floor(trial, timed)


def _operation(signer: Signer, trial: Trial) -> Operation:
    name = trial.params["operation"]
    if name == "keygen":
        return Operation(signer.keygen)
    next_message = messages(trial)
    if name == "cycle":
        return Operation(partial(cycle, signer), prepare=next_message)
    secret, public = signer.keygen()
    if name == "sign":
        return Operation(partial(signer.sign, secret), prepare=next_message)

    def sign_next() -> tuple[bytes, bytes]:
        message = next_message()
        return message, signer.sign(secret, message)

    signed = varied(sign_next)
    verify, load, key = signer.verify, signer.load_public, signer.load_public(public)
    if trial.params["public_key"] == "bytes":
        return Operation(lambda pair: verify(load(public), pair[0], pair[1]), prepare=signed)
    return Operation(lambda pair: verify(key, pair[0], pair[1]), prepare=signed)
