"""Loads the user's code that a spec names, as `file.py:name` or `module:name`."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import SourceFileLoader

from benchctl_worker.trial import Failure, Trial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_files: dict[str, Any] = {}


def resolve(trial: Trial, reference: str) -> Any:
    """The callable that `file.py:name` or `module:name` names. A file is relative to the spec."""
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
