"""What `benchctl bisect` prints."""

from collections import defaultdict
from collections.abc import Iterator

from benchctl import Bisection, Culprit, Revision
from benchctl_reports.terminal.layout import COLOURS, paragraph, styled
from benchctl_reports.text import numbers, wording

MOST_CANDIDATES = 8


def bisection_lines(found: Bisection) -> Iterator[str]:
    by_commits = defaultdict(list)
    for step in found.steps:
        by_commits[tuple(step.candidates)].append(step)
    yield from paragraph(_answer(found, len(by_commits)), bold=True)
    for commits, steps in by_commits.items():
        yield ""
        yield from _commit_lines([found.revisions[commit] for commit in commits], steps[0])
        for step in steps:
            yield from _step_lines(step)
    if found.unsettled:
        yield ""
        yield styled("Not settled", "yellow", bold=True)
    for open_ in found.unsettled:
        change = numbers.estimate(open_.relative, open_.relative_interval, "ratio", signed=True)
        span = "..".join(commit[:10] for commit in open_.between)
        why = (
            open_.doubt
            or "no step was confirmed; try a longer --time-limit, or a larger --threshold"
        )
        where = wording.place(open_.benchmark, open_.case_label, open_.metric)
        yield from paragraph(f"{where}: {change} over {span}, but {why}.", "  ")
    if found.skipped:
        yield ""
        yield styled("Could not be measured", "yellow", bold=True)
    for commit, reason in found.skipped.items():
        last = reason.strip().rpartition("\n")[2]
        yield from paragraph(f"{found.revisions[commit]}: {last}", "  ")


def _answer(found: Bisection, steps: int) -> str:
    commits, least = (
        wording.counted(found.searched, "commit"),
        numbers.plain(found.threshold, "ratio"),
    )
    if found.outcome == "no-change":
        return (
            f"No change: over these {commits}, every main metric ends within {least} of its start."
        )
    if found.outcome == "found":
        return f"Found {wording.counted(steps, 'step')} of {least} or more in {commits}."
    return (
        f"Inconclusive: none of these {commits} could be shown to make a step of {least} or more."
    )


def _commit_lines(revisions: list[Revision], step: Culprit) -> Iterator[str]:
    if step.reason == "unmeasurable":
        yield f"One of these {len(revisions)}, as all but the last cannot be measured:"
    elif step.reason:
        yield f"Spread over these {len(revisions)}, or too small in any one of them to show:"
    for revision in revisions[-MOST_CANDIDATES:]:
        yield from paragraph(f"{revision} ({revision.author}, {revision.date[:10]})", colour="cyan")
    if earlier := revisions[:-MOST_CANDIDATES]:
        yield f"and {len(earlier)} before them, from {earlier[0].commit[:10]}"


def _step_lines(step: Culprit) -> Iterator[str]:
    change = numbers.estimate(step.relative, step.relative_interval, "ratio", signed=True)
    where = wording.place(step.benchmark, step.case_label, step.metric)
    told = f"{where}: {change} {step.change}, confirmed by the run {step.run}"
    yield from paragraph(told, "  ", colour=COLOURS.get(step.change))
    for caveat, _ in wording.grouped_caveats(step.caveats, 1):
        yield from paragraph(f"{caveat.code}: {caveat.message}", "    ", dim=True)
