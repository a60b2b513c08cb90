"""Caveats about how a metric's numbers are distributed.

Each needs both statistical evidence and a size that matters, so that clean data rarely raise one.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from benchctl import CaseView, Caveat, Row, format_quantity, one_sample_t, trend, welch_t
from benchctl_plugins.caveats.pairing import cancels_between_blocks, cancels_between_repeats

RARE = 0.01


def drift(case: CaseView, rows: list[Row]) -> Iterator[Caveat]:
    """A trend across repeats, which breaks the independence that intervals assume."""
    by_arm = [case.repeats(row.arm, row.metric) for row in rows]
    if case.benchmark.paired:  # what drifts moves every arm, so they make one test
        by_arm = [np.mean([values / (np.nanmean(values) or 1) for values in by_arm], axis=0)]
    for row, every in zip(rows, by_arm, strict=False):
        values = every[np.isfinite(every)]
        slope = trend(values)
        if len(values) < 5 or slope.estimate is None or values.min() <= 0:
            continue
        change = slope.estimate * (len(values) - 1) / values.mean()
        if abs(change) > 0.05 and (slope.p is None or slope.p < RARE / len(by_arm)):
            yield case.caveat(
                "drift",
                f"{row.metric} {'rose' if change > 0 else 'fell'} by {abs(change):.0%} of its "
                "mean over the repeats, so its value is less certain than its interval says.",
                "Look for heat, other load, a filling cache or a drifting clock; measure again.",
                None if case.benchmark.paired else row.arm,
                size=abs(change),
                values_only=cancels_between_repeats(case, row.metric),
            )


def noisy(case: CaseView, row: Row) -> Iterator[Caveat]:
    values = case.repeats(row.arm, row.metric)
    interval = one_sample_t(values).interval
    if interval and row.value and len(values) >= 5 and not (values <= 0).any():
        half = (interval[1] - interval[0]) / 2 / row.value
        if half > 0.15:
            if row.sequential:  # quote the interval that is shown
                low, high = case.quantity(values, row.unit, signed=True).interval or interval
                half = half if low is None or high is None else (high - low) / 2 / row.value
            yield case.caveat(
                "noisy",
                f"{row.metric} varies widely between repeats, and is known only to ±{half:.0%}.",
                "Take more repeats, or quieten the machine; `benchctl calibrate` shows its noise.",
                row.arm,
                size=half,
                values_only=cancels_between_repeats(case, row.metric),
            )


def timer_floor(case: CaseView, row: Row) -> Iterator[Caveat]:
    floors = [s.traits.floor for s in case.series(row.arm, row.metric) if s.traits.floor]
    if floors and row.value is not None and row.value < 5 * (floor := float(np.median(floors))):
        singly = case.params[row.arm].get("iterations")
        yield case.caveat(
            "timer-floor",
            f"Timing no work at all reads {format_quantity(floor, 's', 2)}, which is a large "
            f"part of this {format_quantity(row.value, 's', 2)}.",
            "Leave `iterations` out, so that calls are timed in blocks."
            if singly
            else "Do more work in each call, or read differences instead of ratios.",
            row.arm,
            size=floor / max(row.value, 1e-12),
        )


def bimodal(case: CaseView, row: Row) -> Iterator[Caveat]:
    """Two well-filled clusters with a valley between them."""
    series = case.series(row.arm, row.metric)
    values = np.concatenate([s.values[:: 1 + len(s.values) // 2000] for s in series])
    if len(values) < 40 or values.min() <= 0:
        return
    tail = len(values) // 50
    logs = np.log(np.sort(values)[tail : len(values) - tail])
    # Otsu's threshold: the split that leaves the most variance between the two sides.
    sizes = np.arange(1, len(logs))
    sums = np.cumsum(logs - logs.mean())[:-1]
    split = int(np.argmax(sums**2 / (sizes * (len(logs) - sizes)))) + 1
    low, high = np.median(logs[:split]), np.median(logs[split:])
    share = 1 - split / len(logs)
    if not 0.15 < share < 0.85 or high - low < np.log(1.3):
        return
    near = [(abs(logs - at) < (high - low) / 6).sum() for at in (low, (low + high) / 2, high)]
    floor = max(s.traits.floor or 0 for s in series)
    if near[1] < 0.15 * min(near[0], near[2]) and np.exp(high) - np.exp(low) > floor:
        ends = [format_quantity(float(np.exp(at)), row.unit, 2) for at in (low, high)]
        yield case.caveat(
            "bimodal",
            f"{row.metric} has two modes, near {ends[0]} and {ends[1]} ({share:.0%} of samples), "
            "and no one number describes both.",
            "Find what switches between them (caches, cores, clock speed)"
            + ("; `pin` may help." if "pin" in case.params[row.arm] else "."),
            row.arm,
            size=float(high - low),
            values_only=cancels_between_blocks(case, row.metric, high - low),
        )


def mean_differs(case: CaseView, row: Row) -> Iterator[Caveat]:
    """Rare costly calls, which a median hides. Noise would not strike one arm in every repeat."""
    if row.stat == "mean":
        yield from _totals_differ(case, row)
    if row.stat != "median" or row.better != "lower" or len(row.repeats) < 3:
        return
    skew = _skew(case, row.arm, row.metric)
    if skew is None:
        return
    message = None
    if row.versus and (base := _skew(case, case.baseline, row.metric)) is not None:
        test = one_sample_t(skew - base) if case.benchmark.paired else welch_t(base, skew)
        relative = row.versus.relative
        if relative is not None and test.estimate and abs(test.estimate) > 0.1:
            by_mean = (1 + relative) * np.exp(test.estimate) - 1
            if test.p is not None and test.p < RARE:
                message = (
                    f"By its median, {row.metric} is {relative:+.0%} against {case.baseline}, but "
                    f"by its mean {by_mean:+.0%}: one of them has rare, costly samples."
                )
    if message is None and np.percentile(skew, 25) > np.log(1.5):
        times = np.exp(np.median(skew))
        message = (
            f"The mean of {row.metric} is {times:.1f} times its median: rare samples cost much."
        )
    if message:
        remedy = f"If the total matters, set `stats: {{{row.metric}: mean}}`; for the tail, `p99`."
        yield case.caveat("mean-differs", message, remedy, row.arm, size=float(np.median(skew)))


def _totals_differ(case: CaseView, row: Row) -> Iterator[Caveat]:
    """Interleaved arms are compared by their typical block, which a rare burst does not touch."""
    if row.versus is None or row.versus.relative is None or not row.versus.paired:
        return
    own, base = (case.repeats(arm, row.metric) for arm in (row.arm, case.baseline))
    if not ((own > 0).all() and (base > 0).all()):
        return
    gap = one_sample_t(np.log(own / base / (1 + row.versus.relative)))
    if gap.estimate and abs(gap.estimate) > 0.1 and gap.p is not None and gap.p < 0.05:
        in_total = (1 + row.versus.relative) * np.exp(gap.estimate) - 1
        yield case.caveat(
            "mean-differs",
            f"In a typical block, {row.metric} is {row.versus.relative:+.0%} against "
            f"{case.baseline}, but in total {in_total:+.0%}: one of them has rare, costly blocks.",
            f"If the total matters, set `stats: {{{row.metric}: mean}}`.",
            row.arm,
            size=abs(gap.estimate),
        )


def _skew(case: CaseView, arm: str, metric: str) -> NDArray[np.float64] | None:
    """The log of mean over median, per repeat."""
    means, medians = case.repeats(arm, metric, "mean"), case.repeats(arm, metric, "median")
    return np.log(means / medians) if (means > 0).all() and (medians > 0).all() else None
