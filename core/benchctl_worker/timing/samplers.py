"""One sampler per operation: it warms up, runs a block when asked, and records at the end."""

from __future__ import annotations

from time import perf_counter, thread_time

from benchctl_worker.timing import checks
from benchctl_worker.timing.loops import BLOCK, SINGLY, compile_loop, run_awaitable
from benchctl_worker.timing.operation import Operation
from benchctl_worker.trial import Failure, Trial
from benchctl_worker.usage import preemptions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

WARM_UP_SECONDS = 0.001
#: Calls shorter than this feel the caches that the previous arm left cold.
SHORT_CALL = 0.001
#: Calls longer than this are too dear to make for calibration alone.
SLOW_CALL = 0.5
#: Longer blocks are preempted more often; shorter ones feel the clock's own cost.
BLOCK_SECONDS = 0.00025
MOST_CALLS_PER_BLOCK = 1_000_000
RETAKES = 3


def calls_per_block(cost: float) -> int:
    return max(1, min(MOST_CALLS_PER_BLOCK, round(BLOCK_SECONDS / max(cost, 1e-10))))


class Sampler:
    """Takes the samples of one operation, a block at a time."""

    def __init__(self, trial: Trial, operation: Operation) -> None:
        self.trial = trial
        self.operation = operation
        self.blocks = 0

    def warm_up(self) -> float | None:
        """Returns the seconds that one call takes, if calls can be batched into blocks."""
        raise NotImplementedError

    def run_block(self, calls: int, lead_in: int) -> None:
        raise NotImplementedError

    def times(self) -> list[float]:
        """The seconds per call of each sample."""
        return []

    def record(self) -> None:
        raise NotImplementedError


class SelfMeasured(Sampler):
    """An operation that reports its own metrics, one execution at a time."""

    def __init__(self, trial: Trial, operation: Operation) -> None:
        super().__init__(trial, operation)
        assert operation.sample
        self._sample = operation.sample
        self._values: dict[str, list[float]] = {}

    def warm_up(self) -> None:
        for _ in range(self.trial.params.get("warmup") or 0):
            self._sample()

    def run_block(self, calls: int, lead_in: int) -> None:
        for _ in range(calls):
            if not hasattr(figures := self._sample(), "items"):
                raise Failure(
                    f"an Operation's sample returned {figures!r:.60}", "Return {metric: value}."
                )
            for metric, value in figures.items():
                self._values.setdefault(metric, []).append(value)
        self.blocks += 1

    def record(self) -> None:
        trim = self.trial.params.get("trim") or 0.0
        for metric, values in self._values.items():
            self.trial.record(metric, values, blocks=self.blocks, trim=trim)


class Timed(Sampler):
    """An operation that is timed in blocks or, given `iterations`, call by call."""

    def __init__(self, trial: Trial, operation: Operation) -> None:
        super().__init__(trial, operation)
        self._singly = trial.params.get("iterations") is not None
        self._seconds: list[float] = []
        self._calls: list[int] = []
        self._loop: Callable[[int], float]
        self._time_each: Callable[[int], list[float]]
        self._cost = 0.0
        self._own_block_size = 0

    def warm_up(self) -> float:
        self._cost = self._first_call()
        warmup = self.trial.params.get("warmup")
        if warmup is not None and warmup > 1:
            self._cost = self._loop(warmup - 1) / (warmup - 1)
        if self._singly and warmup is not None:
            return self._cost
        if self._cost < SLOW_CALL:
            self._calibrate()
        if self.operation.loop and self._cost < SHORT_CALL and not self._singly:
            checks.check_growth(self._loop, max(16, calls_per_block(self._cost)))
        return self._cost

    def _calibrate(self) -> None:
        """The first call may have paid for imports and caches, so it says little."""
        calls, spent = 1, 0.0
        while spent < WARM_UP_SECONDS and calls <= MOST_CALLS_PER_BLOCK:
            started = perf_counter()
            cost = self._loop(calls) / calls
            spent += perf_counter() - started
            self._cost = min(self._cost, cost) if cost > 0 else self._cost
            calls *= 2

    def run_block(self, calls: int, lead_in: int) -> None:
        if self._cost >= SLOW_CALL and not self._singly and not self.blocks:
            seconds = self._loop(1)
            if seconds >= SHORT_CALL:
                self._seconds, self._calls, self.blocks = [seconds], [1], 1
                return
            self._calibrate()  # only its first call was slow
            self._own_block_size = calls_per_block(self._cost)
        if self._own_block_size:
            calls = self._own_block_size
        if self._cost < SHORT_CALL and self.trial.params.get("warmup") != 0:
            self._loop(lead_in)
        if self._singly:
            self._seconds.extend(self._time_each(calls))
            self._calls.extend([1] * calls)
        else:
            self._seconds.append(self._undisturbed_block(calls))
            self._calls.append(calls)
        self.blocks += 1

    def _undisturbed_block(self, calls: int) -> float:
        """One time slice given to another process would outweigh all the other short blocks."""
        for _ in range(RETAKES if self._cost < SHORT_CALL else 0):
            before, cpu, started = preemptions(), thread_time(), perf_counter()
            seconds = self._loop(calls)
            waited = perf_counter() - started - (thread_time() - cpu)
            if preemptions() == before or waited < 0.1 * seconds:
                return seconds
            self._loop(1)
        return self._loop(calls)

    def times(self) -> list[float]:
        return [self._seconds[index] / calls for index, calls in enumerate(self._calls)]

    def record(self) -> None:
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
            trim=self.trial.params.get("trim") or 0.0,
            floor=_floor(self._singly) if amount is None and self.operation.call else None,
        )

    def _first_call(self) -> float:
        """Makes one call, which shows whether calls must be awaited, and sets the loops up."""
        operation = self.operation
        if operation.loop:
            loop = self._loop = operation.loop
            self._time_each = lambda calls: [loop(1) for _ in range(calls)]
            return checks.first_loop(loop)
        assert operation.call
        inputs = [operation.prepare()] if operation.prepare else []
        started = perf_counter()
        outcome = operation.call(*inputs, *operation.args, **operation.kwargs)
        awaited = hasattr(outcome, "__await__")
        if awaited:
            run_awaitable(outcome)
        cost = perf_counter() - started
        if type(outcome).__name__ in ("generator", "async_generator"):
            self.trial.caveat(
                "lazy-call",
                "The call returns a generator, so only its creation was timed, not its work.",
                "Time a function that consumes it, as with list().",
            )
        block = compile_loop(operation, BLOCK, awaited)
        self._loop = lambda calls: block(calls)[0] / 1e9
        if self._singly:
            singly = compile_loop(operation, SINGLY, awaited)
            self._time_each = lambda calls: [time / 1e9 for time in singly(calls)]
        return cost


_floors: dict[bool, float] = {}


def _floor(singly: bool) -> float:
    """What an empty function reads."""
    if singly not in _floors:
        nothing = compile_loop(Operation(lambda: None), SINGLY if singly else BLOCK)
        if singly:
            _floors[singly] = sorted(nothing(201))[100] / 1e9
        else:
            _floors[singly] = min(nothing(500)[0] for _ in range(3)) / 500 / 1e9
    return _floors[singly]


def sampler_for(trial: Trial, operation: Operation) -> Sampler:
    return (SelfMeasured if operation.sample else Timed)(trial, operation)
