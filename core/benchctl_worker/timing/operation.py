"""A short operation, as a scenario hands it to the timing engine."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any


class Operation:
    """Something to time. Give exactly one of `call`, `loop` and `sample`.

    call: timed by the engine, as `call(*args, **kwargs)`; awaited if it returns an awaitable.
    prepare: makes a fresh first argument for each call, outside the timed region.
    loop: for a timing loop of your own, as in C: `loop(n)` does it n times and returns seconds.
    sample: does it once and returns `{metric: value}`, having measured it itself.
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
        if sample and amount is not None:
            raise TypeError("amount goes with call or loop; let sample return the rate itself")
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
