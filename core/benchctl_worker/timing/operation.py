"""A short operation, as a scenario hands it to the timing engine."""

from __future__ import annotations

from benchctl_worker.timing.loops import run_awaitable
from benchctl_worker.tracebacks import after_a_failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any


class _Unwatched:
    """As `contextlib.nullcontext`, which takes milliseconds to import."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        pass


UNWATCHED = _Unwatched()


class Operation:
    """Something to time. Give exactly one of `call`, `loop` and `sample`.

    call: timed by the engine, as `call(*args, **kwargs)`; awaited if it returns an awaitable.
    prepare: makes a fresh first argument for each call, outside the timed region.
    teardown: called after each call, outside the timed region. Calls are then timed one by one.
    block: times the work of `call` without a call around it: `block(items)` does it once for each
        item, and returns seconds. The items are what `prepare` made, if there is one.
    loop: for a timing loop of your own, as in C: `loop(n)` does it n times and returns seconds.
    block_seconds: for a loop that is dear to enter, the least that one run of it is to take.
    sample: does it once and returns `{metric: value}`, having measured it itself.
    is_exact: says of a metric of `sample`, after the last, whether it was counted, with no noise.
    metric: what the timings are recorded as.
    amount: bytes or items per call. The metric is then amount per second.
    finish: called after the last block, to clean up or to record more. It is given the seconds
        per call of each sample, and the number of blocks.
    on_result: given what the first call returned, outside the timed region.
    """

    def __init__(
        self,
        call: Callable[..., Any] | None = None,
        *,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
        prepare: Callable[[], Any] | None = None,
        loop: Callable[[int], float] | None = None,
        sample: Callable[[], Mapping[str, float]] | None = None,
        metric: str = "time",
        amount: float | None = None,
        finish: Callable[[list[float], int], None] | None = None,
        on_result: Callable[[Any], None] | None = None,
        teardown: Callable[[], object] | None = None,
        block: Callable[[Any], Any] | None = None,
        block_seconds: float | None = None,
        is_exact: Callable[[str], bool] | None = None,
    ) -> None:
        given = [function for function in (call, loop, sample) if function is not None]
        if len(given) > 1:
            raise TypeError("an Operation takes exactly one of call, loop and sample")
        if not (given and callable(given[0])):
            raise TypeError("an Operation takes a function; pass it without calling it")
        if amount is not None and not (hasattr(amount, "__float__") and amount > 0):
            raise TypeError(f"an Operation's amount is a number above 0, not {amount!r:.40}")
        if not isinstance(args, (list, tuple)):
            raise TypeError("an Operation's args are a list or a tuple: write [argument]")
        if call is None and (args or kwargs or prepare):
            raise TypeError("args, kwargs and prepare go with call, not with loop or sample")
        if call is None and (teardown or block):
            raise TypeError("teardown and block go with call, not with loop or sample")
        if sample and amount is not None:
            raise TypeError("amount goes with call or loop; let sample return the rate itself")
        if block_seconds is not None and loop is None:
            raise TypeError("block_seconds goes with loop")
        self.block_seconds = block_seconds
        self.call = call
        self.args = args
        self.kwargs = kwargs or {}
        self.prepare = prepare
        self.loop = loop
        self.sample = sample
        self.metric = metric
        self.amount = amount
        self.finish = finish
        self.on_result = on_result
        self.teardown = teardown
        self.block = block
        self.is_exact = is_exact

    def call_once(self, within: Any = UNWATCHED) -> Any:
        """The result of one more call. The context `within` holds the call alone."""
        call = self.call
        assert call

        def run(inputs: list[Any]) -> Any:
            arguments = (*inputs, *self.args)
            with within:
                outcome = call(*arguments, **self.kwargs)
                return run_awaitable(outcome) if hasattr(outcome, "__await__") else outcome

        return self._prepared(run)

    def _prepared(self, run: Callable[[list[Any]], Any]) -> Any:
        """Calls `run` with what `prepare` makes for one call, and then tears that down."""
        inputs = [self.prepare()] if self.prepare else []
        try:
            outcome = run(inputs)
        except BaseException:
            if self.teardown:
                after_a_failure(self.teardown)
            raise
        if self.teardown:
            self.teardown()
        return outcome
