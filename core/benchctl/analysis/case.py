"""A case's and a benchmark's measurements, as the analysis and plugins see them."""

from collections.abc import Iterable, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from benchctl.analysis import repeats, stats
from benchctl.analysis.comparisons import compare_values
from benchctl.analysis.rounds import Paired, pair_rounds
from benchctl.analysis.sequence import Inference
from benchctl.model import upgrades
from benchctl.model.metrics import Metric, Unit
from benchctl.model.plan import PlannedBenchmark, PlannedCase
from benchctl.model.record import Machines
from benchctl.model.results import (
    Basis,
    BudgetResult,
    Caveat,
    Comparison,
    Interval,
    Quantity,
    Row,
    Samples,
    Verdict,
)
from benchctl.model.trials import LoadedPackage, Series, Timing, TrialData

#: The statistics that averages of blocks have, whatever the metric.
CENTRAL = ("mean", "median", "p50")


@dataclass(frozen=True)
class Derived:
    """A declared metric of an arm that is computed, not measured: one value per repeat."""

    arm: str
    metric: str
    values: ArrayLike
    #: It may truly be negative, as a difference may. Otherwise its interval stops at zero.
    signed: bool = True


def whole_repeats(
    benchmark: PlannedBenchmark, case: PlannedCase, trials: Iterable[TrialData]
) -> dict[str, list[TrialData]]:
    """Each arm's trials in order. Where they are paired, only repeats that every arm finished."""
    by_arm: dict[str, dict[int, TrialData]] = {arm: {} for arm in case.params}
    for trial in trials:
        by_arm.get(trial.header.arm, {})[trial.header.repeat] = trial
    common = set.intersection(*map(set, by_arm.values()))
    return {
        arm: [found[number] for number in sorted(common if benchmark.paired else found)]
        for arm, found in by_arm.items()
    }


def _timings(trials: Iterable[TrialData], metric: str) -> list[Timing]:
    return [trial.header.timings[metric] for trial in trials if metric in trial.header.timings]


def _stopped_at_zero(interval: Interval | None, values: stats.Floats) -> Interval | None:
    """Clamps the lower end at zero, unless a value is negative."""
    if interval is None or interval[0] is None or (values < 0).any():
        return interval
    return max(0.0, interval[0]), interval[1]


