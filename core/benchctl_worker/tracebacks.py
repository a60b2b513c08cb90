"""Where in a plugin's or a user's own code something happened."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType, TracebackType

HARNESS = os.path.dirname(__file__)
#: The file name of code that the user gave as text. What called it is not to blame.
TYPED_CODE = "<statement>"


def enable_dumps() -> None:
    """A crash, or the agent's SIGUSR2, prints the stack. Neither costs anything until then."""
    import faulthandler

    faulthandler.enable(2, all_threads=False)
    if sys.platform != "win32":
        import _signal  # type: ignore[import-not-found]  # `signal` would import enum

        faulthandler.register(_signal.SIGUSR2, 2, all_threads=True)


def _name(frame: FrameType, line: int) -> str:
    return f"{os.path.basename(frame.f_code.co_filename)}:{line}"


def caller() -> str:
    """The line that called into the harness. Empty where the harness acts by itself."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code.co_filename.startswith((HARNESS, "<")):
        frame = frame.f_back
    return _name(frame, frame.f_lineno) if frame else ""


def innermost(trace: TracebackType | None) -> str:
    """The last line that belongs to neither the harness nor the standard library."""
    place = ""
    while trace:
        code = trace.tb_frame.f_code
        if not code.co_filename.startswith((HARNESS, os.path.dirname(os.__file__), "<")):
            function = "" if code.co_name.startswith("<") else f", in {code.co_name}"
            place = f" (at {_name(trace.tb_frame, trace.tb_lineno)}{function})"
        elif code.co_filename == TYPED_CODE:
            place = ""
        trace = trace.tb_next
    return place


def after_a_failure(clean_up: Callable[[], object]) -> None:
    """Cleans up. If that fails too, it is only logged, so that it cannot hide the cause."""
    try:
        clean_up()
    except Exception as error:
        print(f"Cleaning up failed too: {type(error).__name__}: {error}", file=sys.stderr)
