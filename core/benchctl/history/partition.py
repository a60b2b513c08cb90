"""The best way to cut a sequence into flat parts: optimal partitioning (Jackson et al., 2005)."""

import numpy as np
from numpy.typing import NDArray


def best_cuts(signal: NDArray[np.float64], penalty: float, shortest: int) -> list[int]:
    """The cuts that give the least squared error about the parts' means, plus `penalty` each.

    A cut is the position at which a part begins. No part is shorter than `shortest`.
    """
    size = len(signal)
    sums = np.concatenate([[0.0], np.cumsum(signal - signal.mean())])
    lengths = np.arange(size, 0, -1.0)
    # For each beginning of the signal: its least cost, and where its last part then starts.
    # Costs leave out the sum of the squared values, which no cut changes.
    costs, starts = np.full(size + 1, np.inf), [0] * (size + 1)
    costs[0] = 0.0
    for end in range(shortest, size + 1):
        choices = end - shortest + 1
        explained = (sums[end] - sums[:choices]) ** 2 / lengths[-end:][:choices]
        totals = costs[:choices] - explained
        starts[end] = int(totals.argmin())
        costs[end] = totals[starts[end]] + penalty
    cuts = [size]
    while start := starts[cuts[-1]]:
        cuts.append(start)
    return cuts[:0:-1]
