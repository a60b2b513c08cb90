"""Going on until a case is decided: the confidence sequence, the rule, and carrying a run on."""

import math
import re
import shlex
from functools import partial

import numpy as np
import pytest

import benchctl as api
from benchctl import CaseView, Metric
from benchctl.analysis import goals
from benchctl.analysis.budgets import judge_case
from benchctl.analysis.sequence import Inference, anytime_p, critical_k
from benchctl.analysis.undecided import shortfall, shortfall_caveats
from benchctl.model.stopping import MOST_REPEATS, StoppingRule
from benchctl.running.progress import CaseProgress
from benchctl.store.writer import Writer
from tests.support import benchctl, benchctl_json
from tests.toy import LOOKS, series, synthetic_case, toy_spec

OVERHEAD = {"max_overhead": 0.05, "relative": True}
JUDGED = StoppingRule.choose(None, None, quick=False, judged=True)


def measured(arms, budget=None, rule=JUDGED, seconds=0.01, **options):
    """The case as the run loop would leave it, given these repeats to take."""
    whole = synthetic_case(arms, budget=budget, **options)
    benchmark = whole.benchmark.with_stopping(rule)
    planned = benchmark.cases[0]
    progress = CaseProgress((0, 0), benchmark, planned, partial(CaseView, benchmark, planned))
    repeats = zip(*whole.trials.values(), strict=True)
    while progress.wants_more():
        for trial in next(repeats):
            trial.header.seconds = seconds / len(arms)
            progress.trials.append(trial)
    return progress.view(progress.trials)


def pair(overhead, sd=0.02, count=MOST_REPEATS):
    """Noise that alternates, so that the estimate is the truth at every even count."""
    return {"a": [1.0] * count, "b": (1 + overhead) * np.exp(sd * (-1) ** np.arange(count))}


def told(case):
    [caveat] = shortfall_caveats([shortfall(case)], "RUN")
    return caveat


@pytest.mark.parametrize(("count", "k"), [(5, 8.45), (10, 3.87), (20, 3.42), (500, 3.52)])
def test_the_sequence_has_its_known_widths_and_p_agrees(count, k):
    assert critical_k(0.95, count) == pytest.approx(k, abs=0.005)
    assert anytime_p(critical_k(0.95, count), count) == pytest.approx(0.05)


def test_the_sequence_is_unbounded_before_five_repeats():
    assert [critical_k(0.95, count) for count in (2, 3, 4)] == [math.inf] * 3
    assert anytime_p(0, 10) == 1 and anytime_p(1e200, 5) == pytest.approx(1 / 36)


def test_the_sequence_rarely_ever_misses_the_truth():
    values, counts = np.random.default_rng(1).normal(size=(4000, 500)), np.arange(1, 501)
    means = values.cumsum(axis=1) / counts
    variances = ((values**2).cumsum(axis=1) - counts * means**2)[:, 4:] / (counts[4:] - 1)
    t = means[:, 4:] / np.sqrt(variances / counts[4:])
    missed = (abs(t) > [critical_k(0.95, count) for count in counts[4:]]).any(axis=1)
    assert 0.02 < missed.mean() < 0.05


def test_a_proportion_has_a_sequence_too():
    sequence = Inference(sequential=True)
    assert sequence.proportion(1000, 1000) == pytest.approx(((0.05 / 1001) ** 0.001, 1))
    (low, high), fixed = sequence.proportion(30, 100), Inference().proportion(30, 100)
    assert low < fixed[0] < fixed[1] < high


def test_a_clear_case_stops_at_five_with_the_sequences_interval():
    case = measured(pair(1.0), OVERHEAD)
    row = case.row("b", "time")
    assert (case.count, next(judge_case(case)).verdict, row.versus.change) == (5, "fail", "worse")
    error = np.std(row.repeats, ddof=1) / math.sqrt(5)
    assert row.sequential and row.interval[1] - row.value == pytest.approx(8.45 * error, rel=1e-3)
    assert shortfall(case) is None


def test_a_near_case_goes_on_until_it_is_decided():
    case = measured(pair(0.04), OVERHEAD)
    assert 20 < case.count < 100 and next(judge_case(case)).verdict == "pass"


