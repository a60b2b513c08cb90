"""Measures `timing.leakage`: the subject, a null control and a leaky control, taking turns."""

from __future__ import annotations

import hmac
import random

from benchctl_plugins.shared.pqc.measure.backends import Backend, name_libraries
from benchctl_worker import Trial

from . import subjects
from .implementations import implementation_subject
from .own import own_subject
from .sampler import Subject, batch_size, clock_step, sample


def main(trial: Trial) -> None:
    subject = _subject(trial)
    tested = {"subject": subject, "null": subject.null(), "leaky": subjects.leaky_control()}
    order = random.Random(trial.seed)
    count, batch = trial.params["samples"], batch_size(subject)
    times = sample(list(tested.values()), count, order, trial.is_overdue, batch)
    for name, classes in zip(tested, times):
        for label, nanoseconds in zip(("fixed", "random"), classes):
            trial.record(f"{name}_{label}", [each / 1e9 for each in nanoseconds])
    trial.note("clock_step", clock_step() / 1e9)


def _subject(trial: Trial) -> Subject:
    name, size = trial.params["subject"], trial.params["size"]
    if trial.params.get("implementation"):
        return implementation_subject(trial)
    if name == "call":
        return own_subject(trial)
    if name == "compare-digest":
        return subjects.comparison(hmac.compare_digest, size)
    if name == "early-exit":
        return subjects.comparison(subjects.early_exit_equal, size)
    if name in ("aes-256-gcm", "chacha20-poly1305"):
        library = "pynacl" if trial.params["backend"] == "pynacl" else "cryptography"
        name_libraries(trial, library)
        return subjects.tag_check(library, name, size)
    backend = Backend.of(trial.params)
    if name == "x25519":
        subject = subjects.x25519(backend)
    elif name == "ed25519":
        subject = subjects.ed25519_signing(backend, size)
    else:
        subject = subjects.decapsulation(backend, name)
    backend.describe(trial)
    return subject
