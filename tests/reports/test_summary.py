"""The one screen that `run` and `show` print, and figures that must not mislead in any table."""

import json
import re

import pytest

from benchctl import BudgetResult, Caveat, Headline, Problem, Quantity, Table
from benchctl_reports import terminal
from benchctl_reports.content import setting, statistics, tables
from benchctl_reports.content.cells import Measured
from benchctl_reports.formats import comment
from benchctl_reports.text import numbers
from tests.reports import made
from tests.reports.test_answers import BASE, NOISE, asking, suite, times
from tests.support import benchctl


def lines(result):
    return terminal.render([result], ()).rstrip().splitlines()


def crowded():
    """Thirty benchmarks that all fail, with a caveat and a problem each."""
    names = [f"benchmark-{n}" for n in range(30)]
    pairs = [made.rows_of(name, {"a": BASE, "b": times(1.5)}) for name in names]
    long = "It is long. " * 12
    return made.result_of(
        [row for rows in pairs for row in rows],
        budgets=[made.overhead(rows[1], "fail") for rows in pairs],
        caveats=[Caveat(code=f"c-{n}", message=long, remedy=long) for n in range(30)],
        problems=[Problem(message=f"{name}: {long}", remedy=long) for name in names],
    )


@pytest.mark.parametrize(
    "result",
    [
        crowded(),
        suite(dict.fromkeys(range(50), NOISE)),
        made.swept([f"arm-{n}" for n in range(8)], rates=range(100, 1000, 100)),
    ],
)
def test_any_result_fits_one_screen(result):
    assert len(lines(result)) <= 50


def test_what_does_not_fit_is_counted():
    text = " ".join(" ".join(lines(crowded())).split())
    shown = len(re.findall(r"benchmark-\d+: b has", text))
    assert f"And {30 - shown} more answers ({30 - shown} with a failed budget" in text


def test_the_table_of_a_suite_lists_what_changed_and_the_worst_first():
    text = "\n".join(lines(suite({2: times(0.5), 7: times(1.1), 48: times(1.3)})))
    assert re.search(r"test +base +change +relative change\n +test_48 +90.0 µs .* 117.0 µs", text)
    assert re.findall(r"(?m)^ +(test_\d+) .* (?:worse|better)$", text) == [
        "test_48",
        "test_7",
        "test_2",
    ]
    assert "Not shown: 44 more lines (44 same)." in text


def test_only_the_caveats_on_the_answers_are_spelled_out():
    rows = [row for name in "xy" for row in made.rows_of(name, {"a": BASE, "b": times(2)})]
    caveats = [Caveat(code=n, message=f"About {n}.", remedy="", benchmark=n) for n in "xy"]
    result = asking(made.result_of(rows, caveats=caveats), Headline(arm="b"))
    text = "\n".join(lines(result))
    assert "About x." in text and "About y." not in text
    assert text.endswith("--all`: 1 benchmark, 1 caveat.")
    assert "About y." in terminal.render_all([result], ())


def test_a_spec_goes_from_its_headline_to_the_screen_and_json_keeps_the_names(tmp_path):
    spec = tmp_path / "spec.yaml"
    spec.write_text("""
benchmarks:
  - scenario: python.call
    params: {call: "builtins:abs", iterations: 5, warmup: 1, sustain: 1 ms}
    arms: {a: {args: [1]}, b: {args: [2]}, c: {args: [26.0]}}
    labels: {b: Two, c: Many}
    headline: [{arm: c, against: b}]
    repeats: 1
""")
    assert re.match(r"Many [^(]* Two\b", benchctl("run", spec).stdout)
    rows = json.loads(benchctl("show", "--json").stdout)["results"]
    assert [(row["arm"], [v["baseline"] for v in row["contrasts"]]) for row in rows[:3]] == [
        ("a", []),
        ("b", []),
        ("c", ["b"]),
    ]
    assert "Many (args=[26.0])" in benchctl("report", "--brief").stdout.replace("\\", "")


def main_table(result):
    return next(tables.main_tables(Measured.each(result)[0]))


def column(grid, name):
    return [row[grid.columns.index(name)].text for row in grid.rows]


