import re

import pytest
from matplotlib.figure import Figure

from benchctl import BudgetResult
from benchctl_reports.content.report import describe
from benchctl_reports.plots.saving import picture
from tests.reports import made


def plots_of(*results):
    report = describe(results, [made.run_with_samples()] * len(results))
    return {stem: plot for plot, stem in report.plots().items()}


def axes_of(plot):
    figure = Figure()
    plot.draw(figure)
    return figure.axes


def xs_of(axes):
    return [[float(x) for x in line.get_xdata()] for line in axes.lines]


def test_overheads_stand_against_the_budget_and_the_allowance():
    result = made.wifi()
    relative, absolute = axes_of(plots_of(result)["stream-latency-overhead"])
    assert relative.get_xlabel() == "latency overhead (%)"
    assert pytest.approx([100 * end for end in result.budgets[0].interval]) in xs_of(relative)
    assert [5, 5] in xs_of(relative)
    assert absolute.get_xlabel() == "absolute overhead (µs)"
    assert pytest.approx([100, 100]) in xs_of(absolute)


def test_a_sweep_has_a_curve_for_each_arm_that_colour_alone_does_not_tell_apart():
    result = made.swept()
    few, many = axes_of(plots_of(result)["stream-latency-by-rate"])
    assert (few.get_title(), many.get_title()) == ("channels=4", "channels=64")
    assert [tick.get_text() for tick in few.get_xticklabels()] == ["250 Hz", "500 Hz", "1000 Hz"]
    plain, sealed = (line for line in many.lines if len(line.get_xdata()) == 3)
    rows = [r for r in result.results if (r.arm, r.case["channels"]) == ("sealed", 64)]
    assert list(sealed.get_ydata()) == pytest.approx([1000 * row.value for row in rows])
    assert plain.get_marker() != sealed.get_marker()
    assert plain.get_linestyle() != sealed.get_linestyle()


def test_samples_give_a_distribution_and_a_timeline_with_units():
    plots = plots_of(made.wifi())
    [distribution] = axes_of(plots["stream-latency-distribution"])
    assert distribution.get_xlabel() == "latency (ms)"
    assert xs_of(distribution)[0][100] == pytest.approx(78.5, rel=0.03)
    [timeline] = axes_of(plots["stream-latency-over-time"])
    assert (timeline.get_xlabel(), timeline.get_ylabel()) == (
        "time in the trial (s)",
        "latency (ms)",
    )
    assert 1.9 < xs_of(timeline)[0][-1] < 2


@pytest.mark.parametrize(
    ("kind", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF"), ("png", b"\x89PNG")]
)
def test_a_plot_is_saved_the_same_each_time(kind, start):
    plot = plots_of(made.wifi())["stream-latency-overhead"]
    first = picture(plot, kind)
    assert first.startswith(start)
    assert first == picture(plot, kind)


def test_file_names_are_safe_and_distinct():
    names = ["../x", "..\\x", "中"]
    rows = [row for n in names for row in made.rows_of(n, {"a": made.PLAIN, "b": made.SEALED})]
    report = describe([made.result_of(rows)], ())
    stems = list(report.plots().values())
    assert len(set(stems)) == len(stems) == 6
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]*", stem) for stem in stems)


def with_figures(figures, swept=False):
    """A row for each value and interval, in seconds: as arms, or as the cases of a sweep."""
    rows = []
    for at, (value, interval) in enumerate(figures, 1):
        case = ({"size": at}, f"size={at}") if swept else ()
        [row] = made.rows_of("b", {"a" if swept else f"arm {at}": made.PLAIN}, *case)
        rows.append(row.model_copy(update={"value": value, "interval": interval, "repeats": []}))
    return rows


def drawn_intervals(axes, vertical):
    """Each bar's ends, and the marker at each."""
    lines = [
        (list(line.get_ydata() if vertical else line.get_xdata()), line.get_marker())
        for line in axes.lines
    ]
    return [
        (ends, first + last)
        for (ends, marker), (_, first), (_, last) in zip(lines, lines[1:], lines[2:], strict=False)
        if len(ends) == 2 and marker == "None" and first in "|_<v"
    ]


