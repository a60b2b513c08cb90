"""A stream from a user's own LSL firmware: an inlet and the serial monitor, side by side."""

from __future__ import annotations

import time
from typing import Any

from benchctl_plugins.shared.devices.measure.connecting import monitor_device
from benchctl_plugins.shared.liblsl import load_pylsl
from benchctl_plugins.shared.lsl_counters import counter_step
from benchctl_worker import Failure, Trial

from .arrivals import record_arrivals
from .log_values import LogValues
from .log_watch import LogWatch

WARMUP = 0.5


def measure(trial: Trial) -> None:
    params = trial.params
    pylsl = load_pylsl(trial, [params["lsl_peer"]], params["lsl_session"] or "default")
    with monitor_device(trial) as monitor:
        values = LogValues(trial)
        watch = LogWatch(monitor, values)
        try:
            window = InletWindow(pylsl, _find(pylsl, params, watch), params, watch)
            arrivals = window.receive()
            watch.await_every_metric(params["timeout"])
        finally:
            watch.stop()
        watch.check()

    values.record()
    record_arrivals(trial, arrivals)
    trial.count("loss", max(0, window.count - len(arrivals)), window.count)
    if window.irregular:
        trial.caveat(
            "loss-estimated",
            "The device's timestamps are not evenly spaced, so `loss` is the shortfall from the "
            "nominal rate: a slow device looks like a lossy link.",
            "If a channel counts the samples, name it in `counter_channel`.",
        )


def _find(pylsl: Any, params: dict[str, Any], watch: LogWatch) -> Any:
    name, peer = params["lsl_name"], params["lsl_peer"]
    resolver = pylsl.ContinuousResolver(prop="name", value=name)
    deadline = time.monotonic() + params["timeout"]
    while not (found := resolver.results()):
        watch.check()
        if time.monotonic() > deadline:
            raise watch.failure(
                f"No LSL stream named '{name}' was found at {peer} in {params['timeout']:g} s.",
                "Set `lsl_peer` to the device's address, and check `lsl_name` and `lsl_session`. "
                "If it is slow to join the network, raise `timeout`.",
            )
        time.sleep(0.02)
    info = found[0]
    channels, rate = info.channel_count(), info.nominal_srate()
    if channels != params["channels"] or (rate and abs(rate / params["rate"] - 1) > 1e-4):
        raise Failure(
            f"The device streams {channels} channels at {rate:g} Hz, "
            f"not {params['channels']} at {params['rate']:g} Hz.",
            "Set `channels` and `rate` to match, or pass them to the build in `flash`.",
        )
    return info


class InletWindow:
    """The `count` samples that the device should make, from the first after the warm-up."""

    def __init__(self, pylsl: Any, info: Any, params: dict[str, Any], watch: LogWatch) -> None:
        self.count: int = round(params["rate"] * params["duration"])
        #: Without a counter: the timestamps stray too far to number the samples for certain.
        self.irregular = False
        self._inlet = pylsl.StreamInlet(info, recover=False)
        self._lost_error = pylsl.util.LostError
        self._format = info.channel_format()
        self._params = params
        self._watch = watch

    def receive(self) -> list[tuple[int, float]]:
        """The number and time of arrival of each of them that came."""
        first = self._pull()
        warmup = self._params["warmup"]
        warm = time.monotonic() + (WARMUP if warmup is None else warmup)
        while time.monotonic() < warm:
            first = self._pull()
        self._watch.start_counting()
        arrivals, previous, number = [(0, time.perf_counter())], first, 0
        while number < self.count - 1:
            sample, arrival = self._pull(), time.perf_counter()
            if self._params["counter_channel"] is None:
                number = self._number_by_time(sample[1] - first[1], number)
            else:
                number += self._counter_step(previous[0], sample[0])
            if number < self.count:
                arrivals.append((number, arrival))
            previous = sample
        return arrivals

    def _number_by_time(self, elapsed: float, previous: int) -> int:
        periods = elapsed * self._params["rate"]
        number: int = round(periods)
        self.irregular |= number <= previous or abs(periods - number) > 0.25
        return number

    def _counter_step(self, previous: list[Any], current: list[Any]) -> int:
        channel = self._params["counter_channel"]
        # No more samples can go missing than fit into the longest silence that is waited out.
        most = 2 + 2 * self._params["rate"] * self._params["timeout"]
        return counter_step(previous[channel], current[channel], channel, self._format, most)

    def _pull(self) -> tuple[list[Any], float]:
        patience = self._params["timeout"] + 1 / self._params["rate"]
        deadline = time.monotonic() + patience
        remedy = "Check its WiFi, and that the firmware streams for longer than `duration`."
        while time.monotonic() < deadline:
            self._watch.check()
            try:
                values, stamp = self._inlet.pull_sample(timeout=0.1)
            except self._lost_error as error:
                raise self._watch.failure("The device's LSL stream closed.", remedy) from error
            if values is not None:
                return values, stamp
        raise self._watch.failure(
            f"The device's LSL stream was silent for {patience:.0f} s.", remedy
        )
