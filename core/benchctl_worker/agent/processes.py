"""The agent's children. Each leads a process group, and the whole group ends with it."""

from __future__ import annotations

import codecs
import os
import select
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue

from benchctl_worker import frames
from benchctl_worker.tracebacks import HARNESS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, BinaryIO

    from benchctl_worker.messages import SeenDaemon

#: Characters of one worker's output that are relayed. Of the rest, only the end is.
LOG_LIMIT = 1 << 20
LOG_TAIL = 1 << 13
#: The longest that a worker's order is held back for a spare one to finish starting.
SPARE_SECONDS = 2.0

# Imports this package alone from its parent, which may be another Python's site-packages.
START_WORKER = """\
import sys
if sys.path[0] == "": del sys.path[0]
if sys.version_info < (3, 9): sys.exit("benchctl needs Python 3.9 or later, not " + sys.version)
from importlib.machinery import PathFinder
spec = PathFinder.find_spec("benchctl_worker", [sys.argv.pop()])
package = sys.modules[spec.name] = type(sys)(spec.name)
package.__spec__, package.__package__, package.__file__ = spec, spec.name, spec.origin
package.__path__ = spec.submodule_search_locations
spec.loader.exec_module(package)
from benchctl_worker.main import main
main()
"""

_children: set[subprocess.Popen[bytes]] = set()
# Re-entrant, because a signal handler may take it on top of the main thread.
_children_lock = threading.RLock()
#: The workers among the children that wait for an order.
_idle: set[subprocess.Popen[bytes]] = set()
_daemons: list[SeenDaemon] = []
#: A `Guard`, except on Windows.
_guard: Any = None
#: On Windows, the `JobObject` of each child, by its process id.
_jobs: dict[int, Any] = {}


def in_thread(function: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def feed(pipe: BinaryIO, outbox: SimpleQueue[bytes | None]) -> None:
    """Writes what is queued, and closes the pipe at a None."""
    with suppress(OSError), pipe:
        while data := outbox.get():
            pipe.write(data)
            pipe.flush()


def stand_guard(when_keeper_goes: Callable[[], None]) -> None:
    """From now on no child outlives even a killed agent. It forks, so no thread may exist yet."""
    global _guard
    if sys.platform != "win32":
        from benchctl_worker.agent.guard import Guard

        def watch_keeper() -> None:
            _guard.keeper.wait_until_gone()
            when_keeper_goes()

        _guard = Guard()
        in_thread(watch_keeper)
        in_thread(_guard.reap_for_ever, _children_lock)


def start(argv: list[str], **options: Any) -> subprocess.Popen[bytes]:
    """Starts a process that will not outlive the agent. Pass it to `finish`."""
    process: subprocess.Popen[bytes]
    with _children_lock:
        if sys.platform == "win32":
            from benchctl_worker.windows.jobs import JobObject

            job = JobObject(argv, **options)
            process = job.process
            _jobs[process.pid] = job
        else:
            launch = _guard.start if _guard else subprocess.Popen
            process = launch(argv, start_new_session=True, **options)
        _children.add(process)
    return process


def finish(process: subprocess.Popen[bytes]) -> int:
    """Waits for the process, then ends whatever it left behind."""
    code = process.wait()
    kill_group(process.pid)
    with _children_lock:
        _children.discard(process)
        _idle.discard(process)
        if job := _jobs.pop(process.pid, None):
            job.close()
        if _guard:
            _guard.release(process.pid)
            if _children <= _idle:  # until then, another role may need them
                _daemons.extend(_guard.end_daemons())
    return code


def take_daemons() -> list[SeenDaemon]:
    """Those that were found since the last call."""
    with _children_lock:
        found, _daemons[:] = _daemons[:], []
    return found


def kill_group(leader: int) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            with _children_lock:
                if leader in _jobs:
                    _jobs[leader].kill()
        else:
            os.killpg(leader, signal.SIGKILL)


def kill_all() -> None:
    """The agent's last act: the lock is kept, so that nothing starts afterwards."""
    _children_lock.acquire()
    for process in list(_children):
        kill_group(process.pid)
    for process in list(_children):
        # Where init reaps no orphans, as in many containers, they would stay as zombies.
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.5)
    if _guard:
        _guard.end_daemons()


