from itertools import combinations

import numpy as np
import pytest

from benchctl.history.partition import best_cuts


@pytest.mark.parametrize("shortest", [1, 2, 3])
@pytest.mark.parametrize("seed", range(5))
def test_no_other_cuts_cost_less(seed, shortest):
    random = np.random.default_rng(seed)
    signal = random.normal(size=10) + 4 * np.cumsum(random.random(10) < 0.3)
    costs = {}
    for cuts in (cuts for count in range(10) for cuts in combinations(range(1, 10), count)):
        parts = np.split(signal, cuts)
        if min(map(len, parts)) >= shortest:
            costs[cuts] = sum(part.var() * len(part) + 2.5 for part in parts)
    assert tuple(best_cuts(signal, 2.5, shortest)) == min(costs, key=costs.get)
