"""The outlet."""

from __future__ import annotations

import gc
from array import array
from collections.abc import Iterator
from time import perf_counter, sleep
from typing import Any

from benchctl_plugins.shared.liblsl import load_pylsl
from benchctl_worker import Failure, Pacer, Trial, Usage

from .sealing import Padding, Sealing
from .wire import Burst, Wire, agree

#: Seconds for the last sample to arrive, before messages to the controller take the cores.
LAST_FLIGHT = 0.001


class Outlet:
    """The sending role of a stream."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.wire = wire = Wire(trial.params)
        self.pylsl = load_pylsl(trial, [trial.addresses["inlet"]], trial.token)
        nominal_rate = 0 if wire.is_irregular else wire.rate
        description = (wire.stream_channels, nominal_rate, wire.stream_format, trial.token)
        self.outlet = self.pylsl.StreamOutlet(
            self.pylsl.StreamInfo(f"benchctl-{trial.token}", "benchmark", *description)
        )
        self.framing: Padding | Sealing | None = None
        self._push_times, self._seal_times = array("d"), array("d")

    def run(self) -> None:
        trial, wire = self.trial, self.wire
        trial.receive("inlet")
        if not self.outlet.wait_for_consumers(10):
            raise Failure("the inlet did not connect to the outlet")
        gc.disable()
        for turn in trial.turns(until=wire.has_streamed_enough):
            if not wire.total:  # within a turn, as the key exchange is timed
                self.framing = agree(trial, "inlet")
            self._send(wire.next_burst(turn))
        trial.receive("inlet")  # it reads this clock once more

    def _send(self, burst: Burst) -> None:
        trial, wire = self.trial, self.wire
        trial.receive("inlet")  # it is listening, so no sample waits for it to wake
        pacer, clock = Pacer(wire.rate / wire.chunk), self.pylsl.local_clock
        usage, began, created = Usage(pacer), 0.0, 0.0
        for tick in self._ticks(burst, pacer):
            first = burst.start + tick * wire.chunk
            if first == burst.first_counted:
                del self._push_times[:], self._seal_times[:]
                usage, began = Usage(pacer), clock()
            created = clock()
            self.push([self.encode(n) for n in range(first, first + wire.chunk)], created)
            usage.tick()
        sleep(min(LAST_FLIGHT, wire.chunk / wire.rate))
        trial.send("inlet", "sent")
        span = created - began
        trial.record("push_time", self._push_times, span=span)
        if isinstance(self.framing, Sealing):
            trial.record("seal_time", self._seal_times, span=span)
        if not burst.turn.is_short:
            trial.record("rate", (burst.counted - wire.chunk) / span, weights=span)
            usage.record(trial)

    def _ticks(self, burst: Burst, pacer: Pacer) -> Iterator[int]:
        """Yields the number of each push of a burst, when it is due."""
        if not self.wire.is_irregular:
            yield from pacer.ticks((burst.end - burst.start) // self.wire.chunk)
            return
        schedule, start = self.wire.schedule(burst, self.trial.seed), perf_counter()
        for tick, due in enumerate(schedule):
            pacer.wait_until(start + due)
            yield tick

    def encode(self, number: int) -> Any:
        """Creates a sample, and returns the values that go into liblsl."""
        values = self.wire.create(number)
        if self.framing is None:
            return values
        sample = self.wire.pack(values)
        started = perf_counter()
        frame = self.framing.seal(number, sample)
        self._seal_times.append(perf_counter() - started)
        return self.wire.frame.unpack(frame)

    def push(self, samples: list[Any], created: float) -> None:
        started = perf_counter()
        if len(samples) == 1:
            self.outlet.push_sample(samples[0], created)
        else:
            # Given one stamp, liblsl would date the earlier samples back by the nominal rate.
            self.outlet.push_chunk(samples, [created] * len(samples))
        self._push_times.append(perf_counter() - started)
