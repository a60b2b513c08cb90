"""What `benchctl history` prints."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from benchctl import History, HistoryFinding, RunEntry, one_line, sparkline
from benchctl_reports.content.trends import Trend, trends_of
from benchctl_reports.terminal.layout import COLOURS, paragraph, styled
from benchctl_reports.text.wording import counted


def history_lines(history: History) -> Iterator[str]:
    groups = defaultdict(list)
    for trend in trends_of(history.series):
        groups[trend.series.name, trend.series.machine].append(trend)
    for at, ((name, machine), group) in enumerate(groups.items()):
        runs = {point.run.id: point.run.date for trend in group for point in trend.points}
        dates = dict.fromkeys(f"{pick(runs.values()):%Y-%m-%d}" for pick in (min, max))
        heading = f"{name} on {machine}" if machine else name
        if at:
            yield ""
        yield styled(f"{heading}: {counted(len(runs), 'run')}, {' to '.join(dates)}", bold=True)
        yield from _trend_lines(group)


def _trend_lines(group: Sequence[Trend]) -> Iterator[str]:
    cases = defaultdict(list)
    for trend in group:
        cases[f"{trend.series.benchmark} {trend.series.case_label}".strip()].append(trend)
    width = min(48, max(len(_label(trend)) for trend in group))
    bars = max(len(_sparkline(trend)) for trend in group)
    for case, trends in cases.items():
        yield one_line(case)
        explained = set()
        for trend in trends:
            latest, runs = trend.value(trend.points[-1].value), counted(len(trend.points), "run")
            label, spark = one_line(_label(trend)), _sparkline(trend)
            yield f"  {label:{width}}  {spark:>{bars}}  {latest:>10}  {runs}"
            for shown in trend.shown_steps:
                step = shown.step
                word = (
                    shown.word if shown.stands or shown.word == "better" else f"worse, {shown.word}"
                )
                told = f"      {word}: {shown.figures} at run {_run(step.run)}"
                yield styled(told, COLOURS.get(word))
                if (step.earliest, step.latest) not in explained:
                    explained.add((step.earliest, step.latest))
                    for detail in shown.details:
                        if step.bisect and detail.endswith(step.bisect):  # to be pasted whole
                            yield " " * 8 + one_line(detail)
                        else:
                            yield from paragraph(one_line(detail), " " * 8, "")


def _label(trend: Trend) -> str:
    series = trend.series
    if trend.baseline:
        return f"  against {trend.baseline}"
    arm = f"beside {series.anchor[:10]}" if series.anchor else series.arm
    return f"{series.measure}, {arm}" + (f" ({series.variant})" if series.variant else "")


def _sparkline(trend: Trend) -> str:
    return sparkline([point.value for point in trend.points])


def check_lines(history: History, findings: Sequence[HistoryFinding]) -> Iterator[str]:
    if not findings:
        yield "The history is too short to tell: there is no run to check."
    checked = defaultdict(list)
    for trend in trends_of(history.series, findings):
        if trend.finding:
            checked[trend.finding.point.run].append((trend, trend.finding))
    for run, pairs in checked.items():
        yield styled(f"{run.name}, run {_run(run)}", bold=True)
        yield from _run_check_lines(run, pairs)


def _run_check_lines(run: RunEntry, pairs: list[tuple[Trend, HistoryFinding]]) -> Iterator[str]:
    judged = [finding for _, finding in pairs if finding.limit is not None]
    regressed = [pair for pair in pairs if pair[1].outcome == "regression"]
    short = [trend for trend, finding in pairs if finding.outcome == "too-short"]
    for trend, finding in regressed:
        assert finding.expected is not None and finding.limit is not None
        change = trend.change(finding.expected, finding.point.value, finding.relative)
        yield styled(f"  regression: {trend.title}", "red")
        yield f"    {change}; noise explains as far as {trend.value(finding.limit)}"
        if trend.shown_steps[-1].word == "worse":
            yield one_line(f"    its latest step was at run {_run(trend.steps[-1].run)}")
    if regressed:
        yield f"  {len(regressed)} of {len(judged)} series regressed."
        yield f"  If that is intended: benchctl history --accept {run.id}"
    elif judged:
        yield styled(f"  No regression in {len(judged)} series.", "green")
        yield from _hidden_by_noise(judged)
    elif not short:
        yield "  This run is accepted as the new normal."
    if short:
        text = (
            f"The history of {len(short)} series is too short to tell: it takes "
            f"{History.MIN_RUNS} earlier runs on the same machines with the same parameters, and "
            f"{short[0].title} has {len(short[0].points) - 1}."
        )
        yield from paragraph(one_line(text), "  ", "")


def _hidden_by_noise(judged: Sequence[HistoryFinding]) -> Iterator[str]:
    if margins := sorted(abs(f.limit / f.expected - 1) for f in judged if f.expected and f.limit):
        size, widest = f"{margins[len(margins) // 2]:.1%}", f"{margins[-1]:.1%}"
        if size != widest:
            size += f" in the typical series, and {widest} in the noisiest"
        yield f"  Noise would hide a change of up to {size}."


def _run(run: RunEntry) -> str:
    about = (f"{run.date:%Y-%m-%d}", run.revision and f"commit {run.revision}", run.label)
    return f"{run.id} ({', '.join(filter(None, about))})"
