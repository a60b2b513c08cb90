"""Runs a kernel of the firmware, in batches that the device times itself."""

from __future__ import annotations

from collections.abc import Mapping

from benchctl_worker import Failure

from .client import Batch, FirmwareClient
from .costs import Costs

BATCHES = 16
#: Short enough for any watchdog, and far from the wrap of a 32-bit cycle counter.
BATCH_SECONDS = 0.005
MOST_CALLS = 65536


def run_batches(
    client: FirmwareClient,
    costs: Costs,
    kernel: str,
    arguments: Mapping[str, object],
    cycle: int = 1,
) -> list[Batch]:
    """Each batch is a multiple of `cycle` calls, for work whose cost comes in bursts."""
    trial_run = client.run(kernel, cycle, arguments)
    if not client.emulated and trial_run.seconds * costs.clock >= 2**32:
        raise Failure(
            f"One call of {kernel} took {trial_run.seconds:.1f} s, so the cycle counter wrapped.",
            "Give it less work for each call.",
        )
    cycles = int(BATCH_SECONDS * costs.clock / max(trial_run.cost, 1))
    calls = cycle * max(1, min(cycles, MOST_CALLS // cycle))
    batches = [
        client.run(kernel, calls, arguments) for _ in range(1 if costs.emulated else BATCHES)
    ]
    if min(batch.cost for batch in batches) <= (0 if calls == 1 else calls / 16):
        raise Failure(
            f"{calls} calls of {kernel} cost next to nothing, so its work was optimised away.",
            "Its `run` must loop `count` times, and return a value that depends on every pass.",
        )
    return batches


def per_call(batches: list[Batch]) -> list[float]:
    return [batch.cost / batch.calls for batch in batches]
