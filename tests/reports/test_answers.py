"""What a result's first sentences say."""

import pytest
import yaml

from benchctl import BudgetResult, Caveat, Headline, Revision, compare
from benchctl_reports.text import wording
from benchctl_reports.text.answers import answers
from benchctl_reports.text.names import for_people
from tests.reports import made
from tests.support import ROOT

BASE = [90e-3, 91e-3, 89e-3, 90.5e-3, 89.5e-3]
NOISE = [0.12, 0.07, 0.11, 0.08, 0.10]


def times(factor):
    return [factor * value + 1e-4 * (-1) ** at for at, value in enumerate(BASE)]


def pair(other, **fields):
    return made.rows_of("stream", {"plain": BASE, "sealed": other}, **fields)


def told(result):
    return [answer.text for answer in answers(result)]


def asking(result, *headline, **labels):
    result.benchmarks[0].headline, result.benchmarks[0].labels = list(headline), labels
    return result


def suite(factors, **fields):
    """Two revisions of 50 tests, which are unchanged but for these."""
    rows = [
        row
        for n in range(50)
        for row in made.rows_of(
            "suite",
            {"base": BASE, "change": factors.get(n, times(1))},
            {"test": f"test_{n}"},
            f"test=test_{n}",
            "time",
        )
    ]
    revisions = {"base": Revision(commit="a" * 40), "change": Revision(commit="b" * 40)}
    return made.result_of(rows, revisions=revisions, **fields)


def test_the_answer_gives_both_sides_and_what_saved_it():
    rows = pair([0.102, 0.114, 0.104, 0.1115, 0.1085])
    result = made.result_of(rows, budgets=[made.overhead(rows[1], by_allowance=True)])
    assert told(result) == [
        "sealed has 20% higher latency than plain (median 108 µs against 90.0 µs), adding 18 µs "
        "(12 to 24). Budget overhead ≤ 5% or 100 µs: pass, by the allowance only."
    ]


@pytest.mark.parametrize(
    ("factor", "metric", "start"),
    [
        (
            1 / 2.1,
            "time",
            "sealed is 2.1 times as fast as plain (median 42.9 µs against 90.0 µs), s",
        ),
        (0.8, "time", "sealed takes 20% less time than plain"),
        (1.3, "time", "sealed takes 30% longer than plain"),
        (37, "time", "sealed takes 37 times as long as plain"),
        (
            1.001,
            "time",
            "sealed is as fast as plain, to within 1% (median 90.1 µs against 90.0 µs)",
        ),
        (3, "latency", "sealed has 3.0 times the latency of plain"),
        (0.5, "latency", "sealed has 50% lower latency than plain"),
        (1 / 40, "latency", "sealed has 1/40 of the latency of plain"),
    ],
)
def test_a_change_reads_as_a_person_would_say_it(factor, metric, start):
    [answer] = told(made.result_of(pair(times(factor), metric=metric)))
    assert answer.startswith(start)


def test_a_rate_that_rose_is_not_added_to():
    rows = pair(times(37), metric="throughput")
    for row in rows:
        row.better = "higher"
    rows[1].versus.change = "better"
    [answer] = told(made.result_of(rows))
    assert answer.startswith("sealed has 37.000 times the throughput of plain")
    assert "adding" not in answer and "95% interval 36.99" in answer


def test_noise_is_not_told_as_a_cost():
    assert told(made.result_of(pair(NOISE))) == [
        "sealed may have higher or lower latency than plain: too few repeats to tell "
        "(median 96 µs against 90.0 µs; 95% interval -22% to +39%)."
    ]


def test_an_unclear_change_is_not_stated_as_a_fact():
    result = made.wifi(budgets=[])
    result.results[1].versus.change = "unclear"
    assert told(result)[0].startswith("sealed may have higher latency than plain: too few repeats")


def test_a_single_repeat_and_an_assumption_are_owned_up_to():
    single = made.rows_of("b", {"plain": [1.0], "sealed": [2.0]})
    assert "one repeat" in told(made.result_of(single))[0]
    assumed = pair(times(2), assumption="one cycle an instruction")
    assert told(made.result_of(assumed))[0].endswith("assuming one cycle an instruction.")


def test_a_stall_cannot_make_a_sentence_contradict_itself():
    rows = pair([0.071, 0.074, 0.070, 0.073, 0.072])
    rows[1].versus.difference, rows[1].versus.difference_interval = 9e-6, (-50e-6, 68e-6)
    rows[1].value = 99e-6
    [answer] = told(made.result_of(rows))
    assert answer.startswith("sealed has 20.0% lower latency than plain")
    assert "a stall" in answer and "18.6 to 21.4%" in answer and "adding" not in answer


