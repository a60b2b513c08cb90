"""Starts the user's server, waits until it is ready, and stops it."""

from __future__ import annotations

import mmap
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from benchctl_worker import Failure, Trial, fill, split_words

POLL_SECONDS = 0.005
#: A server that is told to stop has so many seconds before it is killed.
GRACE = 5.0
# Runs its arguments once its input closes, and so also when this process is killed.
WHEN_INPUT_CLOSES = 'trap "" TERM; read -r _; exec "$@"'


def serve(trial: Trial) -> dict[str, int]:
    """Returns the value of `{port}`, unless the spec gives that."""
    server = UsersServer(trial)
    trial.at_end(server.stop)
    server.start()
    return {} if server.port is None or "port" in trial.params else {"port": server.port}


class UsersServer:
    """What `serve` names. It is in this worker's process group, and so ends with that anyway."""

    def __init__(self, trial: Trial) -> None:
        self._trial, self._given = trial, trial.params["serve"]
        given = self._given
        self.port: int | None = given["port"] or _given_port(trial)
        if self.port is None and "{port}" in f"{given['run']} {given['env']}":
            self.port = _free_port()
        self._values = {"port": self.port, **trial.params} if self.port else trial.params
        self._cwd = trial.path(fill(given["cwd"] or ".", self._values))
        if not os.path.isdir(self._cwd):
            raise Failure(f"there is no folder {self._cwd}", "Correct the `cwd` of `serve`.")
        # Python would hold its output back, as that goes to a file.
        unbuffered = {"PYTHONUNBUFFERED": "1"} if given["prints"] else {}
        self._env = {**os.environ, **unbuffered, **fill(given["env"], self._values)}
        self._output = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the worker)
        self._name = f"the server `{shlex.join(self._words('run'))}`"
        self._process: subprocess.Popen[bytes] | None = None
        self._stopper: subprocess.Popen[bytes] | None = None
        self._was_ready = False
        #: On Windows, the `JobObject` of each program that was started.
        self._jobs: list[Any] = []

    def start(self) -> None:
        if self.port and _accepts(self.port):
            raise Failure(
                f"port {self.port} is in use before {self._name} has started",
                "Stop what listens there. The servers of all arms run side by side, so write "
                "{port} for its port everywhere, and each gets a free one.",
            )
        argv = self._argv("run")
        for word in argv:
            if word == argv[0] or word.endswith((".py", ".sh", ".js")):
                self._trial.watch(os.path.normpath(os.path.join(self._cwd, word)))
        if self._given["stop"] and os.name == "posix":
            stopping = ["/bin/sh", "-c", WHEN_INPUT_CLOSES, "sh", *self._argv("stop")]
            self._stopper = self._spawn(stopping, stdin=subprocess.PIPE, start_new_session=True)
        self._process = self._spawn(argv)
        ends = time.monotonic() + self._given["timeout"]
        for lack, is_met in self._conditions(ends).items():
            while not is_met():
                self._require_alive("before it was ready")
                if time.monotonic() > ends:
                    raise self._failure(
                        f"{self._name} was not ready within {self._given['timeout']:g} s: {lack}",
                        "Correct that, or raise the `timeout` of `serve`.",
                    )
                time.sleep(POLL_SECONDS)
        self._was_ready = True

    def stop(self) -> None:
        if self._process is None:
            return
        try:
            if self._was_ready:
                self._require_alive("while it was in use")
        finally:
            is_stopped = not self._given["stop"] or self._run_stop()
            self._end(self._process)
        if not is_stopped:
            raise self._failure(f"the `stop` of {self._name} failed", "It must exit with 0.")

    def _conditions(self, ends: float) -> dict[str, Callable[[], bool]]:
        """Each under the words for its lack."""
        given, port, conditions = self._given, self.port, {}
        if given["prints"]:
            pattern = fill(given["prints"], self._values, re.escape)
            conditions[f"it has not printed '{pattern}'"] = lambda: bool(
                re.search(pattern, self._printed(), re.MULTILINE)
            )
        if port and (given["port"] or not (given["prints"] or given["check"])):
            conditions[f"nothing listens on port {port}"] = lambda: _accepts(port)
        if given["check"]:
            conditions[f"`{shlex.join(self._words('check'))}` fails"] = lambda: _succeeds(
                self._spawn(self._argv("check"), stdout=subprocess.DEVNULL), ends - time.monotonic()
            )
        return conditions

    def _require_alive(self, when: str) -> None:
        """A command that only starts a daemon may end, if there is one to stop that."""
        assert self._process
        code = self._process.poll()
        if code == 0 and not self._given["stop"]:
            raise self._failure(
                f"{self._name} ended {when}",
                "Keep it in the foreground, or give `serve` the command that stops it, as `stop`.",
            )
        if code:
            how = f"exited with code {code}" if code > 0 else f"was killed by signal {-code}"
            raise self._failure(f"{self._name} {how} {when}", "Try it by itself.")

    def _run_stop(self) -> bool:
        stopper = self._stopper or self._spawn(self._argv("stop"))
        if stopper.stdin:
            stopper.stdin.close()
        return _succeeds(stopper, self._given["timeout"])

    def _end(self, process: subprocess.Popen[bytes]) -> None:
        """Asks it and its children to end. The agent kills what is left."""
        if sys.platform == "win32":
            for job in self._jobs:
                job.kill()
        elif os.getpgrp() == os.getpid():
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            os.killpg(0, signal.SIGTERM)
        else:
            process.terminate()
        ends = time.monotonic() + GRACE
        _succeeds(process, GRACE)
        while self._was_ready and self.port and _accepts(self.port) and time.monotonic() < ends:
            time.sleep(POLL_SECONDS)

    def _words(self, name: str) -> list[str]:
        command = self._given[name]
        return list(
            fill(split_words(command) if isinstance(command, str) else command, self._values)
        )

    def _argv(self, name: str) -> list[str]:
        program, *arguments = self._words(name)
        beside = os.path.join(self._cwd, program) if os.path.dirname(program) else program
        found = shutil.which(beside, path=self._env.get("PATH"))
        if found is None:
            raise Failure(
                f"there is no program {program} for `serve` to run",
                "Install it, or give its path relative to the spec, as in ./build/server.",
            )
        return [os.path.abspath(found), *arguments]

    def _spawn(self, argv: list[str], **options: Any) -> subprocess.Popen[bytes]:
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": self._output}
        options = {"cwd": self._cwd, "env": self._env, **streams, **options}
        if sys.platform == "win32":
            from benchctl_worker.windows.jobs import JobObject

            self._jobs.append(job := JobObject(argv, stderr=subprocess.STDOUT, **options))
            return job.process
        return subprocess.Popen(argv, stderr=subprocess.STDOUT, **options)

    def _printed(self) -> str:
        """The end of its output. Seeking would move the place that it writes at."""
        if not os.fstat(self._output.fileno()).st_size:
            return ""
        with mmap.mmap(self._output.fileno(), 0, access=mmap.ACCESS_READ) as view:
            return view[-(1 << 20) :].decode(errors="replace").replace("\r\n", "\n")

    def _failure(self, message: str, remedy: str) -> Failure:
        said = "\n".join(self._printed().splitlines()[-10:])[-1500:]
        return Failure(f"{message}\n{said}".strip(), remedy)


def _succeeds(process: subprocess.Popen[bytes], seconds: float) -> bool:
    try:
        return process.wait(max(seconds, 0.1)) == 0
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
        return False


def _given_port(trial: Trial) -> int | None:
    """That of a spec which sets the placeholder itself."""
    port = trial.params.get("port")
    if port is not None and not (str(port).isdecimal() and 0 < int(port) < 65536):
        raise Failure(f"the port is {port}", "Give a number from 1 to 65535, or leave `port` out.")
    return port and int(port)


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _accepts(port: int) -> bool:
    for address in ("127.0.0.1", "::1"):
        with suppress(OSError), socket.create_connection((address, port), timeout=0.2) as probe:
            # On a port that the system also hands out, a socket may be connected to itself.
            return bool(probe.getsockname() != probe.getpeername())
    return False
