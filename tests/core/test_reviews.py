"""A scenario's own `derive` and `review`, and slips in its declaration."""

import pytest

import benchctl as api
from tests.support import benchctl, benchctl_json
from tests.toy import PLUGIN, synthetic_case, toy_spec, trials_logged

PASSING = {"budgets": [{"metric": "size", "max": 5}]}
IMPORTS = "from benchctl import *\n"
LINE = (IMPORTS + PLUGIN).count("\n") + 1


def toy_with(folder, line, *benchmarks):
    spec = toy_spec(folder, *benchmarks)
    (folder / "toy_plugin.py").write_text(f"{IMPORTS}{PLUGIN}{line}\n")
    return spec


@pytest.mark.parametrize(
    ("review", "said"),
    [
        ("b.cases[0].row('default', 'sise')", f"size, absent (at toy_plugin.py:{LINE})"),
        ("['text']", "must yield Caveat or Table or BudgetResult objects, not 'text'"),
        ("Table(title='t', columns=['a'], rows=[[1.5]])", "the cell 1.5 has no unit"),
        ("Table(title='t', columns=['a', 'b'], rows=[['x']])", "its row 1 has 1 cells"),
    ],
)
def test_a_run_whose_review_fails_cannot_pass(tmp_path, review, said):
    result = api.run(toy_with(tmp_path, f"Toy.review = lambda self, b: {review}", PASSING))
    [problem] = result.problems
    assert "the scenario toy failed in review" in problem.message and said in problem.message
    assert (result.status, result.verdict) == ("failed", "inconclusive")
    assert len(result.row().repeats) == 3


def test_a_mended_review_needs_no_new_samples(tmp_path):
    spec = toy_with(tmp_path, "Toy.review = lambda self, b: 1 / 0", PASSING)
    assert "ZeroDivisionError" in benchctl("run", spec, "--json", expect=3).stderr
    check = "b.cases[0].check('default', 'size', 'fail', 'too big', max=0.5)"
    toy_with(tmp_path, f"Toy.review = lambda self, b: {check}", PASSING)
    result = benchctl_json("run", "--resume", "latest", expect=1)
    assert (result["status"], result["problems"]) == ("complete", [])
    assert result["budgets"][-1]["limit"] == {"max": 0.5}
    assert len(trials_logged(tmp_path)) == 3


def test_a_derived_metric_needs_a_value_for_each_repeat(tmp_path):
    line = "Toy.derive = lambda self, case: [Derived('default', 'absent', 1.0)]"
    result = api.run(toy_with(tmp_path, line))
    assert result.status == "failed"
    assert "'absent' needs one value for each of 3 repeats" in result.problems[0].message


def test_a_quantity_stops_at_zero_unless_it_is_signed():
    case, values = synthetic_case({"a": [1, 1]}), [1, 9]
    assert case.quantity(values, "s").interval[0] == 0
    assert case.quantity(values, "s", signed=True).interval[0] < 0


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("Toy.seconds = lambda *_: None", "what `seconds` of toy returns must be a number"),
        ("Toy.metrics_for = lambda *_: None", "`metrics_for` of toy returns must be a tuple"),
        ("Toy.files = lambda *_: 'a.bin'", "`files` of toy returns must be a tuple or list of str"),
        ("Toy.requirements = ('numpy',)", "list of Requirement, and holds 'numpy'"),
        ("Toy.metrics += (usage_metrics('main'),)", "put a * before it"),
        ("Toy.module = 'toy_mesure'", "Did you mean 'toy_measure'?"),
    ],
)
def test_a_slip_in_a_declaration_is_found_by_check(tmp_path, line, said):
    assert said in benchctl("check", toy_with(tmp_path, line), expect=(2, 3)).stderr


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("Toy.reveiw = print", "review"),
        ("Toy.role = ('a', 'b')", "roles"),
        ("Toy.helper = Toy.deadlines = Toy._role = print", None),
    ],
)
def test_a_misspelt_override_is_pointed_out(tmp_path, line, meant):
    warning = benchctl("check", toy_with(tmp_path, line)).stderr
    assert f"Did you mean `{meant}`?" in warning if meant else warning == ""


SPOILING = """
def spoil(case):
    values = case.repeats("default", "size")
    values *= 64
    case.row("default", "size").repeats.clear()
    case.params["default"].clear()
    return values

Toy.derive = lambda self, case: Derived("default", "absent", spoil(case))
Toy.review = lambda self, benchmark: spoil(benchmark.cases[0]) is None or []
"""


def test_a_plugin_cannot_alter_what_was_measured(tmp_path):
    result = api.run(toy_with(tmp_path, SPOILING, PASSING))
    assert result.row(metric="size").repeats == [1, 1.001, 1]
    assert result.row(metric="absent").repeats[0] == 64
    assert result.verdict == "pass" and result.benchmarks[0].cases[0].params["default"]

    line = "Toy.derive = lambda self, case: case.series('default', 'size')[0].values.fill(9)"
    result = api.run(toy_with(tmp_path, line))
    assert "read-only" in result.problems[0].message and result.row().samples.max < 2


def test_a_verdict_that_is_not_yielded_is_not_lost_in_silence(tmp_path):
    line = "def review(self, b): b.cases[0].check('default', 'size', 'fail', '')"
    result = api.run(toy_with(tmp_path, f"{line}\nToy.review = review", PASSING))
    assert "does not yield" in result.problems[0].message and result.verdict == "inconclusive"
