"""Starts the workers of one trial, passes messages between them, and sees them to the end."""

import signal
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

from benchctl.errors import HostLost, MeasureError, did_you_mean
from benchctl.hosts import Host, Worker
from benchctl.hosts.bootstrap import last_lines
from benchctl.requirements import Requirement
from benchctl.running.collector import Collector, text
from benchctl_spec.units import format_quantity


class TrialFailed(MeasureError):
    arm: str | None = None


@dataclass
class Player:
    """One worker process of a trial."""

    #: What the others call it in their messages.
    name: str
    role: str
    host: Host
    python: str
    env: Mapping[str, str]
    order: dict[str, Any]
    output: str = ""
    done: bool = False


class Ensemble:
    def __init__(
        self,
        scenario: str,
        requirements: Sequence[Requirement],
        collector: Collector,
        log: Callable[[str, str], None],
    ) -> None:
        self._scenario = scenario
        self._requirements = requirements
        self._collector = collector
        self._log = log
        self._inbox: SimpleQueue[tuple[Worker, dict[str, Any], bytes]] = SimpleQueue()
        self._players: dict[Worker, Player] = {}
        self._alive: dict[str, Worker] = {}

    def perform(self, players: Sequence[Player], deadline: float) -> None:
        """Returns once every process has ended, so that none runs into the next trial."""
        ends = time.monotonic() + deadline
        try:
            for player in players:
                worker = player.host.spawn(self._inbox, player.python, player.env)
                self._players[worker], self._alive[player.name] = player, worker
                worker.send(player.order)
            while self._alive:
                try:
                    self._handle(*self._next(ends))
                except Empty:
                    raise self._overdue(deadline) from None
        finally:
            self._stop_the_rest()

    def _next(self, ends: float) -> tuple[Worker, dict[str, Any], bytes]:
        left = ends - time.monotonic()
        if left <= 0:
            raise Empty
        return self._inbox.get(timeout=min(left, 1e6))

    def _handle(self, worker: Worker, message: dict[str, Any], payload: bytes) -> None:
        player = self._players[worker]
        match message.get("type"):
            case "send":
                self._forward(player, message)
            case "log":
                self._take_log(player, message)
            case "done":
                player.done = True
                arms = list(player.order["arms"])
                self._collector.loaded(player.role, arms, message.get("libraries"))
            case "failed":
                raise self._failure(player, message)
            case "lost":
                del self._alive[player.name]
                raise HostLost(message["message"], message["remedy"])
            case "exit":
                del self._alive[player.name]
                if not player.done:
                    raise self._death(player, message["code"], message["error"])
            case _:
                self._collector.take(player.role, message, payload)

    def _forward(self, sender: Player, message: dict[str, Any]) -> None:
        name = text(message.get("to"))
        if all(player.name != name for player in self._players.values()):
            raise MeasureError(
                f"the scenario {self._scenario} has no role '{name}' to send to",
                did_you_mean(name, [player.name for player in self._players.values()]),
            )
        if name in self._alive:
            self._alive[name].send({"from": sender.name, "message": message.get("message")})

    def _take_log(self, player: Player, message: dict[str, Any]) -> None:
        if not message.get("source"):
            player.output = (player.output + message["text"])[-4000:]
        self._log(text(message.get("source") or player.role), message["text"])

    def _stop_the_rest(self) -> None:
        for worker in self._alive.values():
            worker.kill()
        ends = time.monotonic() + 5
        while self._alive:
            try:
                worker, message, _ = self._next(ends)
            except Empty:
                return
            if message.get("type") == "log":
                self._take_log(self._players[worker], message)
            elif message.get("type") in ("exit", "lost"):
                del self._alive[self._players[worker].name]

    def _who(self, player: Player) -> str:
        several = len({other.role for other in self._players.values()}) > 1
        who = f"the {player.role} of {self._scenario}" if several else self._scenario
        return who if player.host.target.is_local else f"{who} on {player.host.target.url}"

    def _failure(self, player: Player, message: dict[str, Any]) -> TrialFailed:
        self._log(player.role, last_lines(str(message.get("details")), 200) + "\n")
        needed = {requirement.module: requirement for requirement in self._requirements}
        missing = needed.get(text(message.get("missing")).partition(".")[0])
        if missing:
            package = missing.pip.partition(";")[0].strip()
            failure = TrialFailed(
                f"{self._who(player)} needs the Python package {package}",
                missing.remedy or f"Install it with: pip install '{package}'",
            )
        elif "remedy" in message:
            failure = TrialFailed(text(message.get("message")), text(message["remedy"]))
        else:
            failure = TrialFailed(
                f"{self._who(player)} raised {text(message.get('message'))}",
                f"The traceback is in the run's logs/{player.role}.log; --debug shows it too.",
            )
        failure.arm = message["arm"] if message.get("arm") in list(player.order["arms"]) else None
        return failure

    def _death(self, player: Player, code: int | None, error: str | None) -> TrialFailed:
        if error:
            return TrialFailed(f"{self._who(player)} could not run: {error}")
        how = f"ended with exit code {code}"
        if code is not None and -code in list(signal.Signals):
            how = f"crashed with {signal.Signals(-code).name}"
        output = last_lines(player.output)
        return TrialFailed(
            f"{self._who(player)} {how} before it had finished\n{output}".strip(),
            f"All that it printed is in the run's logs/{player.role}.log.",
        )

    def _overdue(self, deadline: float) -> TrialFailed:
        late = dict.fromkeys(self._who(self._players[worker]) for worker in self._alive.values())
        return TrialFailed(
            f"{' and '.join(late)} did not finish within {format_quantity(deadline, 's')}",
            "Look for a hang in the run's logs; where the scenario has a `timeout`, raise it.",
        )
