"""One sampler per operation: it warms up, runs a block when asked, and records at the end."""

from __future__ import annotations

from functools import cache, partial
from itertools import repeat
from time import perf_counter, process_time

from benchctl_worker.timing import checks, outcomes
from benchctl_worker.timing.clocks import switches
from benchctl_worker.timing.loops import (
    BLOCK,
    SINGLY,
    compile_loop,
    empty_block,
    event_loop,
    run_awaitable,
)
from benchctl_worker.timing.operation import UNWATCHED, Operation
from benchctl_worker.trial import Failure, Trial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping
    from typing import Any

WARM_UP_SECONDS = 0.001
#: Calls shorter than this feel the caches that the previous arm left cold.
SHORT_CALL = 0.001
#: Calls longer than this are too dear to make for calibration alone.
SLOW_CALL = 0.5
#: Longer blocks are preempted more often; shorter ones feel the clock's own cost.
BLOCK_SECONDS = 0.00025
MOST_CALLS_PER_BLOCK = 1_000_000
RETAKES = 3
#: A block that worked for longer than this many ordinary ones did work of its own.
ORDINARY = 2.0
#: With what is done untimed between its calls, a block may last so many times as long.
MOST_UNTIMED = 8
#: The shares of a trial's allowance that warming up, and each of its 16 blocks, may take.
WARM_UP_SHARE, BLOCK_SHARE = 0.2, 0.05


def calls_per_block(cost: float, seconds: float = BLOCK_SECONDS) -> int:
    return max(1, round(seconds / max(cost, BLOCK_SECONDS / MOST_CALLS_PER_BLOCK)))


class Sampler:
    """Takes the samples of one operation, a block at a time."""

    def __init__(self, trial: Trial, operation: Operation) -> None:
        self.trial = trial
        self.operation = operation
        self.blocks = self.calls = self.samples = 0
        #: How long its blocks are to be. It is known after the warm-up.
        self.block_seconds = BLOCK_SECONDS
        #: The seconds of one call, as far as they are known.
        self._cost = 0.0

    def _affordable(self, calls: int, share: float) -> int:
        """So many calls, or fewer if they would outlast this share of the trial's allowance."""
        seconds = share * self.trial._allowance
        if calls <= 1 or calls * self._cost <= seconds:
            return calls
        self.trial._cut_short()
        return max(1, int(seconds / self._cost))

    def warm_up(self) -> float | None:
        """Returns the seconds that one call takes, if calls can be batched into blocks."""
        raise NotImplementedError

    def warm_up_for_stretch(self) -> float | None:
        return self.warm_up()

    def run_block(self, calls: int, lead_in: int) -> None:
        """Takes a short turn."""
        raise NotImplementedError

    def next_block(self) -> Callable[[], list[float]]:
        """Prepares a block of a sustained stretch. What that returns goes to `keep`."""
        raise NotImplementedError

    def keep(self, times: list[float]) -> float:
        """Returns the block's seconds."""
        return 0.0

    def times(self) -> list[float]:
        """The seconds per call of each sample."""
        return []

    def record(self, findings: Mapping[str, Any] | None) -> None:
        """`findings` are those of the stretch, if there was one."""
        raise NotImplementedError


class SelfMeasured(Sampler):
    """An operation that reports its own metrics, one execution at a time."""

    def __init__(self, trial: Trial, operation: Operation) -> None:
        super().__init__(trial, operation)
        assert operation.sample
        self._sample = operation.sample
        self._values: dict[str, list[float]] = {}

    def warm_up(self) -> None:
        for _ in self._samples(self.trial.params.get("warmup") or 0, WARM_UP_SHARE):
            pass

    def run_block(self, calls: int, lead_in: int) -> None:
        for figures in self._samples(calls, BLOCK_SHARE):
            if not hasattr(figures, "items"):
                raise Failure(
                    f"an Operation's sample returned {figures!r:.60}", "Return {metric: value}."
                )
            for metric, value in figures.items():
                self._values.setdefault(metric, []).append(value)
            self.calls = self.samples = self.calls + 1
        self.blocks += 1

    def _samples(self, calls: int, share: float) -> Iterator[Mapping[str, float]]:
        done = 0
        while done < self._affordable(calls, share):
            started = perf_counter()
            figures = self._sample()
            seconds, done = perf_counter() - started, done + 1
            self._cost = min(self._cost or seconds, seconds)
            yield figures

    def next_block(self) -> Callable[[], list[float]]:
        def run() -> list[float]:
            self.run_block(1, 0)
            return []

        return run

    def record(self, findings: Mapping[str, Any] | None) -> None:
        trim = self.trial.params.get("trim") or 0.0
        for metric, values in self._values.items():
            exact = bool(self.operation.is_exact and self.operation.is_exact(metric))
            self.trial.record(metric, values, blocks=self.blocks, trim=trim, exact=exact)


