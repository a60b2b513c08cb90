"""Drift and faulty clocks, which two namespaces on one crystal cannot show."""

from types import SimpleNamespace

import numpy as np
import pytest

from benchctl import BenchmarkView, CaseView, Link, Series, TrialData, make_plan
from benchctl.model.record import Machines
from benchctl.model.trials import Traits, TrialHeader
from benchctl_plugins.lsl import caveats
from benchctl_plugins.lsl.measure import clocks
from benchctl_plugins.lsl.measure.clocks import ClockReading, Clocks, correct
from benchctl_worker import Failure

UPTIME = 3e7
STAMPS = UPTIME + np.linspace(0, 30, 1000)
ADDRESSES = ["192.0.2.1", "192.0.2.2"]


def readings_of(offset_at, round_trips):
    """Each is wrong by as much as its round trip allows, or less."""
    errors = np.random.default_rng(1).uniform(-0.4, 0.4, len(round_trips)) * round_trips
    times = UPTIME + np.linspace(-0.3, 31, len(round_trips))
    return [
        ClockReading(t, offset_at(t) + e, r)
        for t, e, r in zip(times, errors, round_trips, strict=True)
    ]


def test_drift_is_taken_out_and_slow_probes_count_for_little():
    def offset_at(time):
        return -1e6 + 50e-6 * (time - UPTIME)

    correction = correct(readings_of(offset_at, np.array([200e-6, 200e-6, 20e-3] * 5)), STAMPS)
    assert np.abs(correction.offsets - offset_at(STAMPS)).max() < correction.uncertainty < 250e-6
    assert correction.drift[0] == pytest.approx(50e-6, abs=2 * correction.drift[1])
    assert correction.drift[1] < 5e-6


def test_a_clock_that_changes_its_rate_is_followed():
    def offset_at(time):
        return 1000 + 300e-6 * np.maximum(0, time - UPTIME - 12)

    correction = correct(readings_of(offset_at, np.full(16, 200e-6)), STAMPS)
    assert np.median(np.abs(correction.offsets - offset_at(STAMPS))) < correction.uncertainty
    assert correction.uncertainty == pytest.approx(100e-6)


def test_readings_that_stop_mean_that_the_link_went(monkeypatch):
    def stale_reading(*_):
        return 1000.0

    monkeypatch.setattr(clocks, "PATIENCE", 0.05)
    liblsl = SimpleNamespace(lsl_time_correction_ex=stale_reading)
    pylsl = SimpleNamespace(lib=SimpleNamespace(lib=liblsl))
    with pytest.raises(Failure, match="link went"):
        Clocks(pylsl, SimpleNamespace(obj=None), one_host=False).finish()


def review(spec, kind, latency, round_trip=0.001):
    [benchmark] = make_plan(spec).benchmarks
    clock = {"offset": 5.0, "drift": None, "uncertainty": round_trip / 2, "round_trip": round_trip}
    series = {"latency": Series(np.full(100, latency), None, Traits(uncertainty=round_trip / 2))}
    trials = [
        TrialData(
            TrialHeader(arm=arm, repeat=0, notes={"clock": clock, "addresses": ADDRESSES}), series
        )
        for arm in benchmark.cases[0].params
    ]
    link = Link(roles=("outlet", "inlet"), kind=kind, addresses=tuple(ADDRESSES))
    case = CaseView(benchmark, benchmark.cases[0], trials, Machines(links=[link]))
    return {caveat.code for caveat in caveats.review(BenchmarkView(benchmark, [case]))}


@pytest.mark.parametrize(
    ("spec", "kind", "latency", "codes"),
    [
        ("ethernet", "wired", 0.0007, set()),
        ("wifi", "wireless", 0.004, set()),
        ("wifi", "unknown", 0.0007, set()),
        ("wifi", "wired", 0.0007, {"wrong-link"}),
        ("ethernet", "wireless", 0.0007, {"wrong-link"}),
        ("ethernet", "wired", 0.077, {"implausible-latency"}),
        ("ethernet", "wired", -0.0001, {"implausible-latency"}),
    ],
)
def test_caveats_on_the_link_and_the_latency(spec, kind, latency, codes):
    assert review(spec, kind, latency) == codes
