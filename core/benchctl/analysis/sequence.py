"""Confidence sequences: intervals and p-values that hold whenever, and why ever, one stops.

For a mean it is the Gaussian-mixture t sequence of Wang and Ramdas (arXiv 2310.03722) with c = 1.
For a proportion it is Robbins's, which mixes the binomial likelihood over a uniform prior.
"""

import math
from dataclasses import dataclass, replace

from benchctl.analysis import stats
from benchctl.model.stopping import CONFIDENCE


@dataclass(frozen=True)
class Inference:
    """How a case's intervals and p-values are made."""

    confidence: float = CONFIDENCE
    #: By the confidence sequence, and not for a count that was fixed.
    sequential: bool = False
    #: For a forecast by the sequence: as if there were this many times the repeats, all alike.
    growth: float = 1.0

    def test(self, fixed: stats.TTest) -> stats.TTest:
        """A t-test at this confidence, made valid for the way in which its count came about."""
        if not self.sequential or fixed.estimate is None or fixed.df is None:
            return fixed
        count = (fixed.df + 1) * self.growth
        if math.isinf(k := critical_k(self.confidence, count)):
            return replace(fixed, interval=None, p=None)
        half = k * fixed.error / math.sqrt(self.growth)
        p = None if fixed.t is None else anytime_p(fixed.t * math.sqrt(self.growth), count)
        return replace(fixed, interval=(fixed.estimate - half, fixed.estimate + half), p=p)

    def proportion(self, hits: int, total: int) -> stats.Interval | None:
        if not self.sequential or total <= 0:
            return stats.proportion_interval(hits, total, self.confidence)
        hit, missed = hits * self.growth, (total - hits) * self.growth
        low, least_missed = (
            _least_share(*n, self.confidence) for n in ((hit, missed), (missed, hit))
        )
        return low, 1 - least_missed


def critical_k(confidence: float, count: float) -> float:
    """How many standard errors the sequence reaches out. Infinite for too few repeats."""
    log_q = (2 * math.log1p(-confidence) - math.log1p(count)) / count
    room = math.exp(log_q) * (count + 1) - 1
    if room <= 0:
        return math.inf
    return math.sqrt((count - 1) * (count + 1) * -math.expm1(log_q) / room)


def anytime_p(t: float, count: float) -> float:
    """The error rate at which the sequence would just leave zero out."""
    explained = 1 - (count - 1) / (count - 1 + t * t)
    log_p = math.log1p(count) + count * math.log1p(-explained * count / (count + 1))
    return math.exp(min(0.0, log_p / 2))


def _least_share(hits: float, misses: float, confidence: float) -> float:
    """The lowest share whose likelihood is at least the error rate times the mixture's."""
    if not hits:
        return 0.0
    mixture = math.lgamma(hits + 1) + math.lgamma(misses + 1) - math.lgamma(hits + misses + 2)
    least = mixture + math.log1p(-confidence)
    low, high = 0.0, hits / (hits + misses)
    for _ in range(50):
        middle = (low + high) / 2
        if hits * math.log(middle) + misses * math.log1p(-middle) < least:
            low = middle
        else:
            high = middle
    return low
