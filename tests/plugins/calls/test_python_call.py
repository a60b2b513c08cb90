import os
import sys
from collections import defaultdict

import pytest

import benchctl as api
from tests.toy import write_spec

WORK = """
import asyncio, os, sys, time

def note(*args, **kwargs):
    with open("calls.log", "a") as log:
        print(repr((os.getpid(), os.environ.get("MODE"), args, kwargs)), file=log)

def pause(seconds): time.sleep(seconds)
async def doze(seconds):  # on Windows, asyncio may wake a tick of its coarse clock early
    ends = time.perf_counter() + seconds
    while time.perf_counter() < ends: await asyncio.sleep(seconds)
def doubled(n): return [n, n]
def pop(items): items.pop()
def push(items): items.append(1)
def lazy(): yield 1
def broken(): raise KeyError("lost")
def pinned(): assert len(os.sched_getaffinity(0)) == 1
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "work.py").write_text(WORK)

    def run(params, **more):
        benchmark = {"scenario": "python.call", "repeats": 2, "params": params, **more}
        return api.run(write_spec(tmp_path, benchmark))

    return run


@pytest.fixture
def calls(tmp_path):
    return lambda: [eval(line) for line in (tmp_path / "calls.log").read_text().splitlines()]


def codes(result):
    return {caveat.code for caveat in result.caveats}


@pytest.mark.parametrize("call", ["work.py:pause", "work:doze", "time:sleep"])
def test_a_call_takes_at_least_as_long_as_it_sleeps(run, call):
    assert run({"call": call, "args": [0.003]}).row().samples.min >= 0.003


def test_arguments_keep_their_types_and_take_swept_values(run, calls):
    params = {"call": "work.py:note", "args": [1, "2", "{n}", "n={n}"], "kwargs": {"k": [True]}}
    run(params, sweep={"n": [7]})
    assert calls()[0][2:] == ((1, "2", 7, "n=7"), {"k": [True]})


def test_setup_makes_the_arguments(run, calls):
    run({"call": "work.py:note", "setup": "work.py:doubled", "args": [4]})
    assert calls()[0][2] == ([4, 4],)


def test_arms_share_a_fresh_process_for_each_repeat(run, calls):
    run({"call": "work.py:note"}, arms={"a": {"args": ["a"]}, "b": {"args": ["b"]}})
    arms_of = defaultdict(set)
    for process, _, arguments, _ in calls():
        arms_of[process].add(arguments)
    shared, alone = list(arms_of.values())[:2], list(arms_of.values())[2:]
    assert shared == [{("a",), ("b",)}] * 2
    # The rest are the sustained stretches.
    assert alone.count({("a",)}) == alone.count({("b",)}) == len(alone) / 2 >= 1


def test_arms_with_other_environments_take_turns_from_their_own_processes(run, calls):
    arms = {"a": {"env": {"MODE": "a"}}, "b": {"env": {"MODE": "b"}, "python": sys.executable}}
    result = run({"call": "work.py:note", "iterations": 8, "gc": False}, arms=arms)
    assert len({call[0] for call in calls()}) == 4
    assert "".join(call[1] for call in calls()).count("ab") >= 8
    assert result.row(arm="b").versus.paired and result.row(arm="b").samples.n == 16


def test_two_versions_of_a_module_are_not_mixed_up(run, tmp_path):
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "part.py").write_text(f"NAME = {name!r}")
        (tmp_path / name / "main.py").write_text(
            f"import part\ndef f(): assert part.NAME == {name!r}"
        )
    result = run({}, arms={name: {"call": f"{name}/main.py:f"} for name in ("old", "new")})
    assert result.problems == []


def test_a_call_that_changes_its_input_is_noticed_or_given_fresh_ones(run):
    assert "input-changed" in codes(run({"call": "work.py:push", "args": [[]]}))
    fresh = run({"call": "work.py:pop", "args": [[1]], "fresh": True})
    assert fresh.problems == [] and "input-changed" not in codes(fresh)


def test_a_generator_that_nobody_consumes_is_noticed(run):
    assert "lazy-call" in codes(run({"call": "work.py:lazy"}))


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="needs Linux")
def test_pinning(run):
    assert run({"call": "work.py:pinned", "pin": min(os.sched_getaffinity(0))}).problems == []
    assert "cannot pin" in run({"call": "work.py:pinned", "pin": 4000}).problems[0].message


@pytest.mark.parametrize(
    ("params", "said"),
    [
        ({"call": "work.py:broken"}, "KeyError: 'lost' (at work.py:"),
        ({"call": "work.py:paus"}, "Did you mean 'pause'?"),
        ({"call": "absent:f"}, "no module 'absent'"),
        ({"call": "work.py:note", "python": "python-absent"}, "python-absent"),
        ({"call": "time:sleep", "args": [100], "timeout": "1 s"}, "did not finish within 1 s"),
    ],
)
def test_a_failure_names_its_cause(run, params, said):
    [problem] = run(params).problems
    assert said in f"{problem.message} {problem.remedy}"
