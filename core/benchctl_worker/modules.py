"""Loads a measuring module without its plugin."""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

#: The file or folder of each measuring module of this process, by its dotted name.
PATHS: dict[str, str] = {}


class Finder:
    """Finds measuring modules at their paths, under parent packages that are empty.

    A parent's real `__init__.py` needs benchctl, which the target may not have.
    """

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in PATHS:
            return PathFinder.find_spec(name, [os.path.dirname(PATHS[name])])
        if any(known.startswith(f"{name}.") for known in PATHS):
            return ModuleSpec(name, None, is_package=True)
        return None


def load(name: str, paths: dict[str, str]) -> ModuleType:
    """Imports a measuring module, given its path and those of the ones that it borrows."""
    make_findable(paths)
    return import_module(name)


def make_findable(paths: dict[str, str]) -> None:
    if not PATHS:
        sys.meta_path.insert(0, Finder)
    PATHS.update(paths)


def child_source() -> str:
    """Python source that lets a child interpreter import this process's measuring modules."""
    folder = os.path.dirname(os.path.dirname(__file__))
    return (
        f"import sys; sys.path.insert(0, {folder!r}); from benchctl_worker import modules; "
        f"del sys.path[0]; modules.make_findable({PATHS!r})\n"
    )
