"""The stand-in for pytest-benchmark's and pytest-codspeed's `benchmark` fixture."""

from __future__ import annotations

import gc
import statistics
from collections.abc import Callable
from time import perf_counter
from typing import Any

from benchctl_worker import Operation, SuiteBenchmark


class FixtureStats(dict[str, Any]):
    """What a test may read of its own timings, by attribute or by key."""

    def __init__(self, times: list[float]) -> None:
        mean = statistics.fmean(times)
        super().__init__(data=times, rounds=len(times), total=sum(times), iterations=1, mean=mean)
        self.update(min=min(times), max=max(times), median=statistics.median(times))
        self.update(stddev=statistics.pstdev(times), ops=1 / mean if mean else 0, stats=self)

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"under benchctl, a benchmark's stats have no {name}")
        return self[name]


class BenchmarkFixture:
    """Hands what a test benchmarks to the timing engine. Counts of rounds are the engine's."""

    enabled, disabled, skipped, has_error = True, False, False, False

    def __init__(self, node: Any, benchmark: SuiteBenchmark) -> None:
        self._benchmark = benchmark
        marker, callspec = node.get_closest_marker("benchmark"), getattr(node, "callspec", None)
        self._options = marker.kwargs if marker else {}
        self.name, self.fullname = node.name, node.nodeid
        self.param = getattr(callspec, "id", None)
        self.params = getattr(callspec, "params", None)
        self.group = self._options.get("group")
        self.extra_info: dict[str, Any] = {}
        self.stats: FixtureStats | None = None
        self.rollbacks: list[Callable[[], None]] = []

    def __call__(self, target: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        results: list[Any] = []
        self._measure(Operation(target, args=args, kwargs=kwargs, on_result=results.append))
        return results[0]

    def pedantic(
        self,
        target: Callable[..., Any],
        args: Any = (),
        kwargs: Any = None,
        setup: Callable[[], Any] | None = None,
        teardown: Callable[..., Any] | None = None,
        rounds: int = 1,
        warmup_rounds: int = 0,
        iterations: int = 1,
    ) -> Any:
        given = tuple(args), kwargs or {}
        latest, results, times = [given], list[Any](), list[float]()

        def prepare() -> Any:
            latest[0] = (setup and setup()) or given
            return latest[0]

        def tear_down() -> None:
            if teardown:
                teardown(*latest[0][0], **latest[0][1])

        def call_once() -> dict[str, float]:
            if times:
                return {}
            started = perf_counter()
            results.append(target(*given[0], **given[1]))
            times.append(perf_counter() - started)
            tear_down()
            return {"time": times[0]}

        if setup or (teardown and rounds > 1):
            hooks: Any = {"prepare": prepare, "teardown": tear_down, "on_result": results.append}
            self._measure(Operation(lambda made: target(*made[0], **made[1]), **hooks))
        elif rounds == iterations == 1 and not warmup_rounds:
            # Its author asks for one call, as a second would find other state.
            self._measure(Operation(sample=call_once))
            self.stats = FixtureStats(times)
        else:
            results.append(self(target, *given[0], **given[1]))
            tear_down()
        return results[0]

    def weave(self, target: Any, **options: Any) -> None:
        import aspectlib

        def aspect(function: Callable[..., Any]) -> Callable[..., Any]:
            return lambda *args, **kwargs: self(function, *args, **kwargs)

        self.rollbacks.append(aspectlib.weave(target, aspect, **options).rollback)

    patch = weave

    def _measure(self, operation: Operation) -> None:
        def keep(times: list[float], blocks: int) -> None:
            self.stats = FixtureStats(times) if times else None

        operation.finish = keep
        was_collecting = gc.isenabled()
        if self._options.get("disable_gc"):
            gc.disable()
        try:
            self._benchmark.measure(operation)
        finally:
            if was_collecting:
                gc.enable()