class WorkerProcess:
    """A worker as the agent sees it: a process, and threads that serve its pipes."""

    def __init__(self, python: str, env: dict[str, str]) -> None:
        parent = os.path.dirname(HARNESS)
        pipe = subprocess.PIPE
        self.python, self.env = python, env
        self._process = start(
            [python, "-c", START_WORKER, parent],
            env={**os.environ, **env},
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
        )
        _idle.add(self._process)
        self._outbox: SimpleQueue[bytes | None] = SimpleQueue()
        #: Of a spare: it has started, and is idle.
        self.started = threading.Event()
        self._relaying = 0
        self._error: str | None = None

    def engage(self) -> None:
        """It is about to get its order."""
        _idle.discard(self._process)

    def send(self, header: Mapping[str, Any], payload: bytes) -> None:
        """Never blocks, so a worker that does not read can still be killed."""
        self._outbox.put(frames.encode_frame(header, payload))

    def kill(self) -> None:
        if self._process.returncode is None:
            kill_group(self._process.pid)

    def dump_stack(self) -> None:
        if sys.platform != "win32":
            with suppress(OSError):
                self._process.send_signal(signal.SIGUSR2)

    def watch_start(self) -> None:
        """A worker's first output shows that it has done its imports."""
        stdout: Any = self._process.stdout
        with suppress(OSError, ValueError):  # it was discarded meanwhile
            select.select([stdout], [], [], SPARE_SECONDS)
        self.started.set()

    def discard(self) -> None:
        """Ends a spare worker that is not needed after all."""
        self.kill()
        with self._process:  # which closes its pipes
            finish(self._process)

    def attend(
        self,
        relay: Callable[..., None],
        ended: Callable[[int | None, str | None], None],
        starts: list[threading.Event],
    ) -> None:
        """Passes frames and output to `relay` until the worker ends, and then calls `ended`.

        It gets its order only once these other `starts` are over.
        """
        self._relay = relay
        for start in starts:
            start.wait()
        in_thread(feed, self._process.stdin, self._outbox)
        pumps = [in_thread(self._pump_frames), in_thread(self._pump_output)]
        code = finish(self._process)
        self._outbox.put(None)
        for pump in pumps:
            # A daemon that left the group may keep the pipe open for ever.
            relayed = None
            while pump.is_alive() and (relayed != self._relaying or relayed % 2):
                relayed = self._relaying
                pump.join(1)
        ended(code, self._error)

    def _pump_frames(self) -> None:
        stdout: Any = self._process.stdout
        with stdout:
            try:
                frames.skip_to_start(stdout, lambda data: self._log(data.decode(errors="replace")))
                while frame := frames.read_frame(stdout):
                    # Odd while a frame is on its way, which takes long over a slow link.
                    self._relaying += 1
                    try:
                        self._relay(*frame)
                    finally:
                        self._relaying += 1
            except frames.ProtocolError as error:
                self._error = f"the worker broke the protocol: {error}"
                self.kill()

    def _pump_output(self) -> None:
        stderr: Any = self._process.stderr
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        total, tail = 0, ""
        with stderr:
            while data := stderr.read1(1 << 16):
                text = decoder.decode(data)
                if total < LOG_LIMIT:
                    self._log(text)
                else:
                    tail = (tail + text)[-LOG_TAIL:]
                total += len(text)
        if tail:
            self._log(f"\n[{total} characters of output in all; the middle is left out]\n{tail}")

    def _log(self, text: str) -> None:
        if text:
            self._relay({"type": "log", "text": text})
