"""Runs the user's `flash` command, whenever the values in its placeholders change."""

from __future__ import annotations

import hashlib
import json
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchctl_worker import Failure, Trial, fill, split_words

from .lines import printable

SECONDS_ALLOWED = 900


def command_line(template: str, values: Mapping[str, Any]) -> list[str]:
    """Splits before it fills in, so a value never becomes more than part of one argument."""
    written = {name: _written(value) for name, value in values.items()}
    return [fill(word, written) for word in split_words(template)]


def _written(value: Any) -> str:
    """As a C preprocessor would take it: 250 rather than 250.0, and 1 rather than True."""
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    return "" if value is None else str(value)


def flash_if_changed(trial: Trial, port: str) -> None:
    """Each run flashes at least once: the board may have been swapped since the last."""
    command = command_line(trial.params["flash"], {**trial.params, "port": port})
    folder = trial.folder
    memo = Path(trial.cache) / f"flashed-{hashlib.sha256(port.encode()).hexdigest()[:16]}.json"
    wanted = json.dumps([trial.session, folder, command])
    if memo.exists() and memo.read_text(encoding="utf-8") == wanted:
        return
    memo.unlink(missing_ok=True)  # a flash that breaks off leaves neither firmware
    trial.log(f"$ {shlex.join(command)}", "flash")
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=SECONDS_ALLOWED,
        )
    except OSError as error:
        raise Failure(
            f"Cannot run the flash command {command[0]!r}: {error.strerror}.",
            "Install it, or start benchctl from a shell that has it on its PATH.",
        ) from error
    except subprocess.TimeoutExpired as error:
        raise Failure(
            f"The flash command had not ended after {SECONDS_ALLOWED} s.",
            "It must exit by itself: leave out `monitor`.",
        ) from error
    said = [printable(line) for line in done.stdout.decode(errors="replace").splitlines()]
    trial.log("\n".join(said), "flash")
    if done.returncode:
        quoted = "".join(f"\n  | {line}" for line in said[-10:])
        raise Failure(
            f"The flash command ended with status {done.returncode}.{quoted}",
            f"Run it by hand in {folder}: {shlex.join(command)}",
        )
    memo.parent.mkdir(parents=True, exist_ok=True)
    memo.write_text(wanted, encoding="utf-8")
