"""Measures `pqc.certificate`."""

from __future__ import annotations

from functools import partial

from benchctl_plugins.shared.own_code.measure.examination import answer_or_none
from benchctl_plugins.shared.pqc.measure.backends import Backend
from benchctl_plugins.shared.pqc.measure.own_checks import SignerCheck
from benchctl_plugins.shared.pqc.measure.selfcheck import checked_signer, flipped, require
from benchctl_worker import Operation, Trial

from .timed import record_sizes, varied, with_floor
from .x509 import Authority, signed_with


def operation(trial: Trial) -> list[Operation]:
    backend, algorithm = Backend.of(trial.params), trial.params["algorithm"]
    *others, last = signed_with(algorithm)
    signers = [(name, checked_signer(backend, name)[0]) for name in others]
    if trial.params.get("implementation"):
        signers.append((last, SignerCheck(trial, claim=last).scheme))
    else:
        signers.append((last, checked_signer(backend, last)[0]))
        backend.describe(trial)
    authority = Authority(signers)
    issue = partial(authority.issue, "benchctl test subject", authority.new_subject_keys())
    verify = partial(authority.verify, authority.load_public_keys())
    certificate = issue()
    require(verify(certificate), algorithm, "round trip of a certificate")
    require(not answer_or_none(verify, flipped(certificate, -1)), algorithm, "altered certificate")
    record_sizes(trial, {"certificate": len(certificate)})
    if trial.params["operation"] == "build":
        return with_floor(trial, Operation(issue))
    return with_floor(trial, Operation(verify, prepare=varied(issue)))
