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


def run(folder, body):
    (folder / "work.py").write_text(PLUGIN)
    (folder / "work_measure.py").write_text(MEASURE.format(body))
    return api.run(write_spec(folder, {"scenario": "work", "repeats": 1}, plugins=["work.py"]))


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
    rows = run(tmp_path, body).results
    assert [(row.metric, row.better, row.stat) for row in rows] == [
        ("time", "lower", "median"),
        ("rate", "higher", "mean"),
    ]
