"""Loads the user's code that a spec names, as `file.py:name` or `module:name`."""

from __future__ import annotations

import os
import re
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader

from benchctl_worker.trial import Failure, Trial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_files: dict[str, Any] = {}


def resolve(trial: Trial, reference: str) -> Any:
    """The callable that `file.py:name` or `module:name` names. A file is relative to the spec."""
    found = _find(trial, reference)
    if not callable(found):
        raise Failure(f"{reference} cannot be called", "Name a function.")
    return found


def instantiate(trial: Trial, reference: str) -> Any:
    """The object that a reference names. If that is a class, one is made with no arguments."""
    found = _find(trial, reference)
    if not isinstance(found, type):
        return found
    try:
        return found()
    except TypeError as error:
        if error.__traceback__ and error.__traceback__.tb_next:
            raise  # from within its constructor
        raise Failure(
            f"{reference} cannot be made with no arguments: {error}",
            "Make one in that file, and name it instead.",
        ) from error


def _find(trial: Trial, reference: str) -> Any:
    source, _, name = reference.rpartition(":")
    if source.endswith(".py"):
        found = _load_file(trial, trial.path(source))
    else:
        found = _import(trial, source)
    for attribute in name.split("."):
        if not hasattr(found, attribute):
            from difflib import get_close_matches

            close = get_close_matches(attribute, dir(found), n=1)
            hint = f"Did you mean '{close[0]}'?" if close else "Correct the name in the spec."
            raise Failure(f"{source} has no '{name}'", hint)
        found = getattr(found, attribute)
    return found


def _import(trial: Trial, name: str) -> Any:
    if trial.folder not in sys.path:
        sys.path.append(trial.folder)
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise missing_module(error) from error


def missing_module(error: ModuleNotFoundError) -> Failure:
    remedy = "Install it there, or set `python` to an interpreter that has it."
    return Failure(f"{sys.executable} has no module '{error.name}'", remedy)


def _load_file(trial: Trial, path: str) -> Any:
    if path not in _files:
        if not os.path.isfile(path):
            raise Failure(f"there is no file {path}", "Paths are relative to the spec.")
        source = SourceFileLoader("", path).get_data(path)
        dots = re.findall(rb"^[ \t]*from[ \t]*(\.+)[\w. \t]*\bimport\b", source, re.MULTILINE)
        root, packages = _packages_above(path, max(map(len, dots), default=0))
        add_folders(trial, [root] if dots else [os.path.dirname(path), root])
        name = os.path.basename(path)[:-3]
        if dots:
            _files[path] = _import_from(root, packages, name)
        else:
            _files[path] = _run_as_module(name, path, source)
    return _files[path]


def _packages_above(path: str, least: int) -> tuple[str, list[str]]:
    """The folder that a file's outermost package lies in, and the packages down to the file."""
    folder, packages = os.path.dirname(path), list[str]()
    while len(packages) < least or os.path.isfile(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        if not package:
            break
        packages.insert(0, package)
    return folder, packages


def add_folders(trial: Trial, folders: list[str]) -> None:
    """Lets a file import its neighbours, but never in place of what the arm has chosen."""
    if trial._order["own_python"]:
        at = len(sys.path)
    else:
        at = max((sys.path.index(p) + 1 for p in trial.python_path if p in sys.path), default=0)
    sys.path[at:at] = [folder for folder in dict.fromkeys(folders) if folder not in sys.path[:at]]


def _import_from(root: str, packages: list[str], name: str) -> Any:
    """Imports a module of the package in `root`, even if one of that name is installed."""
    from importlib.util import find_spec, module_from_spec

    folder = os.path.join(root, packages[0])
    top = packages[0].replace(".", "_")
    usual = find_spec(top)
    if not (usual and folder in (usual.submodule_search_locations or ())):
        if top in sys.modules:
            top = f"{top}_{len(_files)}"
        spec = PathFinder.find_spec(packages[0], [root]) if top == packages[0] else None
        if spec is None or spec.origin is None:
            spec = ModuleSpec(top, None, is_package=True)
            spec.submodule_search_locations = [folder]
        package = sys.modules[top] = module_from_spec(spec)
        if spec.origin and spec.loader:
            spec.loader.exec_module(package)
    below = packages[1:] if name == "__init__" else [*packages[1:], name]
    return import_module(".".join([top, *below]))


def _run_as_module(name: str, path: str, source: bytes) -> Any:
    if name in sys.modules:
        name = f"{name}_{len(_files)}"
    module = sys.modules[name] = type(sys)(name)
    module.__file__ = path
    # Compiled afresh: cached bytecode goes stale when a file is edited within one second.
    exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
    return module
