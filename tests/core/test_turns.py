"""Arms that have roles take turns, and a sustained stretch checks them."""

from itertools import groupby

import numpy as np
import pytest

import benchctl as api
from tests.support import benchctl
from tests.toy import write_spec

PLUGIN = """
from benchctl import Metric, Params, Scenario, hookimpl

class RelayParams(Params):
    cost: float = 1.0
    sustained_cost: float | None = None
    rounds: int | None = 4
    server: str = "loop"

class Relay(Scenario):
    name = "relay"
    params = RelayParams
    roles = ("client", "server")
    metrics = (Metric("time", "s"), Metric("memory", "B", secondary=True))
    module = "relay_measure"
    takes_turns = True

@hookimpl
def benchctl_scenarios():
    return [Relay()]
"""
MEASURE = """
import os

def log(trial, turn):
    with open(trial.path("turns.log"), "a") as file:
        print(trial.arm, turn.kind, turn.number, trial.role, os.getpid(), file=file)

def client(trial):
    taken, rounds = [], trial.params["rounds"]
    for turn in trial.turns(until=(lambda: len(taken) >= rounds) if rounds else None):
        taken.append(turn)
        log(trial, turn)
        trial.send("server", trial.arm)
        assert trial.receive("server") == trial.arm
        cost = trial.params["cost"] + 0.001 * trial.repeat
        if turn.is_short:
            # The machine drifts from round to round, and one arm meets a stall.
            stall = 50 if (trial.arm, turn.number) == ("b", 3) else 0
            trial.record("time", [cost + 0.1 * turn.number + stall] * (3 + turn.number))
        else:
            trial.record("time", trial.params["sustained_cost"] or cost + 0.2)
            trial.record("memory", 7)

def server(trial):
    if trial.params["server"] == "wait":
        trial.receive("client")
    for turn in trial.turns() if trial.params["server"] != "skip" else ():
        trial.send("client", trial.receive("client"))
        log(trial, turn)
"""


def relay_spec(folder, arms, **more):
    (folder / "relay.py").write_text(PLUGIN)
    (folder / "relay_measure.py").write_text(MEASURE)
    benchmark = {"scenario": "relay", "arms": arms, "repeats": 1, "turns": "10 ms", **more}
    return write_spec(folder, benchmark, plugins=["relay.py"])


def logged(folder):
    return [line.split() for line in (folder / "turns.log").read_text().splitlines()]


def test_arms_take_turns_one_at_a_time_in_processes_of_their_own(tmp_path):
    arms = {"a": {}, "b": {"rounds": 12}, "c": {"rounds": None}}
    assert api.run(relay_spec(tmp_path, arms), api.Options(seed=1)).status == "complete"
    lines = logged(tmp_path)
    assert len({pid for *_, pid in lines}) == 6
    turns = [(turn, [line[3] for line in own]) for turn, own in groupby(lines, lambda x: x[:3])]
    assert all(roles == ["client", "server"] for _, roles in turns)
    rounds = [[turn for turn, _ in turns[at : at + 3]] for at in range(0, len(turns), 3)]
    assert all(sorted(arm for arm, *_ in turns) == ["a", "b", "c"] for turns in rounds)
    assert [{kind for _, kind, _ in turns} for turns in rounds] == [{"short"}] * 12 + [{"stretch"}]
    assert len({tuple(arm for arm, *_ in turns) for turns in rounds}) > 2


def test_without_turns_the_same_code_takes_one_whole_trial(tmp_path):
    result = api.run(relay_spec(tmp_path, {"a": {}, "b": {}}), api.Options(turns="off"))
    assert [line[1] for line in logged(tmp_path)] == ["whole"] * 4
    assert result.row(arm="a", metric="time").value == 1.2
    assert "--turns off" in result.command


def test_the_plan_and_the_report_say_that_the_arms_take_turns(tmp_path):
    spec = relay_spec(tmp_path, {"a": {}, "b": {}})
    assert "turns    10 ms" in benchctl("check", spec).stdout
    api.run(spec)
    assert "took turns of 10 ms" in benchctl("report", "--format", "markdown").stdout
    api.run(spec, api.Options(turns="off"))
    assert "took turns" not in benchctl("report", "--format", "markdown").stdout


def test_the_comparison_pairs_turn_with_turn(tmp_path):
    result = api.run(relay_spec(tmp_path, {"a": {"rounds": 5}, "b": {"cost": 1.05}}, repeats=3))
    row = result.row(arm="b", metric="time")
    assert row.versus.difference == pytest.approx(0.05)
    assert row.value - result.row(arm="a", metric="time").value == pytest.approx(0.15)
    # The stall is the largest of five ratios, so the middle one is that of round 1.
    assert row.versus.relative == pytest.approx(0.05 / 1.101)
    assert not row.sustained and result.row(arm="b", metric="memory").value == 7
    assert [len(series.values) for series in api.Store().open().series(row)] == [25] * 3


def test_a_stretch_that_disagrees_is_that_arms_answer_and_moves_no_other(tmp_path):
    arms = {"a": {}, "queued": {"sustained_cost": 12}, "c": {"cost": 1.02}}
    budgets = [{"metric": "time", "max_overhead": "5%"}]
    result = api.run(relay_spec(tmp_path, arms, repeats=3, budgets=budgets))
    _, queued, other = result.rows(metric="time")
    assert [row.sustained for row in result.rows(metric="time")] == [False, True, False]
    assert queued.value == 12 and queued.versus.difference == pytest.approx(12 - 1.201)
    assert other.versus.difference == pytest.approx(0.02)
    assert [budget.verdict for budget in result.budgets] == ["fail", "pass"]
    assert [c.arm for c in result.caveats if c.code == "sustained"] == ["queued"]
    run = api.Store().open()
    assert np.concatenate([series.values for series in run.series(queued)]).tolist() == [12] * 3
    assert "From sustained stretches, for queued." in benchctl("show").stdout


@pytest.mark.parametrize(
    ("server", "said"),
    [
        ("skip", "the server of relay ended without taking a turn"),
        (
            "wait",
            "the server waits for the client (at relay_measure.py:26), which waits for a turn",
        ),
    ],
)
def test_a_role_that_takes_no_turns_is_told_so(tmp_path, server, said):
    [problem] = api.run(relay_spec(tmp_path, {"a": {}, "b": {"server": server}})).problems
    assert said in problem.message and "trial.turns()" in problem.remedy


@pytest.mark.parametrize(
    ("benchmark", "turns", "said"),
    [
        ({"scenario": "lsl.stream", "turns": "0 ms"}, None, "from 1 ms to 60 s"),
        ({"scenario": "mse.dh", "turns": "50 ms"}, None, "mse.dh decides for itself"),
        ({"scenario": "lsl.stream"}, "soon", "--turns: "),
        ({"scenario": "lsl.stream"}, "2 h", "from 1 ms to 60 s"),
        ({"scenario": "mse.dh"}, "50ms", "no scenario of these specs takes turns"),
    ],
)
def test_turns_that_cannot_be_taken_are_refused(tmp_path, benchmark, turns, said):
    with pytest.raises(api.UsageError) as raised:
        api.make_plan(write_spec(tmp_path, benchmark), api.Options(turns=turns))
    assert said in f"{raised.value.message} {raised.value.remedy}"
