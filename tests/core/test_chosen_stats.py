"""A statistic that a benchmark chooses is that of every view."""

import numpy as np
import pytest

import benchctl as api
from benchctl import Metric
from benchctl.analysis.budgets import judge_case
from tests.support import benchctl
from tests.toy import series, synthetic_case, toy_spec

#: Beside the toy's three samples of about 1, the second arm has a rare and costly one.
ARMS = {"a": {"act": "trial.record('size', [1])"}, "b": {"act": "trial.record('size', [9])"}}
ON_MEAN = {"metric": "size", "max_overhead": "5%", "stat": "mean"}
PLAIN = {"metric": "size", "max_overhead": "5%"}


@pytest.mark.parametrize(
    "keys", [{"stats": {"size": "mean"}, "budgets": [PLAIN]}, {"budgets": [ON_MEAN]}]
)
def test_rows_tests_and_budgets_follow_it(tmp_path, keys):
    result = api.run(toy_spec(tmp_path, {"arms": ARMS, **keys}))
    row, [budget] = result.row(arm="b"), result.budgets
    assert (row.stat, budget.stat, budget.verdict) == ("mean", "mean", "fail")
    assert row.versus.relative == budget.value == pytest.approx(2, rel=0.01)
    assert "size (median)" not in benchctl("report", "latest").stdout


def test_budgets_on_two_statistics_get_both_tests(tmp_path):
    result = api.run(toy_spec(tmp_path, {"arms": ARMS, "budgets": [PLAIN, ON_MEAN]}))
    assert [(b.stat, b.verdict) for b in result.budgets] == [("median", "pass"), ("mean", "fail")]
    assert result.budgets[1].versus.difference == pytest.approx(2)
    assert "size (mean)" in benchctl("report", "latest").stdout.partition("Tests")[2]


def test_history_and_compare_do_not_mix_statistics(tmp_path):
    runs = [
        api.run(toy_spec(tmp_path, {"arms": ARMS, "stats": stats}))
        for stats in ({}, {"size": "median"}, {"size": "mean"})
    ]
    found = {(s.stat, len(s.points)) for s in api.load_history(api.Store()).series}
    assert found == {(None, 2), ("mean", 1)}
    assert any(row.versus for row in api.compare(runs[:2]).results)
    compared = api.compare(runs[1:])
    assert not any(row.versus for row in compared.results)
    assert {"stats-differ", "unmatched"} & {c.code for c in compared.caveats} == {"stats-differ"}


@pytest.mark.parametrize("summary", ["median", "mean"])
def test_a_chosen_mean_of_blocks_is_a_ratio_of_totals(summary):
    arms = {"a": [series(np.ones(5), blocks=5)] * 3, "b": [series([1, 1, 1, 1, 6], blocks=5)] * 3}
    case = synthetic_case(arms, Metric("time", "s", "lower", summary), stats={"time": "mean"})
    assert case.row("b", "time").versus.relative == pytest.approx(1)


def test_averages_of_blocks_have_no_chosen_tail():
    arms = {"a": [series([1] * 16, batched=True)] * 3}
    case = synthetic_case(arms, budget={"max": 2}, stats={"time": "p99"})
    assert (case.row("a", "time").stat, next(judge_case(case)).verdict) == (
        "median",
        "inconclusive",
    )


@pytest.mark.parametrize(
    ("stats", "message"),
    [({"sise": "mean"}, "did you mean 'size'"), ({"size": "cov"}, "median"), ("mean", "pairs")],
)
def test_bad_input(tmp_path, stats, message):
    with pytest.raises(api.UsageError, match=message):
        api.make_plan(toy_spec(tmp_path, {"stats": stats}))
