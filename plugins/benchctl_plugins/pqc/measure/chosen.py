"""The scheme that a trial's parameters choose, once it has passed its checks."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from benchctl_plugins.shared.own_code.measure.examination import load_implementation
from benchctl_plugins.shared.pqc.measure.backends import Backend
from benchctl_plugins.shared.pqc.measure.own_schemes import OwnKem
from benchctl_plugins.shared.pqc.measure.selfcheck import checked_kem, checked_signer
from benchctl_worker import Trial

#: The checks have shown that these give a new result in each call, so no cache can hold it.
ALWAYS_NEW = ("keygen", "encapsulate", "handshake")


class ChosenScheme(NamedTuple):
    scheme: Any
    #: Of its keys, and of what it sends.
    sizes: dict[str, int]
    #: To call after the timing, for the user's own.
    check_again: Callable[..., None] | None = None


def choose(trial: Trial, kind: str) -> ChosenScheme:
    """`kind` is `kem` or `sig`. The result is told what runs."""
    if trial.params.get("implementation"):
        from benchctl_plugins.shared.pqc.measure.own_checks import KemCheck, SignerCheck

        check = (KemCheck if kind == "kem" else SignerCheck)(trial)
        trial.note("uncached", trial.params.get("operation") in ALWAYS_NEW)
        return ChosenScheme(check.scheme, check.sizes, check.check_again)
    backend, checked = Backend.of(trial.params), checked_kem if kind == "kem" else checked_signer
    chosen = ChosenScheme(*checked(backend, trial.params["algorithm"]))
    backend.describe(trial)
    return chosen


def another_kem(trial: Trial) -> Any:
    """One more of what `choose` has checked, for another thread or process."""
    if trial.params.get("implementation"):
        return OwnKem(load_implementation(trial))
    return Backend.of(trial.params).kem(trial.params["algorithm"])
