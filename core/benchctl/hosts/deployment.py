"""Puts what a scenario needs on a host."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from benchctl.errors import MeasureError
from benchctl.requirements import Requirement
from benchctl.targets import Target


@dataclass(frozen=True)
class Placement:
    """Where things are on the host."""

    python: str
    module_path: str
    #: The spec's folder, or a copy that holds the files which the spec names.
    folder: str
    #: Private and writable, and kept between runs.
    cache: str


class Deployment:
    def __init__(
        self, target: Target, call: Callable[..., Any], progress: Callable[[str], None]
    ) -> None:
        self._target, self._call, self._progress = target, call, progress

    def place(
        self,
        module: str,
        module_path: Path,
        requirements: Sequence[Requirement],
        folder: Path,
        files: Sequence[str],
    ) -> Placement:
        if not self._target.is_local:
            raise MeasureError(f"Cannot deploy to {self._target.url}.")
        cache = platformdirs.user_cache_path("benchctl", appauthor=False)
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        return Placement(sys.executable, str(module_path), str(folder), str(cache))
