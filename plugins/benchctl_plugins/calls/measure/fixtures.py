"""A `setup` that yields its value, and cleans up afterwards, as pytest's fixtures do."""

from __future__ import annotations

from benchctl_worker import Failure, run_awaitable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: The flags of a generator function's code, plain or async. `inspect` is slow to import.
GENERATOR_FLAGS = 0x20 | 0x200
_ENDED = object()


class Fixture:
    """A generator that has been run up to its `yield`."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator
        self.value = self._advance()
        if self.value is _ENDED:
            raise Failure(
                f"the setup {generator.__name__} ended without yielding",
                "Yield the call's argument, or nothing, on every path.",
            )

    def finish(self) -> None:
        if self._advance() is not _ENDED:
            raise Failure(
                f"the setup {self._generator.__name__} yields more than once",
                "Yield once, and clean up after that. To give the call a generator, return one.",
            )

    def _advance(self) -> Any:
        if not hasattr(self._generator, "__anext__"):
            return next(self._generator, _ENDED)
        try:
            return run_awaitable(self._generator.__anext__())
        except StopAsyncIteration:
            return _ENDED


def is_fixture(setup: Any) -> bool:
    """Whether it yields. One that does so in a loop is a stream of values for the call instead."""
    code = getattr(setup, "__code__", None)
    if code is None or not code.co_flags & GENERATOR_FLAGS:
        return False
    import ast
    import linecache

    source = ast.parse("".join(linecache.getlines(code.co_filename)))
    definitions = (
        node
        for node in ast.walk(source)
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
        and min(part.lineno for part in (node, *node.decorator_list)) == code.co_firstlineno
    )
    return not any(_yields_many(definition, in_loop=False) for definition in definitions)


def _yields_many(node: Any, in_loop: bool) -> bool:
    import ast

    if isinstance(node, ast.YieldFrom) or (in_loop and isinstance(node, ast.Yield)):
        return True
    in_loop = in_loop or isinstance(node, (ast.For, ast.AsyncFor, ast.While))
    inner_scopes = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
    parts = (part for part in ast.iter_child_nodes(node) if not isinstance(part, inner_scopes))
    return any(_yields_many(part, in_loop) for part in parts)
