"""Finds the user's function, and hands it to the timing engine."""

from __future__ import annotations

import marshal
import os
import sys
from importlib import import_module
from importlib.machinery import SourceFileLoader

from benchctl_worker import Failure, Operation, Trial, fill, fill_data, run_awaitable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_files: dict[str, Any] = {}


def operation(trial: Trial) -> Operation:
    params = trial.params
    os.chdir(trial.folder)
    call = resolve(trial, fill(params["call"], params))
    args, kwargs = fill_data(params["args"], params), fill_data(params["kwargs"], params)
    setup = params["setup"] and resolve(trial, fill(params["setup"], params))
    frozen = marshal.dumps((args, kwargs))

    def make_arguments() -> tuple[Any, Any]:
        own_args, own_kwargs = marshal.loads(frozen)
        made = setup(*own_args, **own_kwargs) if setup else None
        if hasattr(made, "__await__"):
            made = run_awaitable(made)
        if made is None:
            return own_args, own_kwargs
        return made if isinstance(made, tuple) else (made,), {}

    args, kwargs = make_arguments()
    if not params["fresh"]:
        return Operation(call, args=args, kwargs=kwargs, finish=_watch(trial, args, kwargs))
    if len(args) == 1 and not kwargs:
        return Operation(call, prepare=lambda: make_arguments()[0][0])
    return Operation(lambda made: call(*made[0], **made[1]), prepare=make_arguments)


def _watch(trial: Trial, *arguments: Any) -> Any:
    """Notices a call that changes its input, and so times something else from the second on."""

    def picture() -> bytes | None:
        try:
            return marshal.dumps(arguments, 2)  # version 2 has no marks that depend on refcounts
        except ValueError:
            return None

    before = picture()

    def finish(*_: Any) -> None:
        if picture() != before:
            trial.caveat(
                "input-changed",
                "The call changes its arguments, so later calls were not given what the first was.",
                "Set `fresh: true` to give every call new ones.",
            )

    return finish


def resolve(trial: Trial, reference: str) -> Any:
    source, _, name = reference.rpartition(":")
    found = _load_file(trial.path(source)) if source.endswith(".py") else _import(trial, source)
    for attribute in name.split("."):
        if not hasattr(found, attribute):
            from difflib import get_close_matches

            close = get_close_matches(attribute, dir(found), n=1)
            hint = f"Did you mean '{close[0]}'?" if close else "Correct the name in the spec."
            raise Failure(f"{source} has no '{name}'", hint)
        found = getattr(found, attribute)
    if not callable(found):
        raise Failure(f"{reference} cannot be called", "Name a function.")
    return found


def _import(trial: Trial, name: str) -> Any:
    if trial.folder not in sys.path:
        sys.path.append(trial.folder)
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise Failure(
            f"{sys.executable} has no module '{error.name}'",
            "Install it there, or set `python` to an interpreter that has it.",
        ) from error


def _load_file(path: str) -> Any:
    if path not in _files:
        if not os.path.isfile(path):
            raise Failure(f"there is no file {path}", "Paths are relative to the spec.")
        sys.path.insert(0, os.path.dirname(path))
        name = os.path.basename(path)[:-3]
        if name in sys.modules:
            name = f"{name}_{len(_files)}"
        module = _files[path] = sys.modules[name] = type(sys)(name)
        module.__file__ = path
        # Compiled afresh: cached bytecode goes stale when a file is edited within one second.
        source = SourceFileLoader(name, path).get_data(path)
        exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
    return _files[path]
