"""The process that carries frames to and from an agent: ssh, a launcher, or the agent itself."""

from __future__ import annotations

import atexit
import codecs
import io
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from benchctl.api.target import Target
from benchctl.errors import BenchctlError, HostLost, MeasureError
from benchctl.hosts import bootstrap
from benchctl.text import last_lines, printable
from benchctl_worker import frames
from benchctl_worker.agent.processes import feed, in_thread

if TYPE_CHECKING:
    from benchctl_worker.messages import AgentFunction, ToAgent


#: Seconds between heartbeats. Local agents get none: their pipe closes when the controller dies.
HEARTBEAT = 3.0
#: Silent heartbeats after which each end gives the other up.
MISSES = 6
LOG_LIMIT = 1 << 20

#: About as many workers as can start while the controller loads.
EARLY_WORKERS = 14

_open_connections: set[Connection] = set()
#: By the URL and the environment that it was started with.
_early_agents: dict[tuple[str, str], subprocess.Popen[bytes]] = {}


class Connection:
    """The pipe to an agent. Calls `on_frame` for each frame, then `on_end` once. Thread-safe."""

    def __init__(
        self,
        target: Target,
        on_frame: Callable[[dict[str, Any], bytes], None],
        on_end: Callable[[HostLost], None],
        on_log: Callable[[str], None],
    ) -> None:
        self._target, self._on_frame, self._on_end, self._on_log = target, on_frame, on_end, on_log
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        self._settled, self._ended = threading.Event(), threading.Event()
        self._started = False
        self._reason: str | None = None
        self._output, self._logged = "", 0
        if early := _take_early_agent(target):
            self._process = early
        else:
            argv, program = bootstrap.launch(target)
            self._process = _start(argv, target.url)
            self._outbox.put(program)
        stdin: Any = self._process.stdin
        self._stdout: Any = self._process.stdout
        assert self._stdout
        _open_connections.add(self)
        self._input = _WatchedPipe(self._stdout.fileno(), closefd=False)
        in_thread(feed, io.BufferedWriter(stdin), self._outbox)
        self._stderr_reader = in_thread(self._read_stderr)
        in_thread(self._read)

    def wait_until_started(
        self, progress: Callable[[str], None], cancelled: threading.Event | None
    ) -> None:
        deadline = time.monotonic() + (self._target.connect_timeout or float("inf"))
        turns = 0
        while not self._settled.wait(0.1):
            turns += 1
            if turns == 30:
                progress(f"Waiting for {self._target.url}")
            if cancelled and cancelled.is_set():
                raise HostLost(f"Stopped waiting for {self._target.url}.")
            if time.monotonic() > deadline:
                raise self._why_not_started(None)
        if not self._started:
            raise self._why_not_started(self._process.returncode)
        self._output = ""
        if not self._target.is_local:
            self.send({"type": "watch", "interval": HEARTBEAT, "misses": MISSES})
            in_thread(self._beat)

    def send(self, header: ToAgent, payload: bytes = b"") -> None:
        """Never blocks, and Ctrl-C cannot cut a frame in two."""
        self._outbox.put(frames.encode_frame(header, payload))

    def close(self) -> None:
        """The end of its input makes the agent kill its workers and leave."""
        self._reason = self._reason or "it was closed"
        self._outbox.put(None)
        self._stop(patience=3 if self._started else 0)
        self._ended.wait(3)

    def _why_not_started(self, code: int | None) -> BenchctlError:
        if self._reason:
            return MeasureError(
                f"Cannot start on {self._target.url}: {self._reason}.",
                "Make the shell's start-up files there quiet when it is not interactive.",
            )
        return bootstrap.why_not_started(self._target, code, self._output)

    def _read(self) -> None:
        def stray(data: bytes) -> None:
            self._log(data.decode(errors="replace"))

        try:
            stream = io.BufferedReader(self._input, 1 << 16)
            if frames.skip_to_start(stream, stray):
                self._started = True
                self._settled.set()
                while frame := frames.read_frame(stream, stray):
                    self._on_frame(*frame)
        except (frames.ProtocolError, OSError) as error:
            self._reason = self._reason or str(error)
        finally:
            self._outbox.put(None)
            self._stop(patience=2)
            self._stderr_reader.join(1)
            self._stdout.close()
            _open_connections.discard(self)
            self._on_end(self._loss())
            self._settled.set()
            self._ended.set()

    def _loss(self) -> HostLost:
        reason = self._reason or last_lines(self._output, 2).rstrip(".")
        reason = reason or f"it ended with exit code {self._process.returncode}"
        remedy = "Check that the host is up and its link is connected."
        if self._target.is_local:
            remedy = "Check whether the machine ran out of memory."
        return HostLost(f"Lost the connection to {self._target.url}: {reason}.", remedy)

    def _read_stderr(self) -> None:
        assert self._process.stderr
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        with self._process.stderr as stderr:
            while data := stderr.read(1 << 16):
                self._log(decoder.decode(data))

    def _log(self, text: str) -> None:
        self._output = (self._output + text)[-8000:]
        if text and self._logged < LOG_LIMIT:
            self._logged += len(text)
            self._on_log(printable(text))

    def _beat(self) -> None:
        # Beats are counted, not seconds, so time spent suspended is not held against the host.
        missed = 0
        while missed < MISSES:
            self._input.heard = False
            self.send({"type": "ping"})
            if self._ended.wait(HEARTBEAT):
                return
            missed = 0 if self._input.heard else missed + 1
        self._reason = self._reason or f"it has not answered for {MISSES * HEARTBEAT:g} s"
        self._stop(patience=0)

    def _stop(self, patience: float) -> None:
        """SIGTERM comes first, because it is what lets srun give its job back."""
        for force, seconds in ((None, patience), (False, 3), (True, 3)):
            if force is not None:
                _signal_group(self._process, force)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(seconds)
                return


class _WatchedPipe(io.FileIO):
    """Any byte is a sign of life: a large frame may take many heartbeats to arrive."""

    heard = False

    def readinto(self, buffer: Any) -> int:
        count = super().readinto(buffer)
        self.heard = True
        return count


def start_early(local: Target, for_revisions: bool) -> None:
    """Has another core start this machine's agent and first workers, for a later connection.

    A revision's workers need its own Python, so then the agent gets ready to find that.
    """
    if os.name == "posix" and (os.cpu_count() or 1) > 1:
        ahead: AgentFunction = "environments.get_ready" if for_revisions else "facts.collect"
        argv, program = bootstrap.launch(local, 0 if for_revisions else EARLY_WORKERS, ahead)
        process = _early_agents[local.url, repr(os.environ)] = _start(argv, local.url)
        assert process.stdin
        process.stdin.write(program)


def _take_early_agent(target: Target) -> subprocess.Popen[bytes] | None:
    """None if a plugin has changed the environment since, as workers must inherit that."""
    return _early_agents.pop((target.url, repr(os.environ)), None)


def _start(argv: list[str], url: str) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    try:
        # A session of its own keeps Ctrl-C and Ctrl-Z at the terminal away from it.
        return subprocess.Popen(
            argv,
            bufsize=0,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
    except OSError as error:
        raise MeasureError(
            f"Cannot reach {url}: cannot run '{argv[0]}' ({error.strerror}).",
            f"Install '{argv[0]}' on this machine, or put it on the PATH.",
        ) from None


def _signal_group(process: subprocess.Popen[bytes], force: bool) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL if force else signal.SIGTERM)


@atexit.register
def _close_all() -> None:
    for connection in list(_open_connections):
        connection.close()
    for unused in _early_agents.values():
        unused.communicate()  # the end of its input ends it, and its workers
