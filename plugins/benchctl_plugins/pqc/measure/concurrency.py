"""Measures `pqc.concurrency`."""

from __future__ import annotations

from concurrent.futures import BrokenExecutor
from functools import partial

from benchctl_worker import Failure, Trial
from benchctl_worker.usage import cpu_uncertainty

from .chosen import another_kem, choose
from .pool import Pool, serial, usable_cores, warm_up

#: Handshakes in the plain loop, and its most seconds: once before the burst, and once after it.
REFERENCE, REFERENCE_SECONDS = 100, 0.5


def main(trial: Trial) -> None:
    params = trial.params
    users, size = params["users"], params["pool_size"]
    kem = choose(trial, "kem").scheme
    try:
        with Pool(params["pool"], size, partial(another_kem, trial)) as pool:
            warm_up(kem)
            alone = serial(kem, REFERENCE, REFERENCE_SECONDS)
            burst = pool.burst(users)
            alone += serial(kem, REFERENCE, REFERENCE_SECONDS)
    except (BrokenExecutor, OSError) as error:
        message = f"a pool of {size} {params['pool']} failed: {error}"
        raise Failure(message, "Try a smaller pool_size.") from error
    if burst.agreed < users:
        raise Failure(
            f"{params.get('implementation') or params['algorithm']} failed the check 'handshakes "
            f"in the pool', so it gets no time: {users - burst.agreed} of {users} did not agree",
            "Look for state that threads share. Of a class, each thread makes one of its own.",
        )
    throughput = users / burst.wall
    speedup = throughput * alone / 2
    trial.record("throughput", throughput, weights=burst.wall)
    trial.record("latency", burst.latencies)
    trial.record("service_time", burst.service_times)
    trial.record("wall_time", burst.wall)
    trial.record("efficiency", speedup / size)
    doubt = cpu_uncertainty(trial, burst.cpu, per=burst.wall, clocks_read=size)
    trial.record("cpu_per_wall", burst.cpu / burst.wall, weights=burst.wall, uncertainty=doubt)
    if size > usable_cores():
        trial.caveat(
            "pool-exceeds-cores",
            f"A pool of {size} on {usable_cores()} cores cannot reach an efficiency of 100%.",
            f"Use --set pool_size={usable_cores()} to judge scaling.",
        )
