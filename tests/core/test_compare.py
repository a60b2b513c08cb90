import pytest

import benchctl as api
from tests.reports import made
from tests.support import benchctl, benchctl_json, row
from tests.toy import toy_spec


def runs_with(folder, *values):
    spec = toy_spec(folder)
    return [api.run(spec, api.Options(overrides=[f"value={value}"])).id for value in values]


def test_a_regression_exits_1_unless_the_threshold_allows_it(tmp_path):
    first, slower, faster = runs_with(tmp_path, 1, 1.25, 0.5)
    result = benchctl_json("compare", first, slower, faster, expect=1)
    assert row(result, run=first)["versus"] is None
    worse, better = (row(result, run=run)["versus"] for run in (slower, faster))
    assert (worse["run"], worse["paired"], worse["regression"]) == (first, False, True)
    assert worse["speedup"] == pytest.approx(0.8, rel=0.01)
    assert better["speedup_interval"][0] < better["speedup"] < better["speedup_interval"][1]
    assert (better["change"], better["regression"]) == ("better", False)
    assert {"unpaired", "parameters-differ"} <= {caveat["code"] for caveat in result["caveats"]}
    assert "0.8" in benchctl("compare", first, slower, "--threshold", "30%").stdout
    benchctl("compare", first, slower, "--threshold", "30", expect=2)


def test_across_machines_nothing_is_a_regression(tmp_path):
    first, second = (api.Store().open(run).result() for run in runs_with(tmp_path, 1, 2))
    second.benchmarks[0].machine = "pi"
    second.environment["main"] |= {"cpu": "Cortex-A76", "load": 99}
    compared = api.compare([first, second])
    assert not compared.row(run=second.id).versus.regression
    assert [(d.fact, d.values[1]) for d in compared.differences] == [("cpu", "Cortex-A76")]
    assert "environment-differs" in [caveat.code for caveat in compared.caveats]


def test_runs_with_nothing_in_common_are_refused(tmp_path):
    results = [api.run(toy_spec(tmp_path, {"name": name})) for name in ("one", "two")]
    with pytest.raises(api.UsageError, match="share no row"):
        api.compare(results)


def timed(run, seconds, reference, **more):
    rows = made.rows_of("b", {"default": [seconds * (1 + n / 1000) for n in range(10)]})
    for each in rows:
        each.reference = reference
    return made.result_of(rows, id=run, **more)


@pytest.mark.parametrize(
    ("later", "reference", "change"),
    [
        (1.5, 1.5, "unclear"),
        (0.67, 0.67, "unclear"),
        (1.15, 1, "worse"),
        (1.15, 0.67, "worse"),
        (3, 1.5, "worse"),
        (0.5, 1.5, "better"),
        (1.15, None, "unclear"),
        (3, None, "worse"),
    ],
)
def test_a_change_of_the_machines_speed_is_no_change_of_the_code(later, reference, change):
    compared = api.compare([timed("1", 1, 1), timed("2", later, reference)])
    versus = compared.row(run="2").versus
    assert (versus.change, versus.regression) == (change, change == "worse")
    assert versus.relative == pytest.approx(later - 1)
    [caveat] = [caveat for caveat in compared.caveats if caveat.code == "unpaired"]
    assert ("a guess" in caveat.message) == (reference is None)
