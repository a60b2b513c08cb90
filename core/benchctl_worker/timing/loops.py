"""The timed regions themselves.

Each operation gets loops compiled for it alone: the interpreter specialises a call site for what
it calls, so arms that shared one would disturb each other.
"""

from __future__ import annotations

from functools import cache
from time import perf_counter_ns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from benchctl_worker.timing.operation import Operation

    Loop = Callable[[Iterable[Any]], list[float]]

LOOP_FILE = "<timing loop>"
BLOCK = """
{define} timed(_items, {bound}):
    _start = _clock()
    for _item in _items:
        {statement}
    return [_clock() - _start]
"""
SINGLY = """
{define} timed(_items, {bound}):
    _times = []
    for _item in _items:
        _start = _clock()
        {statement}
        _times.append(_clock() - _start)
    return _times
"""
#: For an operation that has a loop of its own. A profiler takes what it calls for the timed work.
OWN_BLOCK = """
{define} timed(_items, _block):
    return {wait}_block(_items)
"""


@cache
def event_loop() -> Any:
    """The one that all operations of this process share."""
    import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop


def run_awaitable(awaitable: Any) -> Any:
    """Awaits on the one event loop that all operations of this process share."""
    return event_loop().run_until_complete(awaitable)


def compile_loop(operation: Operation, template: str, awaited: bool = False) -> Loop:
    """A function that makes a call for each input, and returns the template's times in seconds.

    An operation with a teardown prepares each input itself, as only one may exist at a time.
    """
    compiled = _own_block if operation.block else _calls
    run = compiled(operation, template, awaited)
    if not operation.teardown:
        return run

    def one_by_one(items: Iterable[Any]) -> list[float]:
        times = [operation._prepared(lambda made: run(made or [None]))[0] for _ in items]
        return times if template == SINGLY else [sum(times)]

    return one_by_one


def _own_block(operation: Operation, template: str, awaited: bool) -> Loop:
    scope: dict[str, Any] = {}
    words = ("async def", "await ") if awaited else ("def", "")
    exec(compile(OWN_BLOCK.format(define=words[0], wait=words[1]), LOOP_FILE, "exec"), scope)

    def seconds(items: Iterable[Any]) -> Any:
        outcome = scope["timed"](items, operation.block)
        return run_awaitable(outcome) if awaited else outcome

    if template == SINGLY:
        return lambda items: [seconds((item,)) for item in items]
    return lambda items: [seconds(items)]


def _calls(operation: Operation, template: str, awaited: bool) -> Loop:
    scope: dict[str, Any] = {"_call": operation.call, "_clock": perf_counter_ns}
    arguments = ["_item"] if operation.prepare else []
    for index, value in enumerate(operation.args):
        scope[f"_arg{index}"] = value
        arguments.append(f"_arg{index}")
    if all(map(_is_plain_name, operation.kwargs)):
        for index, (name, value) in enumerate(operation.kwargs.items()):
            scope[f"_keyword{index}"] = value
            arguments.append(f"{name}=_keyword{index}")
    else:
        scope["_keywords"] = operation.kwargs
        arguments.append("**_keywords")
    source = template.format(
        define="async def" if awaited else "def",
        bound=", ".join(f"{name}={name}" for name in scope),
        statement=f"{'await ' if awaited else ''}_call({', '.join(arguments)})",
    )
    exec(compile(source, LOOP_FILE, "exec"), scope)
    timed = scope["timed"]

    def run(items: Iterable[Any]) -> list[float]:
        times = run_awaitable(timed(items)) if awaited else timed(items)
        return [time / 1e9 for time in times]

    return run


def empty_block(items: Iterable[Any]) -> float:
    """The least that an operation's own `block` can read."""
    start = perf_counter_ns()
    for _ in items:
        pass
    return (perf_counter_ns() - start) / 1e9


def _is_plain_name(name: str) -> bool:
    from keyword import iskeyword

    return name.isascii() and name.isidentifier() and not iskeyword(name)
