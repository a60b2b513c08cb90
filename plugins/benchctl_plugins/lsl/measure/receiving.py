"""The inlet."""

from __future__ import annotations

import gc
from array import array
from time import perf_counter
from typing import Any

import numpy as np

from benchctl_plugins.shared.liblsl import load_pylsl
from benchctl_worker import Failure, Trial, Usage

from .clocks import Clocks, tuning
from .sealing import Padding, Sealing
from .wire import Burst, Wire, agree

CONNECT_SECONDS = 15
#: How long the stream may be silent, once all is sent, before the rest counts as lost.
DRAIN_SECONDS = 1.0
#: One quick reading shows that both roles have the same clock, and no more are needed.
ONE_HOST = {"TimeProbeInterval": 0.004, "TimeProbeMaxRTT": 0.1, "MulticastMinRTT": 0.01}


class Arrivals:
    """The counted samples of one burst that arrived intact."""

    def __init__(self, burst: Burst) -> None:
        self.burst = burst
        self.created, self.arrived, self.open_times = array("d"), array("d"), array("d")

    def add(self, created: float, arrived: float, opening: float) -> None:
        self.created.append(created)
        self.arrived.append(arrived)
        self.open_times.append(opening)


class Inlet:
    """The receiving role of a stream."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.wire = Wire(trial.params)
        peer = trial.addresses["outlet"]
        self._one_host = peer == trial.address
        # liblsl asks known peers only after its wait for multicast answers, where none can come.
        settings = {"MulticastMinRTT": 0.01, **tuning(trial.params["duration"])}
        self.pylsl = load_pylsl(
            trial, [peer], trial.token, ONE_HOST if self._one_host else settings
        )
        self.framing: Padding | Sealing | None = None
        self.expected = self.corrupt = self.replayed = 0

    def run(self) -> None:
        trial, received = self.trial, list[Arrivals]()
        inlet = self._connect()
        self._clocks = Clocks(self.pylsl, inlet, self._one_host)
        gc.disable()
        trial.send("outlet", "connected")
        for turn in trial.turns():
            if not received:
                self.framing = agree(trial, "outlet")
            received.append(Arrivals(self.wire.next_burst(turn)))
            trial.send("outlet", "listening")
            self._drain(inlet, received[-1])
        self._clocks.finish()
        trial.send("outlet", "done")
        self._record(received)

    def _connect(self) -> Any:
        trial = self.trial
        # Short tries: a query sent before the outlet listens is repeated only half a second later.
        for attempt in range(1, 25):
            found = self.pylsl.resolve_byprop("source_id", trial.token, 1, 0.05 * attempt)
            if found:
                break
        else:
            raise Failure(
                f"the inlet found no outlet at {trial.addresses['outlet']}",
                "Allow UDP and TCP on ports 16571 to 16604 between the two hosts.",
            )
        inlet = self.pylsl.StreamInlet(found[0], recover=False)
        inlet.info(CONNECT_SECONDS)
        inlet.open_stream(CONNECT_SECONDS)
        return inlet

    def _drain(self, inlet: Any, arrivals: Arrivals) -> None:
        wire, clock, all_sent = self.wire, self.pylsl.local_clock, False
        burst, usage = arrivals.burst, None
        while self.expected < burst.end:
            values, created = inlet.pull_sample(DRAIN_SECONDS)
            if values is None:
                self._clocks.tick(clock())
                if all_sent:
                    break
                all_sent = self.trial.poll("outlet") is not None
                continue
            opened = self._open(values)
            arrived = clock()
            if opened is None:
                self.corrupt += 1
                continue
            number = wire.number_of(values, self.expected) if opened[0] is None else opened[0]
            if number < self.expected:
                self.replayed += 1
            elif number >= burst.end:
                self.corrupt += 1
            else:
                self.expected = number + 1
                if number >= burst.first_counted:
                    arrivals.add(created, arrived, opened[2])
                    usage = usage or Usage()
                    usage.tick()
                    self._clocks.tick(arrived)
        if usage and not burst.turn.is_short:
            usage.record(self.trial)
        if not all_sent:
            self.trial.receive("outlet")

    def _open(self, values: Any) -> tuple[int | None, Any, float] | None:
        """The frame's number, the plaintext values, and the seconds that opening took."""
        if self.framing is None:
            return None, values, 0.0
        frame = self.wire.frame.pack(*values)
        started = perf_counter()
        opened = self.framing.open(frame)
        seconds = perf_counter() - started
        return opened and (opened[0], self.wire.unpack(opened[1]), seconds)

    def _record(self, received: list[Arrivals]) -> None:
        trial = self.trial
        trial.note("corrupt", self.corrupt)
        trial.note("replayed", self.replayed)
        trial.note("addresses", [trial.addresses["outlet"], trial.address])
        for arrivals in received:
            turn, span = arrivals.burst.turn, arrivals.burst.counted / self.wire.rate
            created, arrived = np.frombuffer(arrivals.created), np.frombuffer(arrivals.arrived)
            latency, uncertainty = self._clocks.delays(trial, created, arrived)
            trial.record("latency", latency, span=span, uncertainty=uncertainty, turn=turn)
            if isinstance(self.framing, Sealing):
                trial.record("open_time", arrivals.open_times, span=span, turn=turn)
            if turn.is_short:
                continue
            trial.count("delivery", len(arrived), arrivals.burst.counted)
            # The samples of a chunk share a stamp; its first one marks its arrival.
            times = arrived - created if self.wire.is_irregular else arrived
            gaps = np.diff(times[np.diff(created, prepend=-np.inf) != 0])
            if len(gaps) > 1:
                trial.record("jitter", float(gaps.std(ddof=1)))
