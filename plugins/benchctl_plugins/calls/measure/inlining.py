"""Compiles a statement into its own timing loop, so that no call is timed with it."""

from __future__ import annotations

import _ast  # `ast` takes milliseconds to import
import dis
from time import perf_counter_ns

from benchctl_worker.tracebacks import TYPED_CODE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType
    from typing import Any

AWAITS = 0x80
# As under timeit, what the set-up names are local variables of the loop's function. That is a
# generator, so that they last from block to block. Each `pass` stands for the user's code.
TEMPLATE = """
{define} setup(_benchctl_clock):
    pass
    _benchctl_answer = None
    while True:
        _benchctl_items = yield _benchctl_answer
        _benchctl_answer = None
        if _benchctl_items is None:
            pass
        else:
            _benchctl_start = _benchctl_clock()
            for _benchctl_item in _benchctl_items:
                pass
            _benchctl_answer = (_benchctl_clock() - _benchctl_start) / 1e9
"""


class InlinedStatement:
    """A set-up and a statement, as one generator function.

    Its first step runs the set-up. Sent None, it then runs the statement once, and yields its
    value. Sent items, it runs the statement for each, and yields the seconds.
    """

    def __init__(self, setup: str, statement: str) -> None:
        alone = [_compiled(source) for source in (setup, statement)]
        self.is_async = any(code.co_flags & AWAITS for code in alone)
        #: The names that the statement reads before it sets them.
        self.inputs = list(dict.fromkeys(_read_first(alone[1])))
        module = _parsed(TEMPLATE.format(define="async def" if self.is_async else "def"))
        [function] = module.body
        choice = function.body[-1].body[-1]
        choice.body = _keeping_its_value(_parsed(statement).body or choice.body)
        loop = choice.orelse[1]
        loop.body = _parsed(statement).body or loop.body
        steps = _parsed(setup).body
        # No function may hold `from ... import *`.
        module.body[:0] = [step for step in steps if _imports_all(step)]
        function.body[:1] = [step for step in steps if not _imports_all(step)]
        self._module = compile(module, TYPED_CODE, "exec", dont_inherit=True)
        self._function: Any = None

    def start(self) -> Any:
        if self._function is None:
            scope: dict[str, Any] = {"__name__": "__main__"}
            exec(self._module, scope)
            self._function = scope.pop("setup")
            code = self._function.__code__
            names = {key: "statement" for key in ("co_name", "co_qualname") if hasattr(code, key)}
            self._function.__code__ = code.replace(**names)  # what a profile calls it
        return self._function(perf_counter_ns)


def _compiled(source: str, flags: int = 0) -> Any:
    flags |= _ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    return compile(source, TYPED_CODE, "exec", flags, dont_inherit=True)


def _parsed(source: str) -> Any:
    return _compiled(source, _ast.PyCF_ONLY_AST)


def _keeping_its_value(steps: list[Any]) -> list[Any]:
    """The steps, with what the last one works out or assigns as the answer."""
    [answer] = _parsed("_benchctl_answer = None").body
    if isinstance(steps[-1], _ast.Assign):
        steps[-1].targets += answer.targets
    elif isinstance(steps[-1], _ast.Expr):
        answer.value = steps[-1].value
        steps[-1] = answer
    return steps


def _imports_all(step: Any) -> bool:
    return isinstance(step, _ast.ImportFrom) and step.names[0].name == "*"


def _read_first(code: CodeType) -> Iterator[str]:
    assigned = set()
    for instruction in dis.get_instructions(code):
        name = instruction.argval
        if instruction.opname == "STORE_NAME":
            assigned.add(name)
        elif instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL") and name not in assigned:
            yield name
        elif hasattr(name, "co_code"):
            yield from (inner for inner in _read_first(name) if inner not in assigned)
