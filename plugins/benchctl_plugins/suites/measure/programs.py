"""What the adapters of compiled harnesses share."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence

from benchctl_worker import Failure

#: The seconds of a turn. In shorter ones, a harness's loop sees too little of the collector.
BLOCK = 0.02


def output_of(command: Sequence[str], remedy: str, folder: str | None = None) -> str:
    """Raises Failure with the end of what it printed, or with `remedy` if it cannot start."""
    try:
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError as error:
        raise Failure(f"cannot start {command[0]}: {error.strerror}", remedy) from None
    if done.returncode:
        printed = (done.stdout + done.stderr).decode(errors="replace")
        raise Failure(f"{' '.join(command[:2])} ended with code {done.returncode}: {end(printed)}")
    return done.stdout.decode(errors="replace")


def end(printed: str) -> str:
    return "\n".join(printed.strip().splitlines()[-6:])
