"""Maps the outlet's time stamps onto the inlet's clock, which has another origin and rate."""

from __future__ import annotations

import ctypes
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from benchctl_worker import Failure, Trial

PATIENCE = 15.0
_POLL_SECONDS = 0.1


class ClockReading(NamedTuple):
    """One result of liblsl's `time_correction`: the best of a burst of UDP probes."""

    #: On the outlet's clock.
    time: float
    offset: float
    #: However it was shared between the two directions, the offset is right to within half of it.
    round_trip: float


class Correction(NamedTuple):
    offsets: Any
    #: The rate at which the offset changes, and how far that may be off.
    drift: tuple[float, float] | None
    uncertainty: float


def tuning(duration: float) -> dict[str, float]:
    """liblsl's settings for several readings in even a short trial, each of them raw."""
    return {
        "TimeUpdateInterval": min(2.0, max(0.5, duration / 10)),
        "TimeProbeCount": 8,
        "TimeProbeInterval": 0.016,
        "TimeProbeMaxRTT": 0.2,
        "TimeUpdateMinProbes": 3,
        "TimeDriftWindow": 0,
    }


def correct(readings: Sequence[ClockReading], stamps: Any) -> Correction:
    """The offset at each stamp: a line through the readings, if one stays within their bounds."""
    times, offsets, round_trips = (np.array(column) for column in zip(*readings))
    bounds = np.maximum(round_trips / 2, 1e-9)
    if len(readings) == 1:
        return Correction(offsets[0], None, float(bounds[0]))
    # Relative to the first reading, since either may be years where microseconds matter.
    elapsed, change = times - times[0], offsets - offsets[0]
    line, covariance = np.polyfit(elapsed, change, 1, w=1 / bounds, cov="unscaled")
    misses = np.abs(np.polyval(line, elapsed) - change)
    if (misses <= bounds).all():
        fitted, errors = np.polyval(line, stamps - times[0]), bounds + misses
    else:
        # NTP changed a clock's rate during the trial.
        fitted, errors = np.interp(stamps - times[0], elapsed, change), bounds
    drift = float(line[0]), float(np.sqrt(covariance[0, 0]))
    return Correction(offsets[0] + fitted, drift, float(np.median(errors)))


class Clocks:
    """Collects readings before, during and after a stream. liblsl's own thread takes them."""

    def __init__(self, pylsl: Any, inlet: Any, one_host: bool, patience: float = PATIENCE) -> None:
        """`patience` is the longest wait for a reading."""
        self._inlet, self._patience = inlet, patience
        # Called directly, since only recent versions of pylsl wrap it.
        self._ask = pylsl.lib.lib.lsl_time_correction_ex
        self._ask.restype = ctypes.c_double
        first = self._read()
        self._readings, self._heard = [first], time.monotonic()
        #: Both roles read the same clock, so there is nothing to correct.
        self._shared = one_host and abs(first.offset) <= first.round_trip / 2
        self._due = float("inf") if self._shared else 0.0

    def tick(self, now: float) -> None:
        """Also notices a link that has gone, even while SSH carries on over another."""
        if now >= self._due:
            self._due = now + _POLL_SECONDS
            self._keep_if_new()

    def finish(self) -> None:
        """Waits for a reading from after the last sample, so that nothing is extrapolated."""
        if not self._shared:
            self._keep_if_new()
            while not self._keep_if_new():
                time.sleep(0.01)

    def delays(self, trial: Trial, stamps: Any, arrivals: Any) -> tuple[Any, float | None]:
        """From each stamp to its arrival, and how far that may be off. A correction is noted."""
        if self._shared:
            return arrivals - stamps, None
        correction = correct(self._readings, stamps)
        summary = {
            "offset": self._readings[0].offset,
            "drift": correction.drift,
            "uncertainty": correction.uncertainty,
            "round_trip": float(np.median([reading.round_trip for reading in self._readings])),
        }
        trial.note("clock", summary)
        return arrivals - stamps - correction.offsets, correction.uncertainty

    def _keep_if_new(self) -> bool:
        reading = self._read()
        new = reading.time > self._readings[-1].time
        if new:
            self._readings.append(reading)
            self._heard = time.monotonic()
        elif time.monotonic() - self._heard > PATIENCE:
            raise Failure(
                f"the stream's link went: the outlet has not answered for {PATIENCE:g} s",
                "Check the link, then resume the run.",
            )
        return new

    def _read(self) -> ClockReading:
        remote, round_trip, error = ctypes.c_double(), ctypes.c_double(), ctypes.c_int()
        offset = self._ask(
            self._inlet.obj,
            ctypes.byref(remote),
            ctypes.byref(round_trip),
            ctypes.c_double(self._patience),
            ctypes.byref(error),
        )
        if error.value:
            raise Failure(
                "the outlet's clock could not be read, so latency cannot be measured",
                "Allow UDP on ports 16572 to 16604 between the two hosts. Their round trip must "
                "be under 0.2 s.",
            )
        return ClockReading(remote.value, offset, round_trip.value)
