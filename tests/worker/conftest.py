"""A bench for the timing engine, whose clock only the operations advance."""

import gc
from array import array
from types import SimpleNamespace

import pytest

from benchctl_worker import Trial
from benchctl_worker.timing import checks, clocks, engine, leftovers, loops, samplers, stretch
from benchctl_worker.timing.arms import LocalArms


class Bench:
    def __init__(self):
        self.now, self.calls, self.samples, self.timings = 0, [], {}, {}
        self.waited = self.queued = self.preempted = self.gave_way = 0

    def write(self, header, payload=b""):
        if header["type"] == "samples":
            self.samples[header["arm"], header["metric"]] = list(array("d", payload))
        elif header["type"] == "timing":
            self.timings[header["arm"]] = header["value"]

    def costing(self, name, microseconds):
        def call(*arguments):
            self.calls.append((name, gc.isenabled(), *arguments))
            self.now += microseconds * 1000

        return call

    def preempt(self, microseconds):
        self.now += microseconds * 1000
        self.waited += microseconds * 1000
        self.queued += microseconds * 1000
        self.preempted += 1

    def sleep(self, microseconds):
        self.now += microseconds * 1000
        self.waited += microseconds * 1000
        self.gave_way += 1

    def measure(self, operations, seed=1, **params):
        engine.interleave([self._arms(operations, params)], seed)

    def sustain(self, operations, seconds=0.25, **params):
        alone = [self._arms({arm: call}, params, seconds) for arm, call in operations.items()]
        engine.sustain(alone, 1)

    def _arms(self, operations, params, seconds=None):
        keys = "role repeat first seed token session folder cache device addresses checkout stretch"
        order = dict.fromkeys(keys.split()) | {"arms": dict.fromkeys(operations, params)}
        trials = [Trial(self, order, arm) for arm in operations]
        return LocalArms(trials, lambda trial: operations[trial.arm], {}, seconds)


@pytest.fixture
def bench(monkeypatch):
    bench = Bench()

    def worked():
        return (bench.now - bench.waited) / 1e9

    monkeypatch.setattr(loops, "perf_counter_ns", lambda: bench.now)
    for module in (samplers, checks, engine, clocks, stretch):
        monkeypatch.setattr(module, "perf_counter", lambda: bench.now / 1e9)
    for module in (samplers, clocks, stretch):
        monkeypatch.setattr(module, "process_time", worked)
    for module in (samplers, clocks):
        monkeypatch.setattr(module, "switches", lambda: (bench.gave_way, bench.preempted))
    for name in ("cpu_time", "thread_time"):
        monkeypatch.setattr(clocks, name, worked)
    monkeypatch.setattr(clocks, "queued", lambda: bench.queued / 1e9)
    for module in (stretch, leftovers):  # the test runner may have threads of its own
        monkeypatch.setattr(module, "_thread", SimpleNamespace(_count=int))
    yield bench
    gc.enable()
