"""`python.call`: finds the user's function, and makes its arguments."""

from __future__ import annotations

import marshal
import os
from importlib.machinery import PathFinder

from benchctl_worker import Failure, Operation, Trial, fill, fill_data, resolve, run_awaitable

from . import server as server
from .fixtures import Fixture, is_fixture
from .observing import observed, result_describer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def import_ahead(trial: Trial) -> None:
    """Imports a revision's library. Benchmark code may write files, so that waits its turn."""
    reference = fill(trial.params["call"], trial.params)
    if trial.checkout and _is_installed(reference.rpartition(":")[0]):
        os.chdir(trial.folder)
        resolve(trial, reference)
    result_describer(trial)


def operation(trial: Trial) -> Operation:
    params = trial.params
    os.chdir(trial.folder)
    reference = fill(params["call"], params)
    call, arguments = resolve(trial, reference), Arguments(trial)
    trial.at_end(arguments.release)
    teardown = _Teardown(trial, arguments) if params.get("teardown") else None

    def unpacking(made: Any) -> Any:
        return call(*made[0], **made[1])

    def clean_up() -> None:
        if teardown:
            teardown()
        arguments.release()

    if params["fresh"] and (teardown or arguments.is_from_a_fixture):
        # Nothing is made ahead of a call, as there may be room for only one at a time.
        timed = Operation(unpacking, prepare=arguments.make, teardown=clean_up)
    else:
        args, kwargs = arguments.make()
        if not params["fresh"]:
            timed = Operation(call, args=args, kwargs=kwargs, teardown=teardown)
        elif len(args) == 1 and not kwargs:
            timed = Operation(call, prepare=lambda: arguments.make()[0][0])
        else:
            timed = Operation(unpacking, prepare=arguments.make)
    return observed(trial, timed, arguments.by_name, os.path.dirname(trial.path(reference)))


def _is_installed(source: str) -> bool:
    """Whether it is a module that can be found without the spec's folder."""
    return not source.endswith(".py") and bool(PathFinder.find_spec(source.partition(".")[0]))


class Arguments:
    """Makes a call's arguments, from the spec or by its `setup`, and holds the latest."""

    def __init__(self, trial: Trial) -> None:
        params = trial.params
        self._given = marshal.dumps(fill_data([params["args"], params["kwargs"]], params))
        self._setup = params["setup"] and resolve(trial, fill(params["setup"], params))
        self._fixture: Fixture | None = None
        self.is_from_a_fixture = is_fixture(self._setup)
        self.args: Any = ()
        self.kwargs: dict[str, Any] = {}

    def make(self) -> tuple[Any, dict[str, Any]]:
        self.args, self.kwargs = marshal.loads(self._given)
        made = _settled(self._setup(*self.args, **self.kwargs)) if self._setup else None
        if self.is_from_a_fixture:
            self._fixture = Fixture(made)
            made = self._fixture.value
        if made is not None:
            self.args, self.kwargs = made if isinstance(made, tuple) else (made,), {}
        return self.args, self.kwargs

    def release(self) -> None:
        """Runs the rest of a `setup` that has yielded."""
        fixture, self._fixture = self._fixture, None
        if fixture:
            fixture.finish()

    def by_name(self) -> dict[str, Any]:
        named = {str(at): value for at, value in enumerate(self.args, 1)} | self.kwargs
        if len(named) == 1:
            return {"its argument": named.popitem()[1]}
        return {f"its argument {name}": value for name, value in named.items()}


class _Teardown:
    """The user's `teardown`. It is given the call's arguments if it takes them, and else none."""

    def __init__(self, trial: Trial, arguments: Arguments) -> None:
        self._reference = fill(trial.params["teardown"], trial.params)
        self._function, self._arguments = resolve(trial, self._reference), arguments
        self._takes_them: bool | None = None

    def __call__(self) -> None:
        function, args, kwargs = self._function, self._arguments.args, self._arguments.kwargs
        if self._takes_them is None:
            self._takes_them = _accepts(function, args, kwargs)
            if not (self._takes_them or _accepts(function, (), {})):
                raise Failure(
                    f"the teardown {self._reference} cannot be given the call's arguments",
                    "Let it take the same arguments as the call, or none.",
                )
        _settled(function(*args, **kwargs) if self._takes_them else function())


def _accepts(function: Any, args: Any, kwargs: dict[str, Any]) -> bool:
    from inspect import signature

    try:
        signature(function).bind(*args, **kwargs)
    except TypeError:
        return False
    except ValueError:
        pass  # many built-in functions do not say
    return True


def _settled(outcome: Any) -> Any:
    return run_awaitable(outcome) if hasattr(outcome, "__await__") else outcome