def test_a_suite_leaves_an_unchanged_case_sooner_and_still_finds_a_small_change():
    usual = StoppingRule.choose(None, None, quick=False, judged=False)
    alone, suite = (usual.screening(is_suite=is_suite) for is_suite in (False, True))
    assert 2 * measured(pair(0), rule=suite).count <= measured(pair(0), rule=alone).count
    for overhead in (0.021, 0.03, 0.05):
        assert measured(pair(overhead), rule=suite).row("b", "time").versus.change == "worse"


def test_a_clear_change_is_not_lost_to_holms_correction():
    case = measured({**pair(1.0), "c": pair(2.0)["b"], "d": pair(3.0)["b"]}, OVERHEAD)
    assert case.count == 6
    assert all(3 * case.row(arm, "time").versus.p_adjusted < 0.05 for arm in "bcd")


@pytest.mark.parametrize(("seconds", "count"), [(30, 3), (16, 4), (9, 7)])
def test_a_count_that_the_clock_fixed_has_t_intervals(seconds, count):
    case = measured(pair(1.0), OVERHEAD, seconds=seconds)
    row, fixed = case.row("b", "time"), synthetic_case(pair(1.0, count=count)).row("b", "time")
    assert (case.count, row.sequential, row.versus) == (count, False, fixed.versus)


def test_a_slow_case_that_was_carried_on_has_the_sequence():
    rule = JUDGED.carried_on(61, None, 60)
    assert measured(pair(0.05), OVERHEAD, rule, seconds=9).row("b", "time").sequential


def test_without_a_goal_or_in_a_quick_run_the_count_is_fixed():
    assert StoppingRule.choose(None, None, quick=False, judged=False) == StoppingRule(20, 60)
    assert StoppingRule.choose(None, None, quick=True, judged=True) == StoppingRule(5, 5)


@pytest.mark.parametrize("arms", [pair(0.1), {"a": pair(0.1)["b"]}], ids=["ratio", "value"])
def test_precision_ends_a_case(arms):
    case = measured(arms, rule=StoppingRule.choose(None, None, 0.01, quick=False, judged=False))
    assert 20 < case.count < 100 and 0.009 < goals.precision(case) <= 0.01


def test_the_forecast_is_what_it_takes():
    short = measured(pair(0.045), OVERHEAD, seconds=2)
    needed, whole = shortfall(short).needed, measured(pair(0.045), OVERHEAD)
    assert short.count == 30 and needed == pytest.approx(whole.count, rel=0.15)
    assert "min longer" in told(short).message and "--resume RUN --time-limit" in told(short).remedy


def test_an_estimate_on_the_limit_ends_at_the_cap_after_few_analyses(monkeypatch):
    looks = []
    monkeypatch.setattr(
        "benchctl.running.progress.is_answered",
        lambda case: looks.append(case.count) or goals.is_answered(case),
    )
    case = measured(pair(0.05), OVERHEAD)
    assert case.count == MOST_REPEATS and sum(looks) < 15 * MOST_REPEATS
    assert "lies on the limit" in told(case).message and "--resume" not in told(case).remedy


def test_what_repeats_cannot_decide_is_given_up():
    blurred = [series(value, uncertainty=0.1) for value in pair(0)["b"]]
    case = measured({"a": blurred}, {"max": 1.05})
    assert case.count == 20 and "lies on the limit" in told(case).message
    bound = measured({"a": [series(0, 100, bound=(1, None))] * 99}, {"max": 1.0})
    assert bound.count == 20 and shortfall(bound) is None


def test_more_events_decide_a_proportion():
    delivery = Metric("delivery", "ratio", "higher", "proportion")
    case = measured({"a": [series(1, 10)] * 99}, {"min": 0.98}, metric=delivery)
    assert case.count > 20 and next(judge_case(case)).verdict == "pass"


def test_a_budget_that_precision_left_open_asks_for_a_finer_one():
    rule = StoppingRule.choose(None, None, 0.02, quick=False, judged=True)
    assert re.search(r"--precision 0\.\d+%$", told(measured(pair(0.04), OVERHEAD, rule)).remedy)


