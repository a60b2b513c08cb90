"""Measures `pqc.certificate`."""

from __future__ import annotations

from functools import partial

from benchctl_plugins.shared.pqc.measure.backends import Backend
from benchctl_plugins.shared.pqc.measure.selfcheck import checked_signer, flipped, require
from benchctl_worker import Operation, Trial

from .timed import record_sizes, varied, with_floor
from .x509 import Authority, signed_with


def operation(trial: Trial) -> list[Operation]:
    backend, algorithm = Backend.of(trial.params), trial.params["algorithm"]
    authority = Authority(
        [(name, checked_signer(backend, name)[0]) for name in signed_with(algorithm)]
    )
    issue = partial(authority.issue, "benchctl test subject", authority.new_subject_keys())
    verify = partial(authority.verify, authority.load_public_keys())
    certificate = issue()
    require(verify(certificate), algorithm, "round trip of a certificate")
    require(not verify(flipped(certificate, -1)), algorithm, "altered certificate")
    backend.describe(trial)
    record_sizes(trial, {"certificate": len(certificate)})
    if trial.params["operation"] == "build":
        return with_floor(Operation(issue))
    return with_floor(Operation(verify, prepare=varied(issue)))
