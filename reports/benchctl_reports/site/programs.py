"""Runs git, npm and asv."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import psutil

from benchctl import BenchctlError

TIMEOUT = 900


def find(program: str, remedy: str) -> str:
    path = shutil.which(program)
    if path is None:
        raise BenchctlError(f"the site needs the program {program}, which is not on PATH", remedy)
    return path


def call(what: str, command: list[str], folder: Path, remedy: str, feed: bytes = b"") -> str:
    # Inside a git hook, GIT_DIR and its kin would point git at the user's own repository.
    environment = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith("GIT_") or key == "GIT_EXEC_PATH"
    }
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT
    ) as process:
        try:
            output = process.communicate(feed, TIMEOUT)[0].decode(errors="replace")
        except subprocess.TimeoutExpired:
            raise BenchctlError(f"{what} did not finish in {TIMEOUT} s", remedy) from None
        finally:
            if process.poll() is None:
                _kill_tree(process.pid)
    if process.returncode:
        ending = "\n".join(output.strip().splitlines()[-4:])
        raise BenchctlError(f"{what} failed:\n{ending}", remedy)
    return output


def _kill_tree(pid: int) -> None:
    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in [*parent.children(recursive=True), parent]:
            with contextlib.suppress(psutil.Error):
                process.kill()
