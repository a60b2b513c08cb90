"""A series as one line of text."""

import math
import statistics
from collections.abc import Sequence

BARS = "▁▂▃▄▅▆▇█"


def sparkline(values: Sequence[float], width: int = 25) -> str:
    """At most `width` bars. The scale spans at least 10% of the level, so small noise looks it."""
    if not values:
        return ""
    size = math.ceil(len(values) / width)
    ends = reversed(range(len(values), 0, -size))
    means = [statistics.fmean(values[max(0, end - size) : end]) for end in ends]
    low, high = min(means), max(means)
    span = max(high - low, 0.1 * max(abs(low), abs(high))) or 1.0
    bottom = (low + high - span) / 2
    return "".join(BARS[max(0, min(7, int((mean - bottom) / span * 8 + 1e-6)))] for mean in means)