def test_a_failed_budget_comes_first_and_then_the_largest_change():
    small, large, bad = (
        made.rows_of(name, {"a": BASE, "b": times(factor)})
        for name, factor in (("small", 1.2), ("large", 0.3), ("bad", 1.1))
    )
    budgets = [made.overhead(small[1]), made.overhead(bad[1], "fail")]
    found = answers(made.result_of(small + large + bad, budgets=budgets))
    assert [(a.text.split(":")[0], a.verdict) for a in found] == [
        ("bad", "fail"),
        ("large", None),
        ("small", "pass"),
    ]


def test_a_budget_on_another_statistic_names_it():
    rows = pair(times(2))
    place = {"benchmark": "stream", "case": {}, "arm": "sealed", "metric": "latency"}
    figures = {"limit": {"max": 0.02}, "unit": "s", "value": 0.028, "interval": (0.026, 0.03)}
    budget = BudgetResult(**place, **figures, stat="p99", verdict="fail")
    first, second = told(made.result_of(rows, budgets=[budget]))
    assert first == "The p99 latency of sealed is 28.0 ms (26.0 to 30.0). Budget ≤ 20 ms: fail."
    assert "(median 180 µs against 90.0 µs)" in second


def test_one_change_among_fifty_tests_is_named_and_counted():
    [answer] = told(suite({31: times(1.3)}))
    assert answer.startswith("The change takes 30% longer than the base for test_31 (median")
    assert answer.endswith("That is the only clear change in 50 cases.")


def test_the_largest_of_all_cases_leads_and_a_gain_hides_no_loss():
    gain, loss = told(suite({0: times(1.05), 20: times(1.2), 40: times(0.5)}))
    assert "2.0 times as fast as the base for test_40" in gain
    assert "test_20" in loss and "the largest of 2 clear changes for the worse in 50 cases" in loss


CLOSE = [value * factor for value, factor in zip(BASE, (1.02, 0.99, 1.01, 0.98, 1.0), strict=True)]


def test_revisions_that_are_known_to_be_close_do_not_lack_repeats():
    many = suite({7: CLOSE})
    assert told(many) == ["The change is as fast as the base, to within 2%, in all 50 cases."]
    many.results = many.rows(case_label="test=test_7")
    assert told(many)[0].startswith("The change is as fast as the base for test_7, to within 2% (")
    many.results[1].doubt = "its result is cached"
    assert "to within" not in told(many)[0]
    assert "too few repeats" in told(made.result_of(pair(CLOSE)))[0]


def test_no_change_in_a_suite_says_how_much_could_hide():
    assert told(suite({7: NOISE})) == [
        "The change is as fast as the base, to within 1%, in 49 of 50 cases; in the rest, "
        "too few repeats to tell (the 95% intervals lie within -22% to +39%)."
    ]


def test_commands_are_quoted():
    rows = made.rows_of("time", {"gzip -1 x": BASE, "gzip -9 x": times(3)}, metric="time")
    assert told(made.result_of(rows))[0].startswith("‘gzip -9 x’ takes 3.0 times as long as ‘gzip")
    assert told(made.result_of(rows[:1])) == [
        "‘gzip -1 x’ takes a median of 90.0 µs (89.0 to 91.0)."
    ]


def test_long_commands_go_by_the_words_that_differ():
    old, new = (f"/usr/bin/gzip --keep -{n} --stdout some/rather/long/path.txt" for n in (1, 9))
    result = made.result_of(made.rows_of("time", {old: BASE, new: times(3)}))
    assert [row.arm for row in for_people(result).results] == ["gzip … -1", "gzip … -9"]


def test_a_headline_chooses_and_labels_name():
    result = made.swept(("plain", "padded", "sealed"))
    entry = Headline("latency", "padded", case={"rate": 500.0, "channels": 64})
    labels = {"plain": "Insecure", "padded": "With padding", "latency": "delay", "64": "many"}
    [answer] = answers(asking(result, entry, **labels))
    assert answer.text.startswith("With padding has 71% higher delay than Insecure for many at 5")
    assert answer.row is result.row(arm="padded", case=entry.case)


def test_labels_that_swap_two_names_are_applied_once():
    result = asking(made.result_of(pair(times(3))), plain="sealed", sealed="plain")
    assert told(for_people(result)) == told(result)
    assert told(result)[0].startswith("plain has 3.0 times the latency of sealed")


