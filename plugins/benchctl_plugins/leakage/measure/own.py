"""The user's own callable as a subject."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable
from functools import partial

from benchctl_worker import Failure, Trial, resolve

from .sampler import Subject

PROBES = 20


def own_subject(trial: Trial) -> Subject:
    params, size = trial.params, trial.params["size"]
    os.chdir(trial.folder)
    call = resolve(trial, params["call"])
    lazy = inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction
    if any(test(call) for test in lazy):
        message = f"{params['call']} does its work after it returns, which cannot be timed here"
        raise Failure(message, "Wrap it in a plain function that runs it to its end.")
    subject = Subject(
        call,
        _maker(trial, "fixed") if params["fixed"] else partial(bytes, size),
        _maker(trial, "random") if params["random"] else partial(os.urandom, size),
        resolve(trial, params["load"]) if params["load"] else bytes,
    )
    _check_classes(trial, subject)
    return subject


def _maker(trial: Trial, name: str) -> Callable[[], bytes]:
    make: Callable[[], bytes] = resolve(trial, trial.params[name])
    made = make()
    if not isinstance(made, (bytes, bytearray)):
        raise Failure(
            f"`{name}` returned {type(made).__name__}, not bytes",
            "Return bytes, and name a function in `load` that makes the argument from them.",
        )
    return make


def _check_classes(trial: Trial, subject: Subject) -> None:
    """Warns of differences that an observer has anyway, and that would be reported as a leak."""
    inputs = [[make() for _ in range(PROBES)] for make in (subject.fixed, subject.random)]
    lengths = [{len(each) for each in made} for made in inputs]
    if lengths[0] != lengths[1]:
        trial.caveat(
            "classes-differ-in-length",
            "The two classes' inputs differ in length, which alone can change the time.",
            "Make `fixed` and `random` return the same number of bytes, or set `size`.",
        )
    answers = [{_kind(subject.call(subject.load(each))) for each in made} for made in inputs]
    if answers[0].isdisjoint(answers[1]):
        trial.caveat(
            "classes-differ-in-answer",
            "The call gives the two classes different kinds of answer, such as True and False, "
            "which alone can change the time.",
            "Choose classes that get the same answer: a near miss against random guesses.",
        )


def _kind(answer: object) -> object:
    return answer if isinstance(answer, bool) else type(answer)
