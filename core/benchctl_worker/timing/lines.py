"""Counts the lines that a call runs, which shows without noise whether later calls do less."""

from __future__ import annotations

import sys

from benchctl_worker.sources import STANDARD
from benchctl_worker.tracebacks import HARNESS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

MOST_LINES = 50_000


class LineCounter:
    """A context in which lines are counted, but not those of imports or the standard library."""

    def __init__(self) -> None:
        self.lines = self._imports = 0

    def __enter__(self) -> LineCounter:
        self._previous = sys.gettrace()
        sys.settrace(self._on_call)
        return self

    def __exit__(self, *_: object) -> None:
        sys.settrace(self._previous)

    def _on_call(self, frame: FrameType, *_: object) -> Any:
        file = frame.f_code.co_filename
        if file.startswith("<frozen importlib"):
            self._imports += 1
            return self._in_import
        is_standard = file.startswith((STANDARD, "<frozen")) and "-packages" not in file
        return None if self._imports or is_standard or file.startswith(HARNESS) else self._on_line

    def _in_import(self, _: FrameType, event: str, __: object) -> Any:
        self._imports -= event == "return"
        return self._in_import

    def _on_line(self, _: FrameType, event: str, __: object) -> Any:
        self.lines += event == "line"
        if self.lines >= MOST_LINES:
            sys.settrace(None)
        return self._on_line
