"""How short blocks and sustained stretches become one answer."""

import numpy as np
import pytest

from benchctl import Registry
from benchctl.analysis.budgets import judge_case
from benchctl.analysis.result import view_case
from benchctl.analysis.reviewing import Reviewer
from benchctl.model.plan import Plan
from benchctl.model.record import RunRecord
from benchctl.model.trials import Timing, TrialData, TrialHeader
from tests.toy import series, synthetic_case


def view(short, sustained, found=None, stretch=0.25, count=5, seed=1, notes=None, **params):
    """Arms `old` and `new` with these costs. `found` is what the engine saw of an arm."""
    random = np.random.default_rng(seed)
    benchmark = synthetic_case({"old": [1], "new": [1]}, budget=BUDGET, repeats=5).benchmark
    benchmark.cases[0].stretch, benchmark.cases[0].params["new"] = stretch, params
    trials = []
    for repeat, is_sustained in enumerate([False] * 5 + [True] * count):
        for arm, cost in zip(("old", "new"), sustained if is_sustained else short, strict=True):
            values = cost * random.lognormal(random.normal(0, 0.005), 0.01, 16)
            seen = (found or {}).get(arm, {})
            timing = Timing(calls=1000, seconds=1000 * cost, **seen)
            header = TrialHeader(
                arm=arm, repeat=repeat, sustained=is_sustained, timings={"time": timing}
            )
            header.notes = notes or {}
            trials.append(TrialData(header, {"time": series(values, blocks=16, batched=True)}))
    record = RunRecord.model_construct(
        plan=Plan.model_construct(benchmarks=[benchmark], quick=False), source=None
    )
    return view_case(record, (0, 0), trials, Reviewer(Registry.installed(), "run"), ended=True)


BUDGET = {"max_overhead": 0.05, "relative": True}


def answer(case):
    [budget] = judge_case(case)
    return budget.verdict, case.row("new", "time").versus.change, {c.code for c in case.raised}


def test_one_stretch_that_agrees_leaves_the_short_blocks_figures():
    case = view((1, 1.02), (1.3, 1.34), count=1)
    assert answer(case) == ("pass", "worse", set())
    row = case.row("new", "time")
    assert (row.sustained, row.stat, len(row.repeats)) == (False, "median", 5)
    assert (row.basis.calls, row.basis.stretch_calls) == (5000, 1000)


@pytest.mark.parametrize(
    ("found", "code"),
    [
        ({"rare": 0.8}, "rare-cost"),
        ({"rare": 0.8, "collecting": 0.7}, "collection"),
        ({"rare": 0.8, "busy_threads": 0.5, "threads": 1}, "background-thread"),
        ({}, "arms-interfere"),
    ],
)
def test_stretches_that_disagree_are_the_answer_and_name_the_cause(found, code):
    case = view((1, 0.5), (1, 3), {"new": found})
    assert answer(case) == ("fail", "worse", {code})
    row = case.row("new", "time")
    assert (row.sustained, row.stat) == (True, "mean")
    assert row.versus.relative == pytest.approx(2, rel=0.02)


def test_a_cost_that_both_arms_hide_is_in_their_values():
    case = view((1, 1), (1.4, 1.4), {arm: {"collecting": 0.3} for arm in ("old", "new")})
    assert case.row("old", "time").value == pytest.approx(1.4, rel=0.02)


@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_check_that_is_not_finished_gives_no_pass(count):
    case = view((1, 0.5), (1, 3), count=count)
    assert case.check_outcome == "open"
    assert answer(case) == ("inconclusive", "unclear", {"unchecked"})


def test_a_growing_cost_does_not_pass_even_while_it_is_the_smaller():
    verdict, change, codes = answer(view((1, 0.5), (1, 0.7), {"new": {"growth": 0.4}}))
    assert (verdict, change) == ("inconclusive", "unclear") and "growing-cost" in codes


@pytest.mark.parametrize(
    ("found", "code"), [({"lazy": "map"}, "lazy-call"), ({"cached": True}, "cache-hits")]
)
def test_untimed_work_is_not_better_unless_it_is_intended(found, code):
    costs = (1, 0.01), (1, 0.01)
    assert answer(view(*costs, {"new": found})) == ("inconclusive", "unclear", {code})
    assert answer(view(*costs, {"new": found}, intended=[code])) == ("pass", "better", set())


def test_a_cold_start_that_matches_the_baseline_is_no_cache_where_that_is_ruled_out():
    costs, found = ((1, 0.1), (1, 0.1)), {"new": {"first_call": 1.2}}
    assert answer(view(*costs, found))[1:] == ("unclear", {"cache-hits"})
    assert answer(view(*costs, found, notes={"uncached": True})) == ("pass", "better", set())


def test_an_understated_arm_can_fail_and_an_understated_baseline_fails_nobody():
    costs, lazy = ((1, 2), (1, 2)), {"lazy": "map"}
    assert answer(view(*costs, {"new": lazy}))[:2] == ("fail", "worse")
    assert answer(view(*costs, {"old": lazy}))[:2] == ("inconclusive", "unclear")


def test_a_hot_figure_is_kept_and_told_what_it_leaves_out():
    assert answer(view((1, 0.5), (1, 3), stretch=None, count=0)) == ("pass", "better", {"hot-only"})


def test_busy_threads_after_the_calls_are_a_doubt_unless_every_arm_has_them():
    costs, busy = ((1, 0.5), (1, 0.5)), {"unfinished": "threads"}
    assert answer(view(*costs, {"new": busy})) == ("inconclusive", "unclear", {"unfinished-work"})
    both = view(*costs, {"old": busy, "new": busy})
    assert answer(both) == ("pass", "better", {"unfinished-work"})
