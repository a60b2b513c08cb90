"""`python.statement`: runs the user's set-up, and hands the statement to the timing engine."""

from __future__ import annotations

import os
import sys
from importlib.machinery import FileFinder, SourceFileLoader

from benchctl_worker import Failure, Operation, Trial, fill, run_awaitable
from benchctl_worker.references import add_folders, missing_module

from . import server as server
from .inlining import InlinedStatement
from .observing import observed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: The scenario's own parameters. In Python code, `{env}` is a set or part of an f-string.
DECLARED = frozenset(
    {"statement", "setup", "fresh", "files", "python", "env", "timeout", "isolate", "same_result"}
    | {"memory", "serve", "iterations", "warmup", "trim", "gc", "pin", "sustain", "intended"}
)


def operation(trial: Trial) -> Operation:
    params = trial.params
    os.chdir(trial.folder)
    add_folders(trial, [trial.folder])
    _keep_bytecode_out(trial.folder)
    values = {name: value for name, value in params.items() if name not in DECLARED}
    statement = InlinedStatement(fill(params["setup"], values), fill(params["statement"], values))
    scope = _Scope(statement)
    if params["fresh"]:
        timed = Operation(
            lambda _: scope.once(),
            prepare=scope.set_up,
            block=lambda items: scope.resume(items),
            teardown=scope.clear,
        )
    else:
        scope.set_up()
        timed = Operation(scope.once, block=scope.resume)
    return observed(trial, timed, scope.inputs, trial.folder)


class _Scope:
    """The variables that the set-up has made, in a generator that waits to run the statement."""

    def __init__(self, statement: InlinedStatement) -> None:
        self._statement = statement
        self._generator: Any = None
        self.resume: Any = None

    def set_up(self) -> None:
        is_async = self._statement.is_async
        try:
            self._generator = self._statement.start()
            self.resume = self._generator.asend if is_async else self._generator.send
            started = self.resume(None)
            if is_async:
                run_awaitable(started)
        except ModuleNotFoundError as error:
            raise missing_module(error) from error

    def once(self) -> Any:
        outcome = self.resume(None)
        if hasattr(outcome, "__await__") and not self._statement.is_async:
            getattr(outcome, "close", bool)()  # or Python warns that it was never awaited
            raise Failure(
                "the statement only makes something to await, and does none of its work",
                "Write `await` before it.",
            )
        return outcome

    def clear(self) -> None:
        self._generator = self.resume = None

    def inputs(self) -> dict[str, Any]:
        frame = self._generator.ag_frame if self._statement.is_async else self._generator.gi_frame
        variables = frame.f_locals
        return {name: variables[name] for name in self._statement.inputs if name in variables}


class _SourceOnlyLoader(SourceFileLoader):
    """Loads a module, and writes no `__pycache__` beside it."""

    def set_data(self, *_: Any, **__: Any) -> None:
        pass


def _keep_bytecode_out(folder: str) -> None:
    """Of the user's own folder. Installed packages would be slow to load without theirs."""
    from importlib import machinery

    finder = FileFinder.path_hook(
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (_SourceOnlyLoader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )

    def hook(path: str) -> Any:
        is_inside = os.path.join(path, "").startswith(os.path.join(folder, ""))
        if not is_inside or "-packages" in path or path.startswith(os.path.dirname(os.__file__)):
            raise ImportError
        return finder(path)

    sys.path_hooks.insert(0, hook)
    sys.path_importer_cache.pop(folder, None)
