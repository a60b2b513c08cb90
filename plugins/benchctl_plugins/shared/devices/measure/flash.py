"""Runs the user's `flash` command, whenever the values in its placeholders change."""

from __future__ import annotations

import hashlib
import json
import shlex
import subprocess
from pathlib import Path

from benchctl_plugins.shared.programs import cannot_start, command_line, ended, runnable
from benchctl_worker import Failure, Trial

from .lines import printable

SECONDS_ALLOWED = 900


def flash_if_changed(trial: Trial, port: str) -> bool:
    """Whether it flashed. Each run does at least once: the board may have been swapped."""
    command = command_line(trial.params["flash"], {**trial.params, "port": port})
    trial.note("flashed", hashlib.sha256(json.dumps(command).encode()).hexdigest()[:12])
    folder = trial.folder
    memo = Path(trial.cache) / f"flashed-{hashlib.sha256(port.encode()).hexdigest()[:16]}.json"
    wanted = json.dumps([trial.session, folder, command])
    if memo.exists() and memo.read_text(encoding="utf-8") == wanted:
        return False
    memo.unlink(missing_ok=True)  # a flash that breaks off leaves neither firmware
    trial.log(f"$ {shlex.join(command)}", "flash")
    try:
        done = subprocess.run(
            runnable(command, folder),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=SECONDS_ALLOWED,
        )
    except OSError as error:
        raise cannot_start("flash", command, error) from error
    except subprocess.TimeoutExpired as error:
        raise Failure(
            f"The flash command had not ended after {SECONDS_ALLOWED} s.",
            "It must exit by itself: leave out `monitor`.",
        ) from error
    said = "\n".join(map(printable, done.stdout.decode(errors="replace").splitlines()))
    trial.log(said, "flash")
    if done.returncode:
        remedy = f"Run it by hand in {folder}: {shlex.join(command)}"
        raise ended("flash", done.returncode, said, remedy)
    memo.parent.mkdir(parents=True, exist_ok=True)
    memo.write_text(wanted, encoding="utf-8")
    return True
