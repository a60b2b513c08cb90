"""Operations whose timings would become a confident wrong number."""

import pytest

import benchctl as api
from tests.toy import write_spec

PLUGIN = """
from benchctl import Metric, TimedScenario, hookimpl

class Work(TimedScenario):
    name = "work"
    module = "work_measure"
    metrics = (Metric("time", "s"), Metric("rate", "B/s"), Metric("cost", "B/s", "lower"))

@hookimpl
def benchctl_scenarios():
    return [Work()]
"""
MEASURE = """
from time import perf_counter
from benchctl_worker import Operation

def work():
    sum(range(2000))

def loop(calls, setup=lambda: None):
    for _ in range(calls):
        setup()
    started = perf_counter()
    for _ in range(calls):
        work()
    return perf_counter() - started

def operation(trial):
    {}
"""


def run(folder, body, **params):
    (folder / "work.py").write_text(PLUGIN)
    (folder / "work_measure.py").write_text(MEASURE.format(body))
    benchmark = {"scenario": "work", "repeats": 1, "params": params}
    return api.run(write_spec(folder, benchmark, plugins=["work.py"]))


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return Operation(work, metric='rate')", "without `amount` records seconds"),
        ("return Operation(work, amount=1000)", "records a rate, but 'time' is declared in s"),
        ("return Operation(work, metric='cost', amount=1)", "and lower is better"),
        ("return [work, Operation(loop=loop)]", "two Operations record 'time'"),
        ("return work()", "operation(trial) returned None"),
        ("return Operation(work, args=b'data')", "write [argument] (at work_measure.py:17"),
        ("return Operation(sample=dict, amount=1)", "let sample return the rate"),
        ("return Operation(work, metric='rate', amount=b'data')", "a number above 0"),
        ("return Operation(work())", "without calling it"),
        ("return Operation(sample=float)", "sample returned 0.0"),
        ("return Operation(loop=lambda calls: None)", "loop returned None"),
        ("return Operation(loop=lambda calls: loop(calls) * 1e9)", "s, but returned"),
    ],
)
def test_it_is_refused(tmp_path, body, said):
    result = run(tmp_path, body)
    assert said in result.problems[0].message and not result.results


def test_sound_operations_may_be_yielded(tmp_path):
    untimed = "lambda calls: loop(calls, lambda: sum(range(20000)))"
    body = f"yield Operation(loop={untimed}); yield Operation(work, metric='rate', amount=1)"
    rows = run(tmp_path, body, gc=False).results
    assert [(row.metric, row.better, row.stat) for row in rows] == [
        ("time", "lower", "median"),
        ("rate", "higher", "mean"),
    ]


def test_a_plugins_operations_get_the_sustained_check(tmp_path):
    late = "calls = iter(range(10**9)); return lambda: next(calls) > 50 and __import__('time')"
    body = f"{late}.sleep(0.02) or __import__('time').sleep(0.001)"
    result = run(tmp_path, body, sustain="0.2 s")
    assert result.row().sustained and result.row().value > 0.002
    assert len(result.row().repeats) == 1
    [stored] = api.Store().open().series(result.row())
    assert stored.values.mean() == pytest.approx(result.row().value)
    kinds = [trial.header.sustained for *_, trial in api.Store().open().trials(both_kinds=True)]
    assert kinds.count(False) == 1
    assert all(trial.header.sustained for *_, trial in api.Store().open().trials())
