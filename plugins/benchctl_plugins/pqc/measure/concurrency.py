"""Measures `pqc.concurrency`."""

from __future__ import annotations

from concurrent.futures import BrokenExecutor

from benchctl_plugins.shared.pqc.measure.backends import Backend
from benchctl_plugins.shared.pqc.measure.selfcheck import checked_kem, require
from benchctl_worker import Failure, Trial

from .pool import WARMUP, Pool, serial, usable_cores

#: Handshakes in the plain loop, once before the burst and once after it.
REFERENCE = 100


def main(trial: Trial) -> None:
    params, backend = trial.params, Backend.of(trial.params)
    algorithm, users, size = params["algorithm"], params["users"], params["pool_size"]
    kem = checked_kem(backend, algorithm)[0]
    backend.describe(trial)
    try:
        with Pool(params) as pool:
            serial(kem, WARMUP)
            alone = serial(kem, REFERENCE)
            burst = pool.burst(users)
            alone += serial(kem, REFERENCE)
    except (BrokenExecutor, OSError) as error:
        message = f"a pool of {size} {params['pool']} failed: {error}"
        raise Failure(message, "Try a smaller pool_size.") from error
    require(burst.agreed == users, algorithm, "handshakes in the pool")
    throughput = users / burst.wall
    speedup = throughput * alone / (2 * REFERENCE)
    trial.record("throughput", throughput, weights=burst.wall)
    trial.record("latency", burst.latencies)
    trial.record("service_time", burst.service_times)
    trial.record("wall_time", burst.wall)
    trial.record("efficiency", speedup / size)
    trial.record("cpu_per_wall", burst.cpu / burst.wall, weights=burst.wall)
    if size > usable_cores():
        trial.caveat(
            "pool-exceeds-cores",
            f"A pool of {size} on {usable_cores()} cores cannot reach an efficiency of 100%.",
            f"Use --set pool_size={usable_cores()} to judge scaling.",
        )
