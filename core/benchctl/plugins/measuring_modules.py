"""Finds a scenario's measuring modules, without importing them."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from benchctl.api.scenario import Scenario
from benchctl.errors import MeasureError

#: A measuring module in a folder of this name brings the whole folder with it.
SHARED_FOLDER = "measure"


def borrowed_modules(scenario: Scenario, every: Iterable[Any]) -> list[str]:
    """What must travel with the scenario's own module, given each arm's parameters."""
    parent = scenario.module.rpartition(".")[0]
    siblings = [parent] if parent.rpartition(".")[2] == SHARED_FOLDER else []
    named = (name for params in every for name in scenario.borrows(params))
    return list(dict.fromkeys([*siblings, *named]))


def module_path(name: str, scenario: Scenario) -> Path:
    """Its file or folder."""
    spec = _find(name, scenario)
    if spec and spec.submodule_search_locations:
        return Path(next(iter(spec.submodule_search_locations)))
    if spec and spec.origin:
        return Path(spec.origin)
    raise MeasureError(
        f"the measuring module {name} of the scenario {scenario.name} was not found",
        _likely(name, scenario) or "Its `module` is the dotted name of a .py file, or of a folder.",
    )


def _likely(name: str, scenario: Scenario) -> str | None:
    parent, dot, leaf = name.rpartition(".")
    neighbours = [module.name for module in iter_modules(_folders(parent, scenario))]
    close = get_close_matches(leaf, neighbours, n=1)
    return f"Did you mean '{parent}{dot}{close[0]}'?" if close else None


def _find(name: str, scenario: Scenario) -> ModuleSpec | None:
    parent, _, leaf = name.rpartition(".")
    found = PathFinder.find_spec(leaf, _folders(parent, scenario))
    return found or (find_spec(leaf) if leaf and not parent else None)


def _folders(package: str, scenario: Scenario) -> list[str]:
    """Without a package, the folder of the declaration."""
    if package:
        spec = _find(package, scenario)
        return list(spec.submodule_search_locations or ()) if spec else []
    declared = getattr(sys.modules.get(type(scenario).__module__), "__file__", None)
    return [str(Path(declared).parent)] if declared else []
