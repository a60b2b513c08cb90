"""Sets two arms side by side round by round, where they took turns or blocks."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from benchctl.analysis import stats
from benchctl.analysis.repeats import summarise_repeat
from benchctl.model.trials import Series


class Paired(NamedTuple):
    """For each repeat, how the other arm differs from the baseline in the typical round."""

    log_ratios: stats.Floats | None = None
    differences: stats.Floats | None = None


def pair_rounds(repeats: Iterable[tuple[Series | None, Series | None]], stat: str) -> Paired:
    """`repeats` are the baseline's and the other's samples. Only turns pair differences too."""
    rounds, in_turns = [], False
    for first, second in repeats:
        if first is None or second is None or stat not in ("median", "mean"):
            return Paired()
        in_turns = bool(first.traits.turns and second.traits.turns)
        both = _shared_turns(first, second, stat) if in_turns else _blocks(first, second, stat)
        if both is None:
            return Paired()
        rounds.append(both)
    log_ratios = None
    if all(both.min() > 0 for both in rounds):
        log_ratios = np.array([np.median(np.log(both[1] / both[0])) for both in rounds])
    differences = np.array([np.median(both[1] - both[0]) for both in rounds])
    return Paired(log_ratios, differences if in_turns else None)


def _blocks(first: Series, second: Series, stat: str) -> stats.Floats | None:
    values = []
    for series in (first, second):
        count, blocks = len(series.values), series.traits.blocks
        if blocks is None:
            return None
        parts = np.array_split(np.arange(count), blocks) if count > blocks else None
        values.append(series.values if parts is None else _summarise(series, parts, stat))
    return np.array(values) if len(values[0]) == len(values[1]) else None


def _shared_turns(first: Series, second: Series, stat: str) -> stats.Floats | None:
    """Both arms' values, in the rounds in which both have samples."""
    values = []
    for series in (first, second):
        ends = np.cumsum(series.traits.turns or [])[:-1]
        values.append(_summarise(series, np.split(np.arange(len(series.values)), ends), stat))
    both = np.array([own[: min(map(len, values))] for own in values])
    both = both[:, np.isfinite(both).all(axis=0)]
    return both if both.size else None


def _summarise(series: Series, parts: Sequence[Any], stat: str) -> stats.Floats:
    weights = series.weights
    pieces = (Series(series.values[p], None if weights is None else weights[p]) for p in parts)
    return np.array([summarise_repeat(piece, stat) for piece in pieces])
