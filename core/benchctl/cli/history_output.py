"""What `benchctl history` prints."""

import os
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence

import click

from benchctl.cli.history import printable
from benchctl.history.model import (
    MIN_HISTORY,
    Check,
    History,
    HistoryFinding,
    HistorySeries,
    Point,
    RunEntry,
    Step,
)
from benchctl.history.sparkline import sparkline
from benchctl.text import format_quantity

#: Stands in for the unit of a ratio to the baseline.
OVERHEAD = "overhead"
EMPTY = "There is no history yet. Add runs with `benchctl run SPEC` or `benchctl import FILE`."


def _flags(*runs: RunEntry) -> list[str]:
    quick, unfinished = any(r.quick for r in runs), any(r.status != "complete" for r in runs)
    return ["--quick"] * quick + ["--unfinished"] * unfinished


def left_out(run: RunEntry) -> str:
    flags = _flags(run)
    state = "quick" if run.status == "complete" else run.status
    return (
        f"the newest run of {run.name}, {run.id}, is left out ({state}). "
        f"Include it with {' '.join(flags)}."
    )


def history_lines(history: History) -> Iterator[str]:
    if history.left_out and not history.newest:
        flags = _flags(*history.left_out)
        kinds = " or ".join(flag.removeprefix("--") for flag in flags)
        yield f"There are only {kinds} runs so far. Add {' '.join(flags)} to include them."
    elif not history.series:
        yield EMPTY
    groups = defaultdict(list)
    for series in history.series:
        groups[series.name, series.machine].append(series)
    for place, ((name, machine), group) in enumerate(groups.items()):
        runs = {point.run.id: point.run.date for series in group for point in series.points}
        dates = dict.fromkeys(f"{pick(runs.values()):%Y-%m-%d}" for pick in (min, max))
        heading = f"{name} on {machine}" if machine else name
        if place:
            yield ""
        count = _count(len(runs), "run")
        yield _styled(f"{heading}: {count}, {' to '.join(dates)}", bold=True)
        yield from _series_lines(group)


def _series_lines(group: Sequence[HistorySeries]) -> Iterator[str]:
    cases: dict[str, list[tuple[str, Sequence[Point], Sequence[Step], str]]] = defaultdict(list)
    for series in group:
        rows = cases[" ".join(filter(None, (series.benchmark, series.case_label)))]
        label = f"{series.metric}, {series.arm}" + (f" ({series.variant})" * bool(series.variant))
        rows.append((label, series.points, series.steps, series.unit))
        if overhead := series.overhead:
            rows.append(
                (f"  against {overhead.baseline}", overhead.points, overhead.steps, OVERHEAD)
            )
    every = [row for rows in cases.values() for row in rows]
    width = min(48, max(len(row[0]) for row in every))
    bars = max(len(_sparkline(row[1])) for row in every)
    for case, rows in cases.items():
        yield printable(case)
        explained = set()
        for label, points, steps, unit in rows:
            spark = _sparkline(points)
            latest = _value(points[-1].value, unit)
            yield printable(
                f"  {label:{width}}  {spark:>{bars}}  {latest:>10}  {_count(len(points), 'run')}"
            )
            for step in steps:
                headline, *details = _step_lines(step, unit)
                yield headline
                if (step.earliest, step.latest) not in explained:
                    explained.add((step.earliest, step.latest))
                    yield from details


def _sparkline(points: Sequence[Point]) -> str:
    return sparkline([point.value for point in points])


def _step_lines(step: Step, unit: str) -> Iterator[str]:
    verdict = step.change + (", accepted" if step.accepted and step.change == "worse" else "")
    change = _change(step.before, step.after, step.relative, unit)
    colour = "red" if verdict == "worse" else "green" if verdict == "better" else None
    yield _styled(f"      {verdict}: {change} at run {_run(step.run)}", colour)
    details = []
    if step.earliest != step.latest:
        details.append(
            f"noise blurs its place: between runs {step.earliest.id} and {step.latest.id}"
        )
    if step.previous.commit and step.latest.commit and step.previous.commit != step.latest.commit:
        details.append(f"commits: {step.previous.commit[:10]}..{step.latest.commit[:10]}")
    details.append(f"environment: {'; '.join(map(str, step.environment)) or 'no change recorded'}")
    for detail in details:
        yield from _paragraph(detail, " " * 8)


def check_lines(history: History, check: Check) -> Iterator[str]:
    if not check.findings:
        yield "The history is too short to tell: there is no run to check."
    for run in history.newest:
        findings = [finding for finding in check.findings if finding.point.run.id == run.id]
        if findings:
            yield _styled(f"{run.name}, run {_run(run)}", bold=True)
            yield from _run_check_lines(run, Check(tuple(findings)))


def _run_check_lines(run: RunEntry, check: Check) -> Iterator[str]:
    judged = [finding for finding in check.findings if finding.limit is not None]
    for finding in check.regressions:
        assert finding.expected is not None and finding.limit is not None
        unit = OVERHEAD if finding.of_overhead else finding.series.unit
        change = _change(finding.expected, finding.point.value, finding.relative, unit)
        yield _styled(f"  regression: {_title(finding)}", "red")
        yield f"    {change}; noise explains as far as {_value(finding.limit, unit)}"
        overhead = finding.series.overhead
        steps = overhead.steps if overhead and finding.of_overhead else finding.series.steps
        if steps and steps[-1].change == "worse" and not steps[-1].accepted:
            yield printable(f"    its latest step was at run {_run(steps[-1].run)}")
    if check.regressions:
        yield f"  {len(check.regressions)} of {len(judged)} series regressed."
        yield f"  If that is intended: benchctl history --accept {run.id}"
    elif judged:
        yield _styled(f"  No regression in {len(judged)} series.", "green")
        margins = sorted(abs(f.limit / f.expected - 1) for f in judged if f.expected and f.limit)
        if margins:
            usual, widest = f"{margins[len(margins) // 2]:.1%}", f"{margins[-1]:.1%}"
            tail = f" in the typical series, and {widest} in the noisiest" * (usual != widest)
            yield f"  Noise would hide a change of up to {usual}{tail}."
    elif not check.too_short:
        yield "  This run is accepted as the new normal."
    if short := check.too_short:
        yield from _paragraph(
            f"The history of {len(short)} series is too short to tell: it takes {MIN_HISTORY} "
            "earlier runs on the same machines with the same parameters, and "
            f"{_title(short[0])} has {short[0].earlier}.",
            "  ",
        )


def _title(finding: HistoryFinding) -> str:
    overhead = finding.series.overhead
    against = f", against {overhead.baseline}" if overhead and finding.of_overhead else ""
    return finding.series.title + against


def _run(run: RunEntry) -> str:
    about = (f"{run.date:%Y-%m-%d}", run.revision and f"commit {run.revision}", run.label)
    return f"{run.id} ({', '.join(filter(None, about))})"


def _value(value: float, unit: str) -> str:
    return f"{value - 1:+z.1%}" if unit == OVERHEAD else format_quantity(value, unit)


def _change(before: float, after: float, relative: float | None, unit: str) -> str:
    text = f"{_value(before, unit)} → {_value(after, unit)}"
    return text if relative is None or unit == OVERHEAD else f"{text} ({relative:+.1%})"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _paragraph(text: str, indent: str) -> list[str]:
    return textwrap.wrap(
        printable(text),
        100,
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
    )


def _styled(text: str, colour: str | None = None, bold: bool = False) -> str:
    text = printable(text)
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=colour, bold=bold or None)
