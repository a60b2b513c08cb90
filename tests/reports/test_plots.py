import re

import pytest
from matplotlib.figure import Figure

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