@pytest.mark.parametrize(("outcome", "short"), [("overruled", 20), ("agreed", 60)])
def test_stretches_that_overrule_go_on_in_place_of_the_blocks(outcome, short):
    whole = synthetic_case(pair(0.05), budget=OVERHEAD)
    benchmark = whole.benchmark.with_stopping(JUDGED)
    planned = benchmark.cases[0].model_copy(update={"stretch": 0.1})

    def view(trials):
        stretches = [trial for trial in trials if trial.header.sustained]
        found = outcome if stretches else "open"
        blocks = [trial for trial in trials if not trial.header.sustained]
        case = CaseView(benchmark, planned, stretches if found == "overruled" else blocks)
        case.check_outcome = found
        return case

    progress = CaseProgress((0, 0), benchmark, planned, view)
    repeats = zip(*whole.trials.values(), strict=True)
    while kind := progress.next_kind():
        for trial in next(repeats):
            trial.header.seconds, trial.header.sustained = 0.5, kind == "sustained"
            progress.trials.append(trial)
    counts = progress.count(sustained=False), progress.count(sustained=True)
    assert counts == (short, 60 if outcome == "overruled" else 1)
    assert not CaseProgress((0, 0), benchmark, planned, view, progress.trials).wants_more()


def open_spec(folder, **benchmark):
    spec = toy_spec(folder, benchmark)
    spec.write_text(spec.read_text().replace("  repeats: 3\n", ""))
    return spec


def test_an_undecided_run_is_carried_on(tmp_path):
    budgets = [{"metric": "size", "max": 1.001}]
    first = api.run(open_spec(tmp_path, budgets=budgets, time_limit="1 ms"))
    assert (first.status, first.verdict) == ("complete", "inconclusive")
    [remedy] = [caveat.remedy for caveat in first.caveats if caveat.code == "undecided"]
    command = shlex.split(remedy.partition("benchctl ")[2])
    assert command[:-1] == ["run", "--resume", first.id, "--time-limit"]
    later = benchctl_json(*command[:-1], "2min")
    assert (later["verdict"], later["results"][0]["sequential"]) == ("pass", True)
    assert later["results"][0]["repeats"][:3] == first.row().repeats
    assert "undecided" not in [caveat["code"] for caveat in later["caveats"]]


def test_precision_carries_a_fixed_count_on(tmp_path):
    api.run(toy_spec(tmp_path), api.Options(repeats=4))
    refusal = benchctl("run", "--resume", "latest", "--time-limit", "1h", expect=2).stderr
    assert "Add --precision" in refusal
    result = api.Execution.resume(api.Store().open(), precision="0.1%").finish()
    row = result.row()
    assert row.sequential and row.interval[1] - row.value <= 0.001 * row.value
    assert result.command.endswith("--precision 0.1%") and "--repeats" not in result.command
    assert "confidence sequence" in benchctl("report", "latest").stdout


def test_a_run_with_fixed_looks_keeps_them(tmp_path):
    plan = api.make_plan(toy_spec(tmp_path, {"budgets": [{"metric": "size", "max": 1.0005}]}))
    plan.benchmarks[0] = plan.benchmarks[0].with_stopping(StoppingRule(20, 600, LOOKS))
    Writer.create(api.Store(), plan).release()
    row = api.Execution.resume(api.Store().open()).finish().row()
    assert (len(row.repeats), round(row.confidence, 3), row.sequential) == (20, 0.983, False)


def test_the_option_overrides_the_specs_reasons_to_stop(tmp_path):
    spec = toy_spec(tmp_path, {"budgets": [{"metric": "size", "max": 5}]})
    [benchmark] = api.make_plan(spec, api.Options(precision="1%")).benchmarks
    assert benchmark.stopping == StoppingRule(MOST_REPEATS, 60, [], precision=0.01)


@pytest.mark.parametrize(
    ("keys", "options", "message"),
    [
        ({"precision": "1%"}, {}, "keep one of the two"),
        ({"precision": "0%"}, {}, "above 0%"),
        ({}, {"precision": "1"}, "ambiguous"),
        ({}, {"precision": "200%"}, "below 100%"),
        ({}, {"precision": "1%", "repeats": 3}, "Keep one"),
        ({}, {"time_limit": "soon"}, "--time-limit: expected"),
        ({}, {"time_limit": "5 min"}, "would change nothing"),
    ],
)
def test_bad_input(tmp_path, keys, options, message):
    with pytest.raises(api.UsageError, match=message):
        api.make_plan(toy_spec(tmp_path, keys), api.Options(**options))
