"""The timed regions themselves.

Each operation gets loops compiled for it alone: the interpreter specialises a call site for what
it calls, so arms that shared one would disturb each other.
"""

from __future__ import annotations

from itertools import repeat
from time import perf_counter_ns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from benchctl_worker.timing.operation import Operation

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

_event_loop: Any = None


def run_awaitable(awaitable: Any) -> Any:
    """Awaits on the one event loop that all operations of this process share."""
    global _event_loop
    if _event_loop is None:
        import asyncio

        _event_loop = asyncio.new_event_loop()
        asyncio.set_event_loop(_event_loop)
    return _event_loop.run_until_complete(awaitable)


def compile_loop(
    operation: Operation, template: str, awaited: bool = False
) -> Callable[[int], list[int]]:
    """A function that makes n calls and returns the nanoseconds that the template measures."""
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
    exec(compile(source, "<timing loop>", "exec"), scope)
    timed, prepare = scope["timed"], operation.prepare

    def run(calls: int) -> list[int]:
        items: Iterable[Any] = [prepare() for _ in range(calls)] if prepare else repeat(None, calls)
        times: list[int] = run_awaitable(timed(items)) if awaited else timed(items)
        return times

    return run


def _is_plain_name(name: str) -> bool:
    from keyword import iskeyword

    return name.isascii() and name.isidentifier() and not iskeyword(name)