def test_a_headline_hides_other_benchmarks_but_never_their_failed_budget():
    asked, quiet, bad = (made.rows_of(n, {"a": BASE, "b": times(2)}) for n in "xyz")
    result = made.result_of(asked + quiet + bad, budgets=[made.overhead(bad[1], "fail")])
    assert [a.benchmark for a in answers(asking(result, Headline(arm="b")))] == ["z", "x"]


def test_a_sweep_of_one_arm_is_told_by_its_extremes():
    [answer] = told(made.swept(["default"], rates=(500, 250, 1000), channels=[4]))
    assert answer.index("250 Hz") < answer.index("1000 Hz")
    assert "500 Hz" not in answer


def test_a_comparison_names_its_regression():
    before = made.result_of(made.rows_of("b", {"default": BASE}), id="1", label="old")
    slower = made.rows_of("b", {"default": [1.5 * v for v in BASE]})
    [answer] = told(compare([before, made.result_of(slower, id="2", label="new")]))
    assert answer.startswith("new against old: 1 worse. A regression in b: new has 50% higher lat")


def test_a_caveat_of_many_cases_is_told_once():
    caveats = [Caveat(code="c", message="m", remedy="r", case_label=f"n={n}") for n in range(4)]
    assert [place for _, place in wording.grouped_caveats(caveats, 1)] == ["n=0, and 3 more"]


def test_a_failed_budget_counts_the_other_cases_that_got_worse():
    result = suite({3: times(1.2), 9: times(1.5), 20: times(1.3)})
    changed = [row for row in result.results if row.versus]
    verdicts = ("fail" if row.versus.change == "worse" else "pass" for row in changed)
    result.budgets = [*map(made.overhead, changed, verdicts)]
    [answer] = told(result)
    assert "for test_9 (" in answer and "the largest of 3 clear changes in 50 cases" in answer


def test_intervals_that_say_nothing_give_way_to_the_figures():
    [answer] = told(suite({7: [0.001, 9, 0.1, 50, 0.01]}))
    assert answer.endswith("(at the furthest apart, median 12 ms against 0.0900 ms for test_7).")


def test_an_arm_is_not_said_to_add_more_than_it_takes():
    rows = pair(times(3), metric="time")
    rows[1].versus.difference, rows[1].versus.difference_interval = 3e-4, (1e-4, 5e-4)
    [answer] = told(made.result_of(rows))
    assert "adding" not in answer and "(median 270 µs against 90.0 µs; 95% interval 2.99" in answer


def test_equal_lower_bounds_are_not_told_as_equal_values():
    rows = pair(BASE, bounded=True)
    assert told(made.result_of(rows))[0].startswith("sealed cannot be told from plain in latency")


@pytest.mark.parametrize(
    ("name", "text", "read"),
    [("users", "100", "100 users"), ("status", "200", "status=200"), ("users", "1", "users=1")],
)
def test_a_count_of_things_reads_as_one(name, text, read):
    assert wording.case_name({name: text}, in_prose=True) == read


def test_a_count_of_one_arms_checks_names_the_arm():
    result = asking(made.swept(), Headline(arm="sealed"))
    figures = {"limit": {"max": 1}, "unit": "s", "verdict": "pass"}
    places = {"benchmark", "case", "case_label", "arm", "metric", "stat", "value"}
    result.budgets = [
        BudgetResult(**r.model_dump(include=places), **figures) for r in result.results
    ]
    assert (
        f"Budget ≤ 1 s on sealed: pass in all {len(result.results) // 2} checks" in told(result)[0]
    )


@pytest.mark.parametrize(
    "path", sorted((ROOT / "specs").glob("*.yaml")), ids=lambda path: path.stem
)
def test_a_shipped_spec_says_what_it_asks_in_words_for_people(path):
    asked = [own for own in yaml.safe_load(path.read_text())["benchmarks"] if own.get("headline")]
    assert asked and all(own.get("labels") for own in asked)


def test_a_failed_budget_leads_even_where_no_change_survives_the_correction():
    result = asking(suite({3: times(1.2), 9: NOISE}), Headline(arm="change"))
    failing = result.row(arm="change", case={"test": "test_3"})
    failing.versus.change = "unclear"
    result.row(arm="change", case={"test": "test_9"}).doubt = "samples queue up"
    result.budgets = [made.overhead(failing, "fail")]
    [answer] = told(result)
    assert answer.startswith("The change may be slower than the base for test_3")
    assert answer.endswith("fail (a verdict is not corrected for making many comparisons).")
