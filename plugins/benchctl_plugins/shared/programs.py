"""Starts the user's commands that stand around a measurement, such as `flash` and `start`."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from benchctl_worker import Failure, Trial, fill, split_words

_IS_WINDOWS = os.name == "nt"
LOGGED_BYTES = 1 << 16


def command_line(template: str, values: Mapping[str, Any]) -> list[str]:
    """Splits before it fills in, so a value never becomes more than part of one argument."""
    return [fill(word, as_written(values)) for word in split_words(template)]


def as_written(values: Mapping[str, Any]) -> dict[str, str]:
    """As C would take them: 250 rather than 250.0, and 1 rather than True."""
    return {name: _written(value) for name, value in values.items()}


def _written(value: Any) -> str:
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    return "" if value is None else str(value)


def check_command(text: str | None) -> str | None:
    """For a parameter's validator: raises ValueError unless it can be run without a shell."""
    words = split_words(text or "")
    if operators := {"&&", "||", "|", ";", ">", "<"}.intersection(words):
        raise ValueError(f"'{operators.pop()}' needs a shell: write sh -c '...', or name a script")
    return text


def script_of(start: str | None) -> list[str]:
    """The Python file that a `start` command begins with, if any."""
    return [word for word in split_words(start or "")[:1] if word.endswith(".py")]


def runnable(command: Sequence[str], folder: str) -> list[str]:
    """The command as the system can start it. Windows runs no .py file, and finds only an .exe."""
    name, *arguments = command
    if not _IS_WINDOWS:
        return [name, *arguments]
    places = [os.path.join(place, name) for place in (folder, *os.get_exec_path())]
    programs = (place + suffix for place in places for suffix in (".exe", ".bat", ".cmd", ""))
    found = next(filter(os.path.isfile, programs), name)
    # The Python on the PATH, since ESP-IDF's shell puts the one with its packages there.
    python = [shutil.which("python") or sys.executable] if found.lower().endswith(".py") else []
    return [*python, found, *arguments]


def cannot_start(parameter: str, command: Sequence[str], error: OSError) -> Failure:
    remedy = "Install it, or start benchctl from a shell that has it on its PATH."
    if error.errno in (errno.ENOEXEC, errno.EACCES):
        remedy = f"It is not a program. Put its interpreter first, as in `sh {command[0]}`."
    return Failure(f"Cannot run the {parameter} command {command[0]!r}: {error.strerror}.", remedy)


def ended(parameter: str, status: int | None, output: str, remedy: str) -> Failure:
    quoted = "".join(f"\n  | {line[:160]}" for line in output.splitlines()[-10:])
    return Failure(f"The {parameter} command ended with status {status}.{quoted}", remedy)


class StartedProgram:
    """The running command of a parameter such as `start`."""

    def __init__(self, parameter: str, process: subprocess.Popen[bytes], output: IO[bytes]) -> None:
        self._parameter, self._process, self._output = parameter, process, output
        self.pid = process.pid

    def status(self) -> int | None:
        """None while it runs."""
        return self._process.poll()

    def read(self) -> bytes:
        """What it has printed since the last read."""
        return self._output.read()

    def failure(self, remedy: str = "Run it by hand in the spec's folder.") -> Failure:
        output = Path(self._output.name).read_text(encoding="utf-8", errors="replace")
        return ended(self._parameter, self.status(), output, remedy)


@contextlib.contextmanager
def started(
    trial: Trial, parameter: str = "start", env: Mapping[str, str] | None = None, **values: object
) -> Iterator[StartedProgram]:
    """Runs a parameter's command, ends it, and logs its unread output. A .py gets this Python."""
    command = command_line(trial.params[parameter], {**trial.params, **values})
    python = [sys.executable, "-u"] if script_of(trial.params[parameter]) else []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "output")
        with path.open("wb") as written, path.open("rb", buffering=0) as output:
            try:
                process = subprocess.Popen(
                    runnable([*python, *command], trial.folder),
                    cwd=trial.folder,
                    env=env,
                    stdin=subprocess.PIPE,  # left open, as some programs stop at its end
                    stdout=written,
                    stderr=subprocess.STDOUT,
                )
            except OSError as error:
                raise cannot_start(parameter, command, error) from error
            try:
                yield StartedProgram(parameter, process, output)
            finally:
                process.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(2)
                process.kill()
                process.wait()
                if said := output.read()[-LOGGED_BYTES:].decode(errors="replace"):
                    trial.log(said, parameter)
