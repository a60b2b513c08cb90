"""Student's t distribution.

scipy has it too, and the tests hold this to scipy's values; but importing `scipy.special` takes
longer than ten repeats of a short benchmark.
"""

import math
from functools import lru_cache


def two_sided_p(t: float, df: float) -> float:
    """The chance of a t at least this far from zero: the incomplete beta function at df/(df+t²)."""
    square = t * t
    if square == 0 or math.isinf(square):
        return float(square == 0)
    a, b = df / 2, 0.5
    x, y = df / (df + square), square / (df + square)
    if not (x and y):
        return x
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    front = math.exp(a * math.log(x) + b * math.log(y) - log_beta)
    # The fraction converges quickly on one side of the mean, and symmetry gives the other.
    if x < (a + 1) / (a + b + 2):
        return front / (a * _continued_fraction(a, b, x))
    return 1 - front / (b * _continued_fraction(b, a, y))


@lru_cache(maxsize=1024)
def critical_t(confidence: float, df: float) -> float:
    """The t that a two-sided interval reaches out to."""
    wanted, t = 1 - confidence, 0.0
    peak = math.exp(math.lgamma((df + 1) / 2) - math.lgamma(df / 2)) / math.sqrt(df * math.pi)
    for _ in range(200):  # Newton's steps, which cannot overshoot since p is convex in t
        step = (two_sided_p(t, df) - wanted) / (2 * peak * (1 + t * t / df) ** (-(df + 1) / 2))
        t += step
        if step <= 1e-14 * t:
            break
    return t


def _continued_fraction(a: float, b: float, x: float) -> float:
    """1 + d1/(1 + d2/(1 + ...)) of DLMF 8.17.22, by Lentz's method."""
    value, upper, lower = 1.0, 1.0, 0.0
    for index in range(1, 100_000):
        m, is_odd = divmod(index, 2)
        factor = -(a + m) * (a + b + m) if is_odd else m * (b - m)
        term = factor * x / ((a + index - 1) * (a + index))
        upper = 1 + term / upper or 1e-300
        lower = 1 / (1 + term * lower or 1e-300)
        value *= upper * lower
        if abs(upper * lower - 1) < 1e-15 and not is_odd:
            break
    return value
