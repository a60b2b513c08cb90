"""Notices a call that changes its input, and so times something else from the second on."""

from __future__ import annotations

import marshal

from benchctl_worker import Operation, Trial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class InputWatch:
    """Made before the first call, and asked after the last."""

    def __init__(self, trial: Trial, inputs: Callable[[], dict[str, Any]]) -> None:
        self._trial, self._inputs = trial, inputs
        self._before = self._pictures()
        self._streams = [name for name, value in inputs().items() if _is_stream(value)]
        self._first_digest: str | None = None

    def see_first(self, result: Any) -> None:
        if self._streams and self._trial.repeat == 0:
            self._first_digest = _digest(result)

    def check(self, operation: Operation) -> None:
        now = self._pictures()
        if changed := [name for name, picture in self._before.items() if now.get(name) != picture]:
            self._tell(f"changes {changed[0]}")
        if self._first_digest is not None:
            # A file or iterator is used up if later calls agree with each other, and not the first.
            later = {_digest(operation.call_once()) for _ in range(3)}
            if len(later) == 1 and self._first_digest not in later:
                self._tell(f"uses up a file or iterator, {self._streams[0]}")

    def _pictures(self) -> dict[str, bytes | None]:
        return {name: _picture(value) for name, value in self._inputs().items()}

    def _tell(self, how: str) -> None:
        if "input-changed" not in self._trial.params.get("intended", ()):
            self._trial.caveat(
                "input-changed",
                f"The call {how}, so later calls were not given what the first was.",
                "Set `fresh: true` to give every call new input. If that does not change its "
                "work, set `intended: [input-changed]`.",
            )


def _picture(value: Any) -> bytes | None:
    try:
        return marshal.dumps(value, 2)  # version 2 has no marks that depend on refcounts
    except ValueError:
        return None


def _is_stream(value: Any) -> bool:
    return hasattr(type(value), "__next__") or hasattr(type(value), "read")


def _digest(result: Any) -> str:
    from .results import describe

    # Reading a lazy result would use the stream up.
    return "" if hasattr(type(result), "__next__") else describe(result)["digest"]
