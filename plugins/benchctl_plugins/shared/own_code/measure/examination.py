"""Loads an implementation, and puts it through checks that name the step at which it fails."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from benchctl_worker import Failure, Trial, instantiate
from benchctl_worker.references import missing_module
from benchctl_worker.tracebacks import innermost

BYTES = (bytes, bytearray, memoryview)


def load_implementation(trial: Trial) -> Any:
    os.chdir(trial.folder)
    try:
        return instantiate(trial, trial.params["implementation"])
    except ModuleNotFoundError as error:
        raise missing_module(error) from error


class Examination:
    """The checks of one implementation. `contract` says what its methods take and return."""

    def __init__(self, reference: str, contract: str) -> None:
        self._reference, self._contract = reference, contract
        self._step = ""
        self.passed: list[str] = []

    def require_methods(self, implementation: object, names: Sequence[str]) -> None:
        lacking = [name for name in names if not callable(getattr(implementation, name, None))]
        if lacking:
            raise Failure(f"{self._reference} has no method {', '.join(lacking)}", self._contract)

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        self._step = name
        try:
            yield
        except Failure:
            raise
        except Exception as error:
            raised = f"it raised {type(error).__name__}: {error!s:.300}"
            raise self._failure(raised + innermost(error.__traceback__)) from error
        self.passed.append(name)

    def require(self, holds: object, problem: str, remedy: str = "") -> None:
        if not holds:
            raise self._failure(problem, remedy)

    def pair(self, made: Any, method: str) -> tuple[Any, Any]:
        is_pair = isinstance(made, (tuple, list)) and len(made) == 2
        self.require(is_pair, f"{method} returned {type(made).__name__}, not two values")
        return made[0], made[1]

    def on_the_wire(self, value: Any, what: str) -> bytes:
        """What would be sent, and so must be bytes."""
        self.require(isinstance(value, BYTES), f"{what} is {type(value).__name__}, not bytes")
        self.require(len(value), f"{what} is empty")
        return bytes(value)

    def _failure(self, problem: str, remedy: str = "") -> Failure:
        return Failure(
            f"{self._reference} failed the check '{self._step}', so it gets no time: {problem}",
            remedy or self._contract,
        )


def as_bytes(value: Any) -> bytes | None:
    """None for an object that has no bytes to give."""
    return bytes(value) if isinstance(value, BYTES) or hasattr(value, "__bytes__") else None


def answer_or_none(call: Callable[..., Any], *arguments: Any) -> Any:
    """For a bad input, which a library may refuse with any exception."""
    try:
        return call(*arguments)
    except Exception:
        return None
