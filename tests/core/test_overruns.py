"""Trials that take far longer than their plan."""

import time
from types import SimpleNamespace

import pytest

import benchctl
from benchctl import Logged, Metric, PlannedBenchmark, PlannedCase
from benchctl.running import overruns
from tests.toy import write_spec


def planned(seconds, time_limit, turns=None):
    arms = {"a": {}, "b": {}}
    case = PlannedCase(params=arms, metrics={}, seconds=seconds, turns=turns)
    fields = {"name": "slow", "scenario": "toy", "metrics": [Metric("t", "s")], "repeats": 20}
    return PlannedBenchmark(cases=[case], time_limit=time_limit, **fields), case


def test_three_repeats_fit_the_limit_unless_the_plan_itself_is_longer():
    assert overruns.allowance(*planned(0.5, 60)) == 10
    assert overruns.allowance(*planned(0.5, 60, turns=0.02)) == 5
    assert overruns.allowance(*planned(100, 60)) == 200
    assert overruns.allowance(*planned(0.5, None)) is None


def cut_short(repeat, seconds):
    caveats = [SimpleNamespace(code="cut-short")]
    return SimpleNamespace(header=SimpleNamespace(repeat=repeat, seconds=seconds, caveats=caveats))


def test_once_a_case_is_cut_short_its_later_repeats_share_what_is_left():
    first = [cut_short(0, 13), cut_short(0, 13)]
    assert overruns.allowance(*planned(4, 60), first) == 8.5
    assert overruns.allowance(*planned(4, 60), [*first, cut_short(1, 24)]) == 5
    assert overruns.allowance(*planned(4, 15), first) == 2  # never less than was planned


def test_a_trial_that_was_cut_short_is_told_of_at_once():
    told = []
    overruns.OverrunWatch(*planned(4, 15), told.append).review([cut_short(0, 11)], None)
    assert "cut short after 11 s, where 2 s was planned" in told[0]


@pytest.mark.parametrize(("limit", "said"), [(60, "time limit of"), (None, "fixed 20 repeats")])
def test_it_is_said_once_while_the_trial_still_runs(monkeypatch, limit, said):
    monkeypatch.setattr(overruns, "LATE_TRIAL", 0.01)
    told = []
    watch = overruns.OverrunWatch(*planned(0.002, limit), told.append)
    for _ in range(2):
        with watch.watching(1, None):
            while not told:
                time.sleep(0.01)
    [line] = told
    assert "where 1 ms was planned" in line and said in line


def test_slow_calls_are_fewer_and_the_user_is_told(tmp_path, monkeypatch):
    monkeypatch.setattr(overruns, "LATE_CASE", 0)
    params = {"call": "time:sleep", "args": [0.02], "iterations": 1000, "warmup": 1000, "gc": False}
    benchmark = {"scenario": "python.call", "params": params, "time_limit": "0.6 s"}
    plan = benchctl.make_plan(write_spec(tmp_path, benchmark))
    plan.benchmarks[0].repeats, plan.benchmarks[0].cases[0].seconds = 1, 0.01
    events = []
    result = benchctl.Execution.start(plan, listeners=[events.append]).finish()
    assert result.row().samples.n == 16
    assert "cut-short" in {caveat.code for caveat in result.caveats}
    assert sum(isinstance(e, Logged) and "was planned" in e.text for e in events) == 1