class Timed(Sampler):
    """An operation that is timed in blocks or, given `iterations`, call by call."""

    def __init__(self, trial: Trial, operation: Operation) -> None:
        super().__init__(trial, operation)
        self._singly = trial.params.get("iterations") is not None
        #: The seconds and the calls of each sample.
        self._seconds: list[float] = []
        self._calls: list[int] = []
        #: By whether they time singly, loops from `_inputs` to seconds.
        self._loops: dict[bool, Callable[[Any], list[float]]] = {}
        self._first_cost = 0.0
        #: The seconds from one call to the next, timed or not.
        self._span = 0.0
        self._own_block_size = self._retaken = 0
        #: What the first calls showed, as fields of its timing.
        self._seen: dict[str, Any] = {}

    def warm_up(self) -> float:
        return self._warm_up(self._first_call())

    def warm_up_for_stretch(self) -> float:
        """Alone in its process, its first call is truly the first, so lines are counted here."""
        from benchctl_worker.timing.lines import LineCounter

        first = LineCounter()
        cost = self._warm_up(self._first_call(first))
        if self.operation.call and cost < SLOW_CALL:
            later = LineCounter()
            self.operation.call_once(later)
            self._seen |= {"first_lines": first.lines, "later_lines": later.lines}
        return cost

    def _warm_up(self, outcome: Any) -> float:
        self._cost = self._first_cost
        warmup = self.trial.params.get("warmup")
        asked = max(warmup or 0, self.trial.params.get("iterations") or 0)
        if asked * self._cost > WARM_UP_SHARE * self.trial._allowance:
            self._cost = self._loop(1)  # the first may have paid for imports, and must cut nothing
            warmup = warmup and max(1, warmup - 1)
        if warmup is not None and warmup > 1:
            calls = self._affordable(warmup - 1, WARM_UP_SHARE)
            self._cost = self._loop(calls) / calls
        if self._singly and warmup is not None:
            return self._cost
        if self._cost < SLOW_CALL:
            self._calibrate()
        if self.operation.call:
            seconds = self._first_cost, self._cost, _floor(singly=False)
            call, again = self.operation.call, self.operation.call_once
            self._seen["cached"] = outcomes.hits_a_cache(call, again, outcome, seconds)
        elif self._cost < SHORT_CALL and not self._singly:
            checks.check_growth(self._loop, max(16, calls_per_block(self._cost)))
        return self._pace

    @property
    def _pace(self) -> float:
        """The seconds per call that blocks are sized by."""
        return max(self._cost, self._span / MOST_UNTIMED) if self.operation.teardown else self._cost

    def run_block(self, calls: int, lead_in: int) -> None:
        if self._cost >= SLOW_CALL and not self._singly and not self.blocks:
            seconds = self._loop(1)
            if seconds >= SHORT_CALL:
                self._add([seconds], 1)
                return
            self._calibrate()  # only its first call was slow
            self._own_block_size = calls_per_block(self._pace)
        calls = self._own_block_size or calls
        if self._cost < SHORT_CALL and self.trial.params.get("warmup") != 0:
            self._loop(lead_in)
        if self._singly:
            self._add(self._loops[True](self._inputs(self._affordable(calls, BLOCK_SHARE))), 1)
        else:
            self._add([self._undisturbed_block(calls)], calls)

    def next_block(self) -> Callable[[], list[float]]:
        if not self._own_block_size:
            if self._cost >= SLOW_CALL and self.operation.call and self._was_slow_only_once():
                self._calibrate()
            self._own_block_size = calls_per_block(self._pace)
        return partial(self._loops[self._singly], self._inputs(self._own_block_size))

    def keep(self, times: list[float]) -> float:
        self._add(times, 1 if self._singly else self._own_block_size)
        return sum(times)

    def times(self) -> list[float]:
        return [self._seconds[index] / calls for index, calls in enumerate(self._calls)]

    def record(self, findings: Mapping[str, Any] | None) -> None:
        amount, values = self.operation.amount, self.times()
        if amount is not None:
            if min(values) <= 0:
                raise Failure("a call was too short for the clock", "Leave `iterations` out.")
            values = [amount / seconds for seconds in values]
        self.trial.record(
            self.operation.metric,
            values,
            weights=None if amount is None else self._seconds,
            blocks=self.blocks,
            batched=max(self._calls) > 1,
            trim=0.0 if findings else self.trial.params.get("trim") or 0.0,
            floor=self._floor() if amount is None and self.operation.call else None,
        )
        timing = {
            "calls": self.calls,
            "seconds": sum(self._seconds),
            "retaken": self._retaken,
            "first_call": self._first_cost,
            **self._seen,
        }
        self.trial._remark("timing", self.operation.metric, {**timing, **(findings or {})})

    def _floor(self) -> float:
        return _floor(self._singly or bool(self.operation.teardown), bool(self.operation.block))

    def _add(self, times: list[float], calls_each: int) -> None:
        self._seconds += times
        self._calls += [calls_each] * len(times)
        self.blocks += 1
        self.samples += len(times)
        self.calls += calls_each * len(times)

    def _inputs(self, calls: int) -> Any:
        if self.operation.loop:
            return calls
        prepare = None if self.operation.teardown else self.operation.prepare
        return [prepare() for _ in range(calls)] if prepare else repeat(None, calls)

    def _loop(self, calls: int) -> float:
        return self._loops[False](self._inputs(calls))[0]

    def _was_slow_only_once(self) -> bool:
        return self._first_cost < 4 * SLOW_CALL and self._loop(1) < SLOW_CALL

    def _calibrate(self) -> None:
        """Finds a call's cost. The first says little: it may have paid for imports and caches."""
        calls, spent = 1, 0.0
        while spent < WARM_UP_SECONDS and calls <= MOST_CALLS_PER_BLOCK:
            started = perf_counter()
            cost = self._loop(calls) / calls
            elapsed = perf_counter() - started
            spent, self._span = spent + elapsed, elapsed / calls
            self._cost = min(self._cost, cost) if cost > 0 else self._cost
            calls *= 2

    def _undisturbed_block(self, calls: int) -> float:
        """Takes a block again if it lost its core, unless it held more than the usual work.

        One time slice given to another process would outweigh all the other short blocks.
        """
        for _ in range(RETAKES if self._cost < SHORT_CALL else 0):
            inputs = self._inputs(calls)
            before, cpu, started = switches(), process_time(), perf_counter()
            [seconds] = self._loops[False](inputs)
            elapsed, worked, after = perf_counter() - started, process_time() - cpu, switches()
            gave_way, was_preempted = after[0] > before[0], after[1] > before[1]
            if gave_way or not was_preempted or elapsed - worked < 0.1 * seconds:
                return seconds
            if min(seconds, worked) > ORDINARY * self._cost * calls:
                return min(seconds, worked)
            self._retaken += 1
            self._loop(1)
        return self._loop(calls)

    def _first_call(self, watcher: Any = UNWATCHED) -> Any:
        """Makes one call, which shows whether calls must be awaited, and sets the loops up."""
        operation = self.operation
        if loop := operation.loop:
            self._loops[False] = lambda calls: [loop(calls)]
            self._loops[True] = lambda calls: [loop(1) for _ in range(calls)]
            self._first_cost = checks.first_loop(loop)
            return None
        outcome, awaited = operation._prepared(partial(self._observe, watcher))
        self._loops[False] = compile_loop(operation, BLOCK, awaited)
        if self._singly:
            self._loops[True] = compile_loop(operation, SINGLY, awaited)
        return outcome

    def _observe(self, watcher: Any, inputs: list[Any]) -> tuple[Any, bool]:
        """The first call's result, and whether it had to be awaited."""
        operation = self.operation
        assert operation.call
        with watcher:
            started = perf_counter()
            outcome = operation.call(*inputs, *operation.args, **operation.kwargs)
            self._first_cost = perf_counter() - started
            if awaited := hasattr(outcome, "__await__"):
                event_loop()  # making it is not the call's cost
                started = perf_counter()
                outcome = run_awaitable(outcome)
                self._first_cost += perf_counter() - started
        self._seen |= outcomes.describe(outcome)
        if operation.on_result:
            operation.on_result(outcome)
        return outcome, awaited


@cache
def _floor(singly: bool, own_block: bool = False) -> float:
    """What an empty function reads, or an empty loop."""
    empty = Operation(lambda: None, block=empty_block if own_block else None)
    nothing = compile_loop(empty, SINGLY if singly else BLOCK)
    if singly:
        return sorted(nothing(repeat(None, 201)))[100]
    return min(nothing(repeat(None, 500))[0] for _ in range(3)) / 500
