"""The user's client: where it listens, and its process where benchctl starts it."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from benchctl_plugins.shared.programs import StartedProgram, started
from benchctl_worker import Failure, Trial

from .connection import Address, Endpoint
from .keys import HandshakeError
from .pieces import Content
from .roles import find, open_listener
from .stream import Stream
from .torrents import Torrent, content_folder, encode, info_of, read_torrent

#: For a client to start, and to check the content.
START_SECONDS = 20.0
LOOK_SECONDS = 0.05
YOUR_CLIENT = (
    "Check that the client listens there, serves that info_hash and allows this cipher. "
    "If it limits how often a peer may connect, set `pause`."
)
YOUR_COMMAND = (
    "The command must stay in the foreground, seed {torrent} from {folder}, listen on {port} and "
    "allow this cipher. What it printed is in the run's logs/client.log."
)


def named_address(trial: Trial) -> Address:
    host, _, port = trial.params["peer"].rpartition(":")
    return find(host.strip("[]"), int(port))


def named_torrent(trial: Trial) -> tuple[bytes, Torrent | None]:
    """Its info hash, and all of it if its file is given."""
    given = trial.params.get("info_hash")
    if not trial.params.get("torrent"):
        return bytes.fromhex(given or ""), None
    torrent = read_torrent(trial.path(trial.params["torrent"]))
    if given and bytes.fromhex(given) != torrent.info_hash:
        message = f"{trial.params['torrent']} has the info hash {torrent.info_hash.hex()}"
        raise Failure(message, "Leave `info_hash` out, or name the torrent that has it.")
    return torrent.info_hash, torrent


def dial_when_ready(endpoint: Endpoint, address: Address) -> Stream:
    """A client that has just been started refuses peers until it has checked its content."""
    deadline = time.monotonic() + max(START_SECONDS, endpoint.timeout)
    while True:
        try:
            return endpoint.dial(address)
        except HandshakeError as error:
            if time.monotonic() > deadline:
                message = f"no handshake with the client succeeded: {error}"
                raise Failure(message, YOUR_COMMAND) from None
            time.sleep(2 * LOOK_SECONDS)


class ClientProcess:
    """The client that benchctl has started, with its children."""

    def __init__(self, trial: Trial, program: StartedProgram, port: int) -> None:
        import psutil

        self._trial, self._program, self.port = trial, program, port
        self._process = psutil.Process(program.pid)
        self._family: list[psutil.Process] = [self._process]
        self._gone = psutil.Error
        self.peak_memory = 0

    def attend(self, role: str) -> Any:
        """The next message of that role. Until it comes, the client is watched."""
        while (message := self._trial.poll(role)) is None:
            if self._program.status() is not None:
                raise self._program.failure(YOUR_COMMAND)
            self._look_at_memory()
            time.sleep(LOOK_SECONDS)
        return message

    def cpu_seconds(self) -> float:
        """User and system time so far, of all their threads."""
        seconds = 0.0
        with suppress(self._gone):
            self._family = [self._process, *self._process.children(recursive=True)]
        for process in self._family:
            with suppress(self._gone, OSError):
                if sys.platform == "linux":  # its own CPU clock, as /proc counts in steps of 10 ms
                    seconds += time.clock_gettime(~process.pid << 3 | 2)
                else:
                    seconds += sum(process.cpu_times()[:2])
        self._look_at_memory()
        return seconds

    def _look_at_memory(self) -> None:
        with suppress(self._gone):
            resident = sum(process.memory_info().rss for process in self._family)
            self.peak_memory = max(self.peak_memory, resident)

    def close(self) -> None:
        self.cpu_seconds()  # finds its children
        for process in self._family:
            with suppress(self._gone):
                process.kill()


@contextmanager
def started_client(trial: Trial, content: Content) -> Iterator[ClientProcess]:
    """Has the user's command seed this content."""
    with content_folder(content) as folder:
        path = Path(folder, "content.torrent")
        path.write_bytes(encode({b"info": info_of(content)}))
        with open_listener(trial) as free:
            port = free.getsockname()[1]
        values: Any = {"torrent": path, "folder": folder, "port": port, "address": trial.address}
        with started(trial, "client", **values) as program:
            client = ClientProcess(trial, program, port)
            with closing(client):
                yield client


def torrent_of(content: Content) -> Torrent:
    return Torrent.of(encode(info_of(content)))
