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
from .sealing import Sealing
from .wire import Wire, agree

CONNECT_SECONDS = 15
#: How long the stream may be silent, once all is sent, before the rest counts as lost.
DRAIN_SECONDS = 1.0


class Inlet:
    """The receiving role of a stream."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.wire = Wire(trial.params)
        peer = trial.addresses["outlet"]
        self._one_host = peer == trial.address
        # liblsl asks known peers only after its wait for multicast answers, where none can come.
        settings = {"MulticastMinRTT": 0.01, **tuning(trial.params["duration"])}
        self.pylsl = load_pylsl(trial, [peer], trial.token, {} if self._one_host else settings)
        self.framing = agree(trial, "outlet")
        self.expected = self.corrupt = self.replayed = 0
        self._created, self._arrived, self._open_times = array("d"), array("d"), array("d")
        self._usage: Usage | None = None

    def run(self) -> None:
        trial = self.trial
        inlet = self._connect()
        self._clocks = Clocks(self.pylsl, inlet, self._one_host)
        gc.disable()
        trial.send("outlet", "ready")
        self._drain(inlet)
        if self._usage:
            self._usage.record(trial)
        self._clocks.finish()
        trial.send("outlet", "drained")
        self._record()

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

    def _drain(self, inlet: Any) -> None:
        wire, clock, all_sent = self.wire, self.pylsl.local_clock, False
        while self.expected < wire.total:
            values, created = inlet.pull_sample(DRAIN_SECONDS)
            if values is None:
                self._clocks.tick(clock())
                if all_sent:
                    return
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
            elif number >= wire.total:
                self.corrupt += 1
            else:
                self.expected = number + 1
                if number >= wire.warmup:
                    self._keep(created, arrived, opened[2])

    def _open(self, values: Any) -> tuple[int | None, Any, float] | None:
        """The frame's number, the plaintext values, and the seconds that opening took."""
        if self.framing is None:
            return None, values, 0.0
        frame = self.wire.frame.pack(*values)
        started = perf_counter()
        opened = self.framing.open(frame)
        seconds = perf_counter() - started
        return opened and (opened[0], self.wire.sample.unpack(opened[1]), seconds)

    def _keep(self, created: float, arrived: float, opening: float) -> None:
        self._created.append(created)
        self._arrived.append(arrived)
        self._open_times.append(opening)
        self._usage = self._usage or Usage()
        self._usage.tick()
        self._clocks.tick(arrived)

    def _record(self) -> None:
        trial, span = self.trial, self.wire.measured / self.wire.rate
        created, arrived = np.frombuffer(self._created), np.frombuffer(self._arrived)
        trial.count("delivery", len(arrived), self.wire.measured)
        trial.note("corrupt", self.corrupt)
        trial.note("replayed", self.replayed)
        trial.note("addresses", [trial.addresses["outlet"], trial.address])
        latency, uncertainty = arrived - created, None
        if not self._clocks.shared:
            correction = self._clocks.correct(created)
            latency, uncertainty = latency - correction.offsets, correction.uncertainty
            trial.note("clock", self._clocks.summary(correction))
        trial.record("latency", latency, span=span, uncertainty=uncertainty)
        if isinstance(self.framing, Sealing):
            trial.record("open_time", self._open_times, span=span)
        # The samples of a chunk share a stamp; its first one marks its arrival.
        gaps = np.diff(arrived[np.diff(created, prepend=-np.inf) != 0])
        if len(gaps) > 1:
            trial.record("jitter", float(gaps.std(ddof=1)))
