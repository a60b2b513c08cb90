"""Finds the commits at which metrics changed, by paired comparisons alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from benchctl.analysis.goals import differs
from benchctl.errors import MeasureError, UsageError
from benchctl.investigations.probes import CaseMetric, Probes, Unmeasurable
from benchctl.investigations.ranges import CommitRange
from benchctl.model.bisection import Bisection, Culprit, Unsettled
from benchctl.model.events import Listener
from benchctl.model.results import Comparison, Result, Row
from benchctl.model.revisions import CHANGE, MIDDLE, Revision
from benchctl.model.stopping import RESOLUTION
from benchctl.planning.options import Options
from benchctl.plugins.registry import Registry
from benchctl.store import Store, as_store

THRESHOLD = RESOLUTION
#: To choose between two halves, each must be known to this share of the change that they hold.
SHARE_OF_CHANGE = 1 / 3


class Span(NamedTuple):
    """Two commits by position, and so the changes of those after `older`, up to `newer`."""

    older: int
    newer: int


def bisect(
    spec: str | Path,
    span: str,
    options: Options | None = None,
    *,
    threshold: float = THRESHOLD,
    store: Store | str | Path | None = None,
    registry: Registry | None = None,
    listeners: Sequence[Listener] = (),
    on_progress: Callable[[str], None] = lambda _: None,
) -> Bisection:
    """Searches `A..B` for steps of at least `threshold`. Called again, it goes on where it was."""
    if not 0 < threshold < 10:
        raise UsageError("--threshold must be above 0%", "Try --threshold 2%.")
    registry = registry or Registry.installed()
    commit_range = CommitRange.of(spec, span, options or Options(), registry)
    probes = Probes(commit_range.plan, as_store(store), registry, listeners)
    search = _Search(commit_range.commits, probes, threshold, on_progress)
    search.run()
    probes.end([step.run for step in search.steps])
    return search.findings()


@dataclass
class _Search:
    """One bisection: the commits, and what is known of them so far."""

    commits: list[Revision]
    probes: Probes
    threshold: float
    say: Callable[[str], None]
    steps: list[Culprit] = field(default_factory=list)
    unsettled: list[Unsettled] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    #: Those of the steps, which another subject may well share.
    _suspects: list[Span] = field(default_factory=list)

    def run(self) -> None:
        whole = Span(0, len(self.commits) - 1)
        self.say(f"Comparing the ends: {self._name(whole)}")
        try:
            ends = self.probes.settle(self._at(*whole), None, self.threshold)
        except Unmeasurable as error:
            raise MeasureError(
                f"{error.commit[:10]}, an end of the range, cannot be measured: {error.message}",
                f"{error.remedy} Or choose another end.".strip(),
            ) from None
        rows = ends.rows(arm=CHANGE)
        for row in [row for row in rows if not row.secondary] or rows:
            self._follow(CaseMetric(row.benchmark, row.case_label, row.metric), whole, row)

    def findings(self) -> Bisection:
        order = {revision.commit: at for at, revision in enumerate(self.commits)}
        steps = sorted(self.steps, key=lambda step: order[step.candidates[-1]])
        named = {*self.skipped, *(commit for step in steps for commit in step.candidates)}
        is_found = any(step.reason != "spread" for step in steps)
        return Bisection(
            outcome="found"
            if is_found
            else "inconclusive"
            if steps or self.unsettled
            else "no-change",
            steps=steps,
            unsettled=self.unsettled,
            skipped=self.skipped,
            revisions={r.commit: r for r in self.commits if r.commit in named},
            searched=len(self.commits) - 1,
            threshold=self.threshold,
        )

    def _follow(self, subject: CaseMetric, span: Span, row: Row) -> None:
        """Finds the steps in a span, given the comparison of its ends."""
        versus = row.versus
        if versus is None:
            return  # the older end does not have this metric
        doubt, is_change = versus.doubt or versus.baseline_doubt, differs(versus, self.threshold)
        if is_change is False and not doubt:
            return
        found = None
        if is_change and versus.change in ("better", "worse"):
            found = self._find_step(subject, span, versus)
        if found is None:
            self.unsettled.append(
                Unsettled(
                    **row.model_dump(include={"benchmark", "case", "case_label", "metric"}),
                    between=(self.commits[span.older].commit, self.commits[span.newer].commit),
                    relative=versus.relative,
                    relative_interval=versus.relative_interval,
                    doubt=doubt,
                )
            )
            return
        for rest in (Span(span.older, found.older), Span(found.newer, span.newer)):
            if rest.older < rest.newer:
                self.say(f"Looking for another step in {self._name(rest)}")
                result = self.probes.settle(self._at(*rest), subject, self.threshold)
                self._follow(subject, rest, _row(result, subject))

    def _find_step(self, subject: CaseMetric, span: Span, whole: Comparison) -> Span | None:
        known = [s for s in self._suspects if span.older <= s.older and s.newer <= span.newer]
        for suspect in known:
            if self._confirm(subject, suspect, whole):
                return suspect
        # If noise led the search astray, or the change is gradual, a wider span still holds it.
        for narrowed in reversed(self._narrow(subject, span, whole)):
            if self._confirm(subject, narrowed, whole):
                return narrowed
        return None

    def _narrow(self, subject: CaseMetric, span: Span, whole: Comparison) -> list[Span]:
        """Ever smaller spans, each the half with more of the change."""
        sign, size = (1 if _effect(whole) > 0 else -1), abs(whole.relative or 0)
        trail = [span]
        while (middle := self._middle(span)) is not None:
            self.say(f"{span.newer - span.older} commits left; trying {self.commits[middle]}")
            resolution = max(self.threshold / 2, SHARE_OF_CHANGE * size)
            try:
                commits = self._at(span.older, middle, span.newer)
                result = self.probes.settle(commits, subject, resolution)
                first = _row(result, subject, MIDDLE).versus
            except Unmeasurable as error:
                if error.commit != self.commits[middle].commit:
                    raise
                self.skipped[error.commit] = error.message
                self.say(f"Going round {error.commit[:10]}, which cannot be measured")
                continue
            [second] = _row(result, subject).contrasts
            assert first
            halves = (first, Span(span.older, middle)), (second, Span(middle, span.newer))
            half, span = max(halves, key=lambda pair: sign * _effect(pair[0]))
            size = abs(half.relative or 0)
            trail.append(span)
        return trail

    def _middle(self, span: Span) -> int | None:
        """The commit nearest the middle that is not known to fail."""
        inner = range(span.older + 1, span.newer)
        usable = [at for at in inner if self.commits[at].commit not in self.skipped]
        return min(usable, key=lambda at: abs(2 * at - span.older - span.newer), default=None)

    def _confirm(self, subject: CaseMetric, span: Span, whole: Comparison) -> bool:
        self.say(f"Confirming {self._name(span)}")
        result = self.probes.confirm(self._at(*span), subject)
        row = _row(result, subject)
        versus = row.versus
        if (
            versus is None
            or versus.change != whole.change
            or differs(versus, self.threshold) is False
        ):
            return False
        candidates = [r.commit for r in self.commits[span.older + 1 : span.newer + 1]]
        is_single, is_narrowest = len(candidates) == 1, self._middle(span) is None
        self.steps.append(
            Culprit(
                commit=candidates[0] if is_single else None,
                candidates=candidates,
                reason=None if is_single else "unmeasurable" if is_narrowest else "spread",
                **row.model_dump(include={"benchmark", "case", "case_label", "metric"}),
                **versus.model_dump(include={"change", "relative", "relative_interval"}),
                run=result.id,
                caveats=[caveat for caveat in result.caveats if not caveat.values_only],
            )
        )
        if is_narrowest and span not in self._suspects:
            self._suspects.append(span)
        return True

    def _at(self, *positions: int) -> list[Revision]:
        return [self.commits[at] for at in positions]

    def _name(self, span: Span) -> str:
        if span.newer - span.older == 1:
            return str(self.commits[span.newer])
        return "..".join(revision.commit[:10] for revision in self._at(*span))


def _row(result: Result, subject: CaseMetric, arm: str = CHANGE) -> Row:
    for row in result.rows(arm=arm, metric=subject.metric):
        return row
    error = Unmeasurable(f"it gave no samples of {subject.metric}")
    error.commit = result.revisions[arm].commit
    raise error


def _effect(versus: Comparison) -> float:
    return (versus.difference if versus.relative is None else versus.relative) or 0.0
