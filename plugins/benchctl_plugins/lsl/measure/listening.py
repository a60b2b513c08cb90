"""The inlet of `lsl.listen`: finds someone else's stream, and notes when each sample comes."""

from __future__ import annotations

import contextlib
import gc
import os
import tempfile
import time
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchctl_plugins.shared.liblsl import config_text, load_pylsl, spare_liblsl
from benchctl_plugins.shared.lsl_counters import counter_step
from benchctl_plugins.shared.programs import StartedProgram, started
from benchctl_worker import Failure, Trial

from .clocks import Clocks, tuning
from .heard import Heard, record
from .timeline import STRETCH

#: Seconds for a second stream of the same name to answer.
SETTLING = 0.15


def inlet(trial: Trial) -> None:
    params = trial.params
    with _sender(trial) as program:
        settings = {"MulticastMinRTT": 0.05, **tuning(params["duration"])}
        peers = [params["peer"]]
        pylsl = load_pylsl(trial, peers, params["session"], settings, params["multicast"])
        listener = Listener(trial, pylsl, _find(pylsl, params, program))
        heard = listener.listen()
    record(trial, heard)


@contextlib.contextmanager
def _sender(trial: Trial) -> Iterator[StartedProgram | None]:
    """The `start` command, if there is one. It keeps off the network as the inlet does."""
    params = trial.params
    if not params["start"]:
        yield None
        return
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "lsl_api.cfg")
        text = config_text([params["peer"]], params["session"], multicast=params["multicast"])
        config.write_text(text, encoding="utf-8")
        env = {**os.environ, **spare_liblsl(), "LSLAPICFG": str(config)}
        with started(trial, env=env) as program:
            try:
                yield program
            except Failure as failure:
                raise (program.failure() if program.status() else failure) from None


def _find(pylsl: Any, params: dict[str, Any], program: StartedProgram | None) -> Any:
    resolver = pylsl.ContinuousResolver()

    def matching() -> list[Any]:
        named = (info for info in resolver.results() if info.name() == params["stream"])
        return [info for info in named if params["source_id"] in (None, info.source_id())]

    deadline = time.monotonic() + params["timeout"]
    while not matching() and time.monotonic() < deadline and not (program and program.status()):
        time.sleep(0.02)
    time.sleep(SETTLING)
    found = matching()
    if len(found) == 1:
        return found[0]
    if found:
        raise Failure(
            f"{len(found)} LSL streams are named '{params['stream']}': {_listed(found)}.",
            "Choose one by its `source_id`, or stop the others.",
        )
    where = "on the network" if params["multicast"] else f"at {params['peer']}"
    remedy = (
        "Start it first. Set `peer` to its host's address, or `multicast: true` to search the "
        "network; and check `session`. If it is slow to start, raise `timeout`."
    )
    if others := resolver.results():
        remedy = f"Correct `stream` or `source_id`. These are there: {_listed(others)}."
    raise Failure(
        f"No LSL stream named '{params['stream']}' was found {where} in {params['timeout']:g} s.",
        remedy,
    )


def _listed(streams: list[Any]) -> str:
    described = (f"'{s.name()}' (source_id '{s.source_id()}', on {s.hostname()})" for s in streams)
    return ", ".join(sorted(described)[:10])


class Listener:
    """An inlet on one stream."""

    def __init__(self, trial: Trial, pylsl: Any, info: Any) -> None:
        self._params, self._pylsl, self._info = trial.params, pylsl, info
        self._channel = self._params["counter_channel"]
        if self._channel is not None and self._channel >= info.channel_count():
            raise Failure(
                f"The stream has {info.channel_count()} channels, so none is {self._channel}.",
                "Correct `counter_channel`; the first is 0.",
            )
        self._stamps, self._arrivals = array("d"), array("d")
        self._counts: list[Any] = []
        self._inlet = pylsl.StreamInlet(info, recover=False)
        self._clocks: Clocks | None = None

    def listen(self) -> Heard:
        params, clock = self._params, self._pylsl.local_clock
        try:
            self._open()
            gc.disable()
            start = clock() + params["warmup"]
            end = start + params["duration"]
            self._pull_until(end)
            if self._info.nominal_srate():
                self._pull_beyond(end)
        except (self._pylsl.util.LostError, self._pylsl.util.TimeoutError) as error:
            raise Failure(
                f"The stream '{params['stream']}' closed, or its host stopped answering.",
                "Keep it running for all the repeats, or have `start` run it for each. "
                "Between hosts, allow TCP and UDP on ports 16571 to 16604.",
            ) from error
        stamps, arrivals = np.frombuffer(self._stamps), np.frombuffer(self._arrivals)
        return Heard(self._info, stamps, arrivals, self._numbers(), start, end, self._clocks)

    def _open(self) -> None:
        timeout = self._params["timeout"]
        self._inlet.info(timeout)
        # First, so that no sample waits for it. A small device may not tell its time at all.
        with contextlib.suppress(Failure):
            is_here = self._params["peer"] in ("127.0.0.1", "localhost")
            is_here = is_here and not self._params["multicast"]
            self._clocks = Clocks(self._pylsl, self._inlet, is_here, patience=min(timeout, 5.0))
        self._inlet.open_stream(timeout)

    def _pull_until(self, deadline: float) -> None:
        clock = self._pylsl.local_clock
        while (now := clock()) < deadline:
            self._pull(min(0.1, deadline - now))

    def _pull_beyond(self, end: float) -> None:
        """Only the samples that follow can tell whether the last ones were late or lost."""
        clock = self._pylsl.local_clock
        patience = self._params["timeout"] + 1 / self._info.nominal_srate()
        while not self._arrivals or self._arrivals[-1] < end:
            if clock() > end + patience:
                silence = clock() - (self._arrivals[-1] if self._arrivals else end)
                raise Failure(
                    f"The stream '{self._params['stream']}' was silent for {silence:.0f} s.",
                    "Check that its device is sending. If it pauses that long, raise `timeout`.",
                )
            self._pull(0.1)
        self._pull_until(clock() + 2 * STRETCH)

    def _pull(self, timeout: float) -> None:
        try:
            values, stamp = self._inlet.pull_sample(timeout)
        except UnicodeDecodeError:
            raise Failure(
                "The stream holds text that is not UTF-8, which pylsl cannot read.",
                "Have its sender encode it so.",
            ) from None
        now = self._pylsl.local_clock()
        if values is not None:
            self._stamps.append(stamp)
            self._arrivals.append(now)
            if self._channel is not None:
                self._counts.append(values[self._channel])
        if self._clocks:
            self._clocks.tick(now)

    def _numbers(self) -> Any:
        """By the counter, if there is one."""
        if self._channel is None:
            return None
        rate, kind = self._info.nominal_srate(), self._info.channel_format()
        seconds = self._params["warmup"] + self._params["duration"] + self._params["timeout"]
        most = 2 + 2 * rate * seconds if rate else 2**31
        pairs = zip(self._counts, self._counts[1:])
        return np.cumsum([0, *(counter_step(*pair, self._channel, kind, most) for pair in pairs)])
