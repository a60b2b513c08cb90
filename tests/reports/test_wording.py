from benchctl import Caveat, compare
from benchctl_reports.text import sentences, wording
from tests.reports import made

BASE = [90e-3, 91e-3, 89e-3, 90.5e-3, 89.5e-3]


def pair(other, **fields):
    return made.rows_of("stream", {"plain": BASE, "sealed": other}, **fields)


def test_the_answer_gives_both_figures_and_what_saved_it():
    rows = pair([0.102, 0.114, 0.104, 0.1115, 0.1085])
    result = made.result_of(rows, budgets=[made.overhead(rows[1], by_allowance=True)])
    assert sentences.answers(result) == [
        "sealed adds 18 µs (12 to 24), +20%, to latency: pass, by the allowance only"
    ]


def test_a_gain_is_told_as_one():
    [answer] = sentences.answers(made.result_of(pair([v / 2 for v in BASE])))
    assert answer.startswith("sealed cuts latency by 45.0 µs (44.5 to 45.5), -50%")


def test_noise_is_not_told_as_a_cost():
    [answer] = sentences.answers(made.result_of(pair([0.12, 0.07, 0.11, 0.08, 0.10])))
    assert answer.startswith("sealed makes no clear change to latency")


def test_a_single_repeat_and_an_assumption_are_owned_up_to():
    single = made.rows_of("b", {"plain": [1.0], "sealed": [2.0]})
    assert "one repeat" in sentences.answers(made.result_of(single))[0]
    assumed = pair([2 * v for v in BASE], assumption="one cycle an instruction")
    assert sentences.answers(made.result_of(assumed))[0].endswith(
        "assuming one cycle an instruction"
    )


def test_the_benchmark_that_decides_the_verdict_comes_first():
    good, bad = (made.rows_of(n, {"a": made.PLAIN, "b": made.SEALED}) for n in ("good", "bad"))
    budgets = [made.overhead(good[1]), made.overhead(bad[1], "fail")]
    answers = sentences.answers(made.result_of(good + bad, budgets=budgets))
    assert [(a.split(":")[0], a.split()[-1]) for a in answers] == [
        ("bad", "fail"),
        ("good", "pass"),
    ]


def test_a_sweep_of_one_arm_is_told_by_its_extremes():
    [answer] = sentences.answers(made.swept(["default"], rates=(500, 250, 1000), channels=[4]))
    assert answer.index("rate=250 Hz") < answer.index("rate=1000 Hz")
    assert "500 Hz" not in answer


def test_each_arm_of_a_sweep_gets_a_sentence():
    [sentence] = sentences.arm_sentences(made.swept().results)
    assert sentence.startswith("Against plain, sealed changes latency by between +55")
    assert sentence.endswith("(6 worse)")


def test_a_comparison_names_its_regression():
    before = made.result_of(made.rows_of("b", {"default": BASE}), id="1", label="old")
    slower = made.rows_of("b", {"default": [1.5 * v for v in BASE]})
    [answer] = sentences.answers(compare([before, made.result_of(slower, id="2", label="new")]))
    assert answer.startswith("new against old: 1 worse; regression in latency (b), +50")


def test_a_caveat_of_many_cases_is_told_once():
    caveats = [Caveat(code="c", message="m", remedy="r", case_label=f"n={n}") for n in range(4)]
    assert [place for _, place in wording.grouped_caveats(caveats, 1)] == ["n=0, and 3 more"]


def test_a_stall_cannot_make_a_sentence_contradict_itself():
    rows = pair([0.071, 0.074, 0.070, 0.073, 0.072])
    rows[1].versus.difference, rows[1].versus.difference_interval = 9e-6, (-50e-6, 68e-6)
    [answer] = sentences.answers(made.result_of(rows))
    assert answer == "sealed changes latency by -20.0% (-21.4 to -18.6), for the better"


def test_an_unclear_change_is_not_stated_as_a_fact():
    row = made.wifi().row(arm="sealed", metric="latency")
    row.versus.change, row.versus.p_adjusted = "worse", 0.01
    assert sentences.change_sentence(row, row.versus).startswith("sealed adds")
    row.versus.change, row.versus.p_adjusted = "unclear", 0.08
    assert sentences.change_sentence(row, row.versus).startswith("sealed may add")
