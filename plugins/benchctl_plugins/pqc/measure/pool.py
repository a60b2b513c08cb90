"""A burst of handshakes, queued on a pool of threads or of processes."""

from __future__ import annotations

import gc
import multiprocessing
import os
import pickle
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from benchctl_plugins.shared.pqc.measure.schemes import Kem, handshake
from benchctl_worker import child_source

WARMUP, WARMUP_SECONDS = 30, 0.2
START_TIMEOUT = 120

_own = threading.local()


@dataclass
class BurstTimes:
    """What one burst of handshakes took."""

    wall: float
    #: CPU time of the pool and of the process that feeds it.
    cpu: float
    #: From the start of the burst until each result was back, so with the wait in the queue.
    latencies: list[float]
    #: The handshakes alone.
    service_times: list[float]
    agreed: int


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def serial(kem: Kem, count: int, seconds: float) -> float:
    """The time of one handshake in a plain loop, which ends after so many, or after so long."""
    start, done, elapsed = time.perf_counter(), 0, 0.0
    while done < count and elapsed < seconds:
        handshake(kem)
        done, elapsed = done + 1, time.perf_counter() - start
    return elapsed / done


def warm_up(kem: Kem) -> None:
    serial(kem, WARMUP, WARMUP_SECONDS)


def _start(pickled_maker: bytes, barrier: Any) -> None:
    _own.kem, _own.barrier = pickle.loads(pickled_maker)(), barrier
    warm_up(_own.kem)


def _cpu_time() -> tuple[int, float]:
    _own.barrier.wait(START_TIMEOUT)  # so that each member of the pool answers once
    return os.getpid(), time.process_time()


def _task() -> tuple[bool, float]:
    start = time.perf_counter()
    return handshake(_own.kem), time.perf_counter() - start


class Pool:
    """Threads or processes that serve handshakes, started and warmed up before any burst."""

    def __init__(self, kind: str, size: int, make_kem: Callable[[], Kem]) -> None:
        self._size, maker = size, pickle.dumps(make_kem)
        self._executor: Executor
        if kind == "threads":
            arguments = maker, threading.Barrier(size)
            self._executor = ThreadPoolExecutor(size, initializer=_start, initargs=arguments)
        else:
            context = multiprocessing.get_context("spawn")  # the one method that all systems have
            # A spawned child can import nothing of ours until it has found it as the worker did.
            start = f"{child_source()}from {__name__} import _start; _start(*arguments)"
            names = {"arguments": (maker, context.Barrier(size))}
            self._executor = ProcessPoolExecutor(size, context, exec, (start, names))

    def __enter__(self) -> Pool:
        self._cpu_of_others()
        return self

    def __exit__(self, *error: object) -> None:
        self._executor.shutdown(cancel_futures=True)
        # A worker ends without running exit handlers, which would leave named semaphores behind.
        del self._executor
        gc.collect()

    def _cpu_of_others(self) -> float:
        answers = [self._executor.submit(_cpu_time) for _ in range(self._size)]
        times = dict(answer.result() for answer in answers)
        return sum(used for pid, used in times.items() if pid != os.getpid())

    def burst(self, users: int) -> BurstTimes:
        finished: list[float] = []
        all_done = threading.Event()

        def done(future: Future[Any]) -> None:
            finished.append(time.perf_counter())
            if len(finished) == users:
                all_done.set()

        futures = []
        others = self._cpu_of_others()
        own, start = time.process_time(), time.perf_counter()
        for _ in range(users):
            futures.append(self._executor.submit(_task))
            futures[-1].add_done_callback(done)
        all_done.wait()
        own = time.process_time() - own
        others = self._cpu_of_others() - others
        results = [future.result() for future in futures]
        return BurstTimes(
            wall=max(finished) - start,
            cpu=own + others,
            latencies=[moment - start for moment in finished],
            service_times=[seconds for _, seconds in results],
            agreed=sum(agreed for agreed, _ in results),
        )
