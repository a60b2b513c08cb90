"""Makes every Python of a revision's environment import the project from that revision.

A copy of this file, ending in a call of `install`, is loaded as each such Python starts. Without
it, `python -m package` or a script in the working tree would import the working tree.
"""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder


class RevisionFinder:
    """Finds the project's top-level modules in the revision's folders, ahead of `sys.path`."""

    def __init__(self, names: list[str], folders: list[str]) -> None:
        self._names, self._folders = names, folders

    def release_names(self, is_released: object) -> list[str]:
        """Lets the names that this function picks be imported from wherever they are found."""
        released = [name for name in self._names if callable(is_released) and is_released(name)]
        self._names = [name for name in self._names if name not in released]
        return released

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, self._folders) if name in self._names else None
        # A worker names this file, to learn what its children have loaded.
        if spec and spec.origin and (log := os.environ.get("BENCHCTL_LOADED")):
            with open(log, "ab") as file:
                file.write(os.fsencode(spec.origin) + b"\n")
        return spec


def install(names: list[str], folders: list[str]) -> None:
    sys.meta_path.insert(sys.meta_path.index(PathFinder), RevisionFinder(names, folders))