class CaseView:
    """One case's whole repeats, with the rows and comparisons that follow from them."""

    def __init__(
        self,
        benchmark: PlannedBenchmark,
        case: PlannedCase,
        trials: Iterable[TrialData],
        machines: Machines | None = None,
        quick: bool = False,
    ) -> None:
        self.benchmark = benchmark
        self.values = deepcopy(case.values)
        self.label = case.label
        self.texts = dict(case.texts) or upgrades.case_texts(case.values, case.label)
        #: By arm, as JSON values in base units.
        self.params = deepcopy(case.params)
        self.arms = list(case.params)
        self.baseline = self.arms[0]
        self.metrics = {metric.name: metric for metric in benchmark.metrics}
        self.declared = {arm: [] if case.skipped else own for arm, own in case.metrics.items()}
        self.quick = quick
        self.environment = (machines or Machines()).facts
        self.links = (machines or Machines()).links
        #: By arm, one for each repeat.
        self.trials = whole_repeats(benchmark, case, trials)
        #: What each repeat took.
        self.seconds = [
            sum(trial.header.seconds for trial in repeat)
            for repeat in zip(*self.trials.values(), strict=False)
        ]
        self.count = len(self.seconds)
        self.inference = Inference(benchmark.confidence, benchmark.stopping.watches(self.seconds))
        #: All its trials are sustained stretches, with which the short turns disagreed.
        self.sustained = all(map(self._is_sustained, self.arms))
        #: What the sustained check found, if the case has one, and the stretches that it took.
        self.check_outcome: str | None = None
        self.stretches: dict[str, list[TrialData]] = {}
        #: The caveats that were known before its rows were made.
        self.raised: list[Caveat] = []
        #: The arm and metric of each `check`, so that one which is dropped can be noticed.
        self.checked: list[tuple[str, str]] = []
        self._derived: dict[tuple[str, str], stats.Floats] = {}
        self._signed: set[tuple[str, str]] = set()
        self._rows: dict[tuple[str, str, str], Row | None] = {}
        self._repeats: dict[tuple[str, str, str], stats.Floats] = {}
        self._samples: dict[tuple[str, str], Samples] = {}
        self._paired: dict[tuple[str, str, str, str], Paired] = {}

    def projected(self, count: int) -> "CaseView":
        """The case as the confidence sequence would see it after `count` repeats like its own."""
        later = copy(self)
        later.inference = Inference(sequential=True, growth=count / self.count)
        later._rows = {}
        return later

    def series(self, arm: str, metric: str) -> list[Series]:
        """The raw samples of each repeat that has some."""
        return [trial.series[metric] for trial in self.trials[arm] if metric in trial.series]

    def notes(self, arm: str) -> dict[str, Any]:
        """The last value that the arm's trials noted under each key."""
        return {key: value for t in self.trials[arm] for key, value in t.header.notes.items()}

    def loaded(self, arm: str) -> dict[str, LoadedPackage]:
        """The Python packages that the arm's processes loaded, by name."""
        return {name: at for t in self.trials[arm] for name, at in t.header.packages.items()}

    def timings(self, arm: str, metric: str) -> list[Timing]:
        return _timings(self.trials[arm], metric)

    def compared_with(self, arm: str) -> list[str]:
        """The arms that this one is set against."""
        others = dict.fromkeys([self.baseline, *self.benchmark.contrasted_with(arm)])
        return [other for other in others if other != arm]

    def doubt(self, arm: str, metric: str | None = None) -> str | None:
        """Why the arm's cost may be understated: in this metric, or else in any."""
        own = (c for c in self.raised if c.doubt and c.arm in (arm, None))
        return next((c.doubt for c in own if metric is None or c.metric in (metric, None)), None)

    def repeats(self, arm: str, metric: str, stat: str | None = None) -> stats.Floats:
        """One value per repeat, NaN where there is none. Positions match across paired arms."""
        key = (arm, metric, self._stat(arm, metric, stat))
        if key not in self._repeats:
            values = [repeats.summarise_repeat(s, key[2]) for s in self._aligned(arm, metric)]
            self._repeats[key] = np.array(values, np.float64)
        return self._repeats[key].copy()

    def row(self, arm: str, metric: str, stat: str | None = None) -> Row | None:
        """The arm's value, interval and comparisons; None if it has no such samples."""
        key = (arm, metric, self._stat(arm, metric, stat))
        if key not in self._rows:
            self._rows[key] = self._make_row(arm, self.metrics[metric], key[2])
        return self._rows[key]

    def rows(self) -> list[Row]:
        shown = [name for name, metric in self.metrics.items() if not metric.hidden]
        return [row for name in shown for arm in self.arms if (row := self.row(arm, name))]

    def compare(
        self, arm: str, baseline: str, metric: str, stat: str | None = None
    ) -> Comparison | None:
        stat = self._stat(arm, metric, stat)
        both = [self._measured(name, metric) for name in (baseline, arm)]
        if not all(both):
            return None
        exact = all(self._is_exact(name, metric, stat) for name in (baseline, arm))
        sustained = self._is_sustained(baseline) or self._is_sustained(arm)
        values = self._sustained_repeats if sustained else self.repeats
        key = baseline, arm, metric, stat
        if key not in self._paired:
            by_round = self._is_blockwise(metric, stat) and not (exact or sustained)
            pairs = zip(self._aligned(baseline, metric), self._aligned(arm, metric), strict=False)
            self._paired[key] = pair_rounds(pairs, stat) if by_round else Paired()
        return compare_values(
            baseline,
            values(baseline, metric, stat),
            values(arm, metric, stat),
            "lower" if stat in stats.SPREADS else self.metrics[metric].better,
            paired=self.benchmark.paired,
            inference=self.inference,
            exact=exact,
            log_ratios=self._paired[key].log_ratios,
            differences=self._paired[key].differences,
            doubts=(self.doubt(baseline, metric), self.doubt(arm, metric)),
        )

    def quantity(
        self, values: ArrayLike, unit: Unit, mark: str = "", *, signed: bool = False
    ) -> Quantity:
        """The mean of per-repeat values with its interval, which stops at zero unless `signed`."""
        known = stats.finite(values)
        value, interval = repeats.estimate(known, self.inference)
        interval = interval if signed else _stopped_at_zero(interval, known)
        return Quantity(value=value, unit=unit, interval=interval, mark=mark)

    def caveat(
        self,
        code: str,
        message: str,
        remedy: str,
        arm: str | None = None,
        *,
        doubt: str | None = None,
        metric: str | None = None,
        values_only: bool = False,
        size: float = 0.0,
    ) -> Caveat:
        return Caveat(
            code=code,
            message=message,
            remedy=remedy,
            arm=arm,
            doubt=doubt,
            metric=metric,
            values_only=values_only,
            size=size,
            **self._place(),
        )

    def check(
        self,
        arm: str,
        metric: str,
        verdict: Verdict,
        reason: str,
        *,
        min: float | None = None,
        max: float | None = None,
    ) -> BudgetResult:
        """A verdict of the scenario's own on a metric. It counts as a budget's does."""
        row = self.row(arm, metric)
        self.checked.append((arm, metric))
        return BudgetResult(
            arm=arm,
            metric=metric,
            stat=self._stat(arm, metric, None),
            limit={name: end for name, end in (("min", min), ("max", max)) if end is not None},
            unit=self.metrics[metric].unit,
            value=row.value if row else None,
            interval=row.interval if row else None,
            verdict=verdict,
            reason=reason,
            **self._place(),
        )

    def add(self, derived: Derived) -> None:
        values = np.array(derived.values, np.float64)
        self._check_names(derived.arm, derived.metric)
        if values.shape != (count := len(self.trials[derived.arm]),):
            raise ValueError(f"'{derived.metric}' needs one value for each of {count} repeats")
        self._derived[derived.arm, derived.metric] = values
        if derived.signed:
            self._signed.add((derived.arm, derived.metric))
        self._repeats = {k: v for k, v in self._repeats.items() if k[1] != derived.metric}
        self._samples.clear()
        self._paired.clear()

    def forget_rows(self) -> None:
        """Drops the cached rows, which are stale after `add` and which a plugin may alter."""
        self._rows.clear()

    def has_stat(self, metric: str, stat: str) -> bool:
        """Averages of blocks of calls have no tails."""
        if stat in (self.metrics[metric].summary, *CENTRAL):
            return True
        firsts = (trial.series.get(metric) for own in self.trials.values() for trial in own[:1])
        return not any(series and series.traits.batched for series in firsts)

    def _is_blockwise(self, metric: str, stat: str) -> bool:
        """A mean that was asked for compares totals: the typical block would hide rare costs."""
        chosen = self.benchmark.stats.get(metric)
        if not self.benchmark.paired or stat == chosen == "mean":
            return False
        return stat in (chosen, self.metrics[metric].summary)

    def _check_names(self, arm: str, metric: str) -> None:
        for kind, name, known in (("arm", arm, self.params), ("metric", metric, self.metrics)):
            if name not in known:
                raise LookupError(f"there is no {kind} {name!r}; choose from {', '.join(known)}")

    def _stat(self, arm: str, metric: str, stat: str | None) -> str:
        self._check_names(arm, metric)
        chosen = self.benchmark.stats.get(metric)
        if stat is None and chosen and self.has_stat(metric, chosen):
            return chosen
        if stat is None and self.sustained and self.timings(self.baseline, metric):
            return "mean"  # a program pays for its rare calls too
        return stat or self.metrics[metric].summary

    def _place(self) -> dict[str, Any]:
        return {"benchmark": self.benchmark.name, "case": self.values, "case_label": self.label}

    def _aligned(self, arm: str, metric: str) -> list[Series | None]:
        if (arm, metric) in self._derived:
            values = self._derived[arm, metric]
            return [Series(np.array([value])) if np.isfinite(value) else None for value in values]
        return [trial.series.get(metric) for trial in self.trials[arm]]

    def _measured(self, arm: str, metric: str) -> list[Series]:
        return [series for series in self._aligned(arm, metric) if series is not None]

    def _is_exact(self, arm: str, metric: str, stat: str) -> bool:
        """Declared exact, and borne out: repeats that differ are treated as noisy."""
        if not all(series.traits.exact for series in self._measured(arm, metric)):
            return False
        return len(set(stats.finite(self.repeats(arm, metric, stat)))) == 1

    def _is_sustained(self, arm: str) -> bool:
        return any(trial.header.sustained for trial in self.trials[arm])

    def _sustained_repeats(self, arm: str, metric: str, stat: str) -> stats.Floats:
        """A stretch is compared with a stretch, even of an arm whose turns stand."""
        if self._is_sustained(arm) or (arm, metric) in self._derived:
            return self.repeats(arm, metric, stat)
        found = (trial.series.get(metric) for trial in self.stretches[arm])
        return np.array([repeats.summarise_repeat(series, stat) for series in found])

    def _basis(self, arm: str, metric: str) -> Basis | None:
        timings = self.timings(arm, metric)
        if not timings:
            return None
        stretches = _timings(self.stretches.get(arm, []), metric)
        return Basis(
            calls=sum(timing.calls for timing in timings),
            seconds=sum(timing.seconds for timing in timings),
            retaken=sum(timing.retaken for timing in timings),
            stretch_calls=max((timing.calls for timing in stretches), default=0),
            stretch_seconds=max((timing.seconds for timing in stretches), default=0.0),
        )

    def _reference(self, arm: str) -> float | None:
        readings = (at for trial in self.trials[arm] for at in trial.header.activity.values())
        return stats.statistic([at["reference"] for at in readings if "reference" in at], "mean")

    def _make_row(self, arm: str, metric: Metric, stat: str) -> Row | None:
        measured = self._measured(arm, metric.name)
        if not measured:
            return None
        values, traits = self.repeats(arm, metric.name, stat), measured[0].traits
        spread = stat in stats.SPREADS
        derived = (arm, metric.name) in self._derived
        exact = self._is_exact(arm, metric.name, stat)
        counts = repeats.count(measured) if stat == "proportion" else None
        value, interval = repeats.estimate(values, self.inference, exact=exact, counts=counts)
        uncertainties = [s.traits.uncertainty for s in measured if s.traits.uncertainty is not None]
        uncertainty = float(np.mean(uncertainties)) if uncertainties and not spread else None
        interval = repeats.widen(interval, traits.bound, uncertainty)
        if (arm, metric.name) not in self._signed:
            interval = _stopped_at_zero(interval, values)
        if (arm, metric.name) not in self._samples:
            self._samples[arm, metric.name] = repeats.describe_samples(measured)
        samples = self._samples[arm, metric.name].model_copy()
        if counts:
            samples = Samples(n=counts.total, mean=counts.hits / counts.total)
        others = self.benchmark.contrasted_with(arm)
        contrasts = (self.compare(arm, other, metric.name, stat) for other in others)
        is_baseline = arm == self.baseline
        return Row(
            case_texts=self.texts,
            arm=arm,
            metric=metric.name,
            unit="ratio" if stat == "cov" else metric.unit,
            better="lower" if spread else metric.better,
            stat=stat,
            value=value,
            interval=interval,
            confidence=self.inference.confidence,
            sequential=self.inference.sequential,
            repeats=[float(number) if np.isfinite(number) else None for number in values],
            samples=samples,
            versus=None if is_baseline else self.compare(arm, self.baseline, metric.name, stat),
            contrasts=list(filter(None, contrasts)),
            counts=counts,
            batched=any(series.traits.batched for series in measured),
            exact=exact,
            bounded=traits.bound is not None,
            assumption=traits.assumption,
            uncertainty=uncertainty,
            derived=derived,
            secondary=metric.secondary,
            sustained=self._is_sustained(arm),
            basis=self._basis(arm, metric.name),
            doubt=self.doubt(arm, metric.name),
            reference=self._reference(arm),
            **self._place(),
        )


@dataclass(frozen=True)
class BenchmarkView:
    """A benchmark's plan and measured cases, as a scenario's `review` gets them."""

    plan: PlannedBenchmark
    #: The cases that have at least one whole repeat.
    cases: Sequence[CaseView]