@pytest.mark.parametrize("swept", [False, True])
@pytest.mark.parametrize(
    ("figures", "scale", "cut"),
    [
        ([(2, (0.05, 4)), (300, (290, 310)), (40, (1, 90))], "log", []),
        ([(2, (-1, 5)), (300, (290, 310)), (40, (30, 50))], "log", [(0, 0)]),
        ([(2, (-1, 5)), (3, (1, 5)), (4, (3, 5))], "linear", []),
        ([(2, (1.9, 2.1)), (3, (-900, 906)), (4, (3.8, 4.2))], "linear", [(1, 0), (1, 1)]),
        ([(2, (2, None)), (3, (None, None)), (4, (3, 5))], "linear", [(0, 1), (1, 0), (1, 1)]),
    ],
)
def test_an_interval_ends_where_the_data_do_or_in_an_arrow(figures, scale, cut, swept):
    plots = plots_of(made.result_of(with_figures(figures, swept)))
    plot = plots["b-latency-by-size" if swept else "b-latency-values"]
    [axes] = axes_of(plot)
    edges = axes.get_ylim() if swept else axes.get_xlim()
    assert (axes.get_yscale() if swept else axes.get_xscale()) == scale
    drawn = drawn_intervals(axes, swept)
    for at, ((_, interval), (ends, markers)) in enumerate(zip(figures, drawn, strict=True)):
        for side in (0, 1):
            if (at, side) in cut:
                assert ends[side] == pytest.approx(edges[side]) and markers[side] in "<>v^"
            else:
                assert ends[side] == pytest.approx(interval[side]) and markers[side] in "|_"
                assert edges[0] <= ends[side] <= edges[1]
    assert ("arrow" in plot.caption) == bool(cut)
    assert scale == "log" or edges[1] - edges[0] < 10


def test_one_huge_overhead_leaves_the_budget_apart_from_zero():
    factors = {"plain": 1, "a": 1.02, "b": 1.08, "c": 37}
    rows = made.rows_of("b", {arm: [v * f for v in made.PLAIN] for arm, f in factors.items()})
    result = made.result_of(rows, budgets=[made.overhead(row) for row in rows[1:]])
    axes, _ = axes_of(plots_of(result)["b-latency-overhead"])
    (zero, _), (limit, _) = axes.transData.transform([(0, 0), (5, 0)])
    assert limit - zero > 0.08 * axes.bbox.width
    assert "log scale" in axes.get_xlabel()


@pytest.mark.parametrize(
    ("cases", "swept", "stat"),
    [(1, False, "median"), (3, True, "median"), (3, True, "p99"), (60, False, "median")],
)
def test_the_deciding_budget_is_drawn_on_the_first_plot(cases, swept, stat):
    rows = with_figures([(2 + at / 99, (1.9, 2.9)) for at in range(cases)], swept)
    lost = [row.model_copy(update={"metric": "loss", "secondary": True}) for row in rows]
    budgets = [
        BudgetResult(
            **row.model_dump(include={"benchmark", "case", "case_label", "arm", "metric", "unit"}),
            stat=stat,
            limit={"max": 1.5},
            value=row.value,
            interval=row.interval,
            verdict="fail",
        )
        for row in lost
    ]
    name, plot = next(iter(plots_of(made.result_of(rows + lost, budgets=budgets)).items()))
    assert "loss" in name and stat in plot.caption
    [axes] = axes_of(plot)
    [line] = [
        line for line in axes.lines if line.get_color() == "#000000" and line.get_ls() == "--"
    ]
    upright = "by-size" not in name
    assert list(line.get_xdata() if upright else line.get_ydata()) == [1.5, 1.5]
    assert (axes.get_xlim() if upright else axes.get_ylim())[0] < 1.5
    assert axes.figure.legends[0].texts[-1].get_text() == "budget: at most 1.5 s"
    assert ("16 worst of 60" in plot.caption) == (cases == 60)
