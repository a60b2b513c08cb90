"""Times the pieces of a transfer as they arrive."""

from __future__ import annotations

from collections.abc import Iterable
from time import perf_counter, process_time

from benchctl_worker import Trial
from benchctl_worker.usage import cpu_uncertainty

from .wire import PIECE_BYTES

WINDOW_SECONDS = 0.02


def time_pieces(trial: Trial, checked: Iterable[int], total: int = 0) -> int:
    """`checked` yields their sizes. Returns the sum, short of `total` if the time ran out."""
    arrivals, sizes = [], []
    cpu_started, started = process_time(), perf_counter()
    for size in checked:
        arrivals.append(perf_counter())
        sizes.append(size)
        total -= size
        if total > 0 and trial.is_overdue():
            break
    record_cpu(trial, sum(sizes), process_time() - cpu_started)
    rates, spans = windows(started, arrivals, sizes)
    trial.record("throughput", rates, weights=spans, span=sum(spans))
    return sum(sizes)


def windows(
    start: float, arrivals: list[float], sizes: list[int] | None = None
) -> tuple[list[float], list[float]]:
    """The rate and length of each window. Pieces come in bursts, so none is timed alone."""
    rates, spans, held = [], [], 0
    for count, arrival in enumerate(arrivals, 1):
        held += sizes[count - 1] if sizes else PIECE_BYTES
        full = min(arrival - start, arrivals[-1] - arrival) >= WINDOW_SECONDS
        if full or count == len(arrivals):
            spans.append(arrival - start)
            rates.append(held / spans[-1])
            start, held = arrival, 0
    return rates, spans


def record_cpu(trial: Trial, size: int, seconds: float) -> None:
    doubt = cpu_uncertainty(trial, seconds, per=size)
    trial.record(f"{trial.role}_cpu_per_byte", seconds / size, weights=size, uncertainty=doubt)
