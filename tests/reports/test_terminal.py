import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchctl import Problem, compare
from benchctl_reports.document import Cell, Grid
from benchctl_reports.terminal import render_all
from benchctl_reports.terminal.grids import grid_lines
from benchctl_reports.terminal.layout import width
from tests.reports import made

MANY_ARMS = [f"a-rather-long-name-of-an-arm-{n}" for n in range(8)]


def shown(result):
    return render_all([result], ())


def test_the_answer_comes_first_then_tables_then_caveats():
    text = shown(made.wifi())
    assert text.startswith("sealed has 1.1% higher latency than plain (median 79.4 ms against 78.5")
    places = [text.index(part) for part in ("latency (median)", "combiner", "Budgets", "drift")]
    assert places == sorted(places)


@pytest.mark.parametrize(
    "result",
    [
        made.swept(MANY_ARMS),
        made.swept(["default"], channels=range(1, 12)),
        made.named("長い名前" * 30),
        made.named("x" * 300),
        compare([made.swept(MANY_ARMS), made.swept(MANY_ARMS).model_copy(update={"id": "2"})]),
    ],
)
def test_it_fits_100_columns(result):
    assert max(map(width, shown(result).splitlines())) <= 100


def test_a_table_that_is_too_wide_gives_way_and_breaks_no_figure():
    figures = [Cell(f"{n}00.5 µs", f"{n}00.1 to {n}00.9", numeric=True) for n in range(1, 9)]
    lines = list(grid_lines(Grid("", ["case", *"abcdefgh"], [[Cell("only"), *figures]])))
    assert all(any(str(figure) in line and "only" in line for line in lines) for figure in figures)


@given(st.lists(st.lists(st.text(max_size=150), min_size=4, max_size=4), min_size=2, max_size=4))
def test_any_text_fits_and_cannot_steer_the_terminal(texts):
    grid = Grid(texts[0][0], texts[0], [[*map(Cell, row)] for row in texts[1:]], keys=2)
    for line in grid_lines(grid):
        assert width(line) <= 100
        assert not re.search(r"[\x00-\x1f\x7f-\x9f]", line)


def test_of_many_verdicts_those_in_doubt_are_listed_and_the_rest_counted():
    result = made.swept(rates=range(100, 1100, 100))
    result.budgets[7].verdict = "fail"
    budgets = shown(result).partition("Budgets")[2]
    assert re.search(r"400 Hz, channels=64, sealed .* fail", budgets)
    assert re.search(r"the other 19 +pass", budgets)


def test_a_comparison_gives_the_speed_up_and_what_differs():
    slow = made.result_of(made.rows_of("b", {"default": made.PLAIN}), id="1", label="pi")
    quick = made.rows_of("b", {"default": [value / 4 for value in made.PLAIN]})
    mac = made.result_of(quick, id="2", label="mac", environment={"main": {"cpu": "M4"}})
    text = shown(compare([slow, mac]))
    assert re.search(r"79 ms .* 19\.6 ms .* 4\.0× .* better", text)
    assert re.search(r"CPU +Cortex-A76 +M4", text)


def test_arms_that_are_command_lines_get_short_names_and_a_key():
    old, new = (f"/usr/local/bin/{name} --input some/long/path/file.txt" for name in ("grep", "rg"))
    text = shown(made.result_of(made.rows_of("b", {old: made.PLAIN, new: made.SEALED})))
    assert text.startswith("rg has 1.1% higher latency than grep")
    assert re.search(rf"grep +{old}\n +rg +{new}\n", text)


@pytest.mark.parametrize(("p", "why"), [(0.08, "Holm's"), (None, "the same in every repeat")])
def test_an_unclear_change_whose_interval_leaves_out_zero_is_explained(p, why):
    result = made.wifi()
    versus = result.row(arm="sealed", metric="latency").versus
    versus.change, versus.relative_interval, versus.p_adjusted = "unclear", (-0.01, 0.02), p
    assert why not in " ".join(shown(result).split())
    versus.relative_interval = (0.01, 0.02)
    assert why in " ".join(shown(result).split())


def test_a_problem_ends_before_its_remedy_begins():
    problem = Problem(message="it gave the same secret", remedy="Mend it.")
    assert "it gave the same secret. Mend it." in " ".join(
        shown(made.wifi(problems=[problem])).split()
    )