@pytest.mark.parametrize(
    ("values", "shown"),
    [((78.51, 79.37), ["78.5 ms", "79.4 ms"]), ((100.12, 100.41), ["100.1 ms", "100.4 ms"])],
)
def test_two_values_that_differ_never_read_alike(values, shown):
    arms = {
        arm: [value + step for step in (-9, 0, 9)] for arm, value in zip("ab", values, strict=True)
    }
    grid = main_table(made.result_of(made.rows_of("b", arms)))
    assert column(grid, "value (95% interval)") == shown


def test_a_column_has_one_unit():
    rates = [[Quantity(value=value, unit="1/s")] for value in (24_000, 5059, 7000)]
    grid = tables.own_table(Table(title="", columns=["rate"], rows=rates))
    assert column(grid, "rate") == ["24,000 /s", "5059 /s", "7000 /s"]


def test_figures_too_far_apart_keep_their_own_units():
    figures = [numbers.RawFigure(value, None, "s") for value in (5e-9, 3.0)]
    assert [text for text, _ in numbers.together(figures)] == ["5 ns", "3 s"]


def test_a_number_that_is_a_name_keeps_its_spelling():
    assert setting.fact("", {"version": 26.0, "count": 26}) == "version=26.0, count=26"


def test_a_difference_that_dissents_does_not_stand_beside_the_change_unmarked():
    result = made.result_of(made.rows_of("b", {"a": BASE, "b": times(0.6)}))
    assert "difference" in main_table(result).columns
    result.results[1].versus.difference_interval = (-90e-6, 16e-6)
    assert "difference" not in main_table(result).columns
    tests = statistics.tests(Measured.each(result)[0])
    assert str(tests.rows[0][tests.columns.index("difference")]).endswith("‡") and "‡" in tests.note


def test_an_adjusted_p_stands_beside_the_p_that_it_adjusts():
    stalled = [45e-3, 46e-3, 44e-3, 45e-3, 89e-3]
    result = made.result_of(made.rows_of("b", {"a": BASE, "b": stalled}))
    versus = result.results[1].versus
    tests = statistics.tests(Measured.each(result)[0])
    at = tests.columns.index("adjusted")
    assert versus.p != versus.p_relative == versus.p_adjusted
    assert [cell.text for cell in tests.rows[0][at - 1 : at + 1]] == [
        numbers.p_value(versus.p_relative)
    ] * 2


def test_a_pooled_percentile_and_a_budgets_are_named_apart():
    result = made.wifi()
    place = {"benchmark": "stream", "case": {}, "arm": "sealed", "metric": "latency"}
    result.budgets = [
        BudgetResult(**place, stat="p95", limit={"max": 1}, unit="s", value=0.09, verdict="pass")
    ]
    text = made.render("md", result)
    assert "A p95 here is each repeat's own" in text
    assert not re.search(r"\| +p95 +\|", text) and "pooled p95" in text


def test_a_constant_is_given_once():
    result = made.swept()
    for row in result.results:
        row.value, row.interval = len(row.arm), None
    grid = main_table(result)
    assert len(grid.rows) == 2 and grid.caption.endswith("the same in every case")


def judged_suite():
    """Long names, of which eight fail, and many are undecided. One has a sustained mean."""
    result = suite({n: times(1.5) if n < 8 else NOISE for n in range(49)} | {49: times(0.5)})
    for row in result.results:
        name = f"test_serialise_nested_structure[{row.case['test']}-yaml]"
        row.case_texts, row.case_label = {"test": name}, f"test={name}"
        row.stat = "mean" if "test_20-" in name else row.stat
    verdicts = {"worse": "fail", "unclear": "inconclusive", "better": "pass"}
    changed = [row for row in result.results if row.versus]
    result.budgets = [made.overhead(row, verdicts[row.versus.change]) for row in changed]
    for budget, row in zip(result.budgets, changed, strict=True):
        budget.stat = row.stat
    return result


def test_a_suite_names_each_failure_whole_and_once():
    found = lines(judged_suite())
    failed = [line.split()[0] for line in found if line.endswith("worse, fail")]
    assert sorted(failed) == [f"test_serialise_nested_structure[test_{n}-yaml]" for n in range(8)]
    text = " ".join(" ".join(found).split())
    assert text.count("Budget") == 1 and "8 fail, 41 inconclusive, 1 pass" in text


def test_undecided_checks_do_not_crowd_a_gain_out_of_a_comment():
    result = judged_suite()
    del result.results[2:16], result.budgets[1:8]
    listed = comment.render([result], ()).partition("<details>")[0]
    assert "Besides: 40 inconclusive" in listed and "better than base" in listed
