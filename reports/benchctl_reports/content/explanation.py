"""What `explain` found, as sentences and tables."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from benchctl import Explanation, FunctionChange, Profile
from benchctl_reports.content import cells
from benchctl_reports.document import Cell, Grid
from benchctl_reports.text import numbers, wording

MOST_LISTED = 12
METHOD = (
    "Own time leaves out the Python functions that one calls, and includes native code. It is "
    "given per call of the benchmark, from {} profiled repeats."
)


@dataclass(frozen=True)
class ExplainedArm:
    """An arm's profile beside its baseline's, and the functions that clearly differ."""

    baseline: Profile
    profile: Profile
    changes: list[FunctionChange]

    @property
    def place(self) -> str:
        own = self.profile
        return wording.place(
            own.benchmark, own.case_label, f"{own.arm} against {self.baseline.arm}"
        )

    @property
    def answer(self) -> str:
        if not self.changes:
            return f"{self.place}: no function's own time clearly differs."
        first = self.changes[0]
        amount = numbers.difference(first.difference, first.difference_interval, "s", signed=True)
        return (
            f"{self.place}: the largest change is in {first.name}, {amount}, "
            f"which is {abs(first.share):.0%} of {first.baseline}'s call."
        )

    def grid(self, repeats: int) -> Grid:
        lines = [
            [
                Cell(change.name),
                Cell(f"{change.file}:{change.line}" if change.file else ""),
                cells.number(numbers.estimate(change.before, None, "s")),
                cells.number(numbers.estimate(change.after, None, "s")),
                cells.estimate(
                    change.difference,
                    change.difference_interval,
                    "s",
                    signed=True,
                    word=change.change,
                    tone=change.change,
                ),
            ]
            for change in self.changes[:MOST_LISTED]
        ]
        more = len(self.changes) - len(lines)
        note = (f"And {more} smaller changes. " if more else "") + METHOD.format(repeats)
        columns = ["function", "where", self.baseline.arm, self.profile.arm, "difference"]
        return Grid("Own time of functions", columns, lines, note, optional=["where"])


def explained_arms(explanation: Explanation) -> list[ExplainedArm]:
    """The arms with the largest changes first."""
    cases = defaultdict(list)
    for profile in explanation.profiles:
        cases[profile.benchmark, profile.case_label].append(profile)
    changes = defaultdict(list)
    for change in explanation.functions:
        changes[change.benchmark, change.case_label, change.arm].append(change)
    arms = [
        ExplainedArm(baseline, profile, changes[(*place, profile.arm)])
        for place, (baseline, *others) in cases.items()
        for profile in others
    ]
    return sorted(arms, key=lambda arm: -abs(arm.changes[0].share) if arm.changes else 0)


def remarks(explanation: Explanation) -> Iterator[str]:
    """On what has no comparison: benchmarks that cannot be profiled, and lone arms."""
    for unseen in explanation.unseen:
        yield f"{unseen.benchmark} cannot be explained: {unseen.reason}."
    compared = {arm.profile.benchmark for arm in explained_arms(explanation)}
    for name in dict.fromkeys(
        p.benchmark for p in explanation.profiles if p.benchmark not in compared
    ):
        yield f"{name} has one arm, so there is nothing to compare; --stacks writes its profile."
