"""Puts what a scenario needs on a host."""

import hashlib
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from benchctl.api.requirement import Requirement
from benchctl.api.scenario import Scenario
from benchctl.cache import cache_folder
from benchctl.hosts import transfer
from benchctl.plugins.measuring_modules import borrowed_modules, module_path
from benchctl_spec.settings import CHECKOUT

if TYPE_CHECKING:
    from benchctl.hosts.host import Host
    from benchctl.hosts.venvs import Venvs

# The nodes of a cluster share a home, so the second finds the venv that the first made.
_turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


@dataclass(frozen=True)
class HostPaths:
    """Where things are on the host."""

    python: str
    #: By dotted name, the paths of a measuring module and of those that it borrows.
    modules: dict[str, str]
    #: The spec's folder, or a copy that holds the files which the spec names.
    folder: str
    #: Private and writable, and kept between runs.
    cache: str


class Deployment:
    """What has been put on one host. Each step is taken once."""

    def __init__(self, host: "Host") -> None:
        self._host = host
        self._done: dict[Hashable, str] = {}

    @cached_property
    def venvs(self) -> "Venvs":
        # Imported here, so that a local run never pays for it.
        from benchctl.hosts.venvs import Venvs

        return Venvs(self._host)

    def place(
        self,
        modules: Mapping[str, Path],
        requirements: Sequence[Requirement],
        folder: Path,
        files: Sequence[str],
    ) -> HostPaths:
        """Puts measuring modules, what they require and a spec's files on the host."""
        if self._host.target.is_local:
            paths = {name: str(path) for name, path in modules.items()}
            return HostPaths(sys.executable, paths, str(folder), str(cache_folder()))
        with _turns[self._host.target.url]:
            paths_there = HostPaths(
                cache=self._once(self._data_folder),
                modules={name: self._once(self._module, path) for name, path in modules.items()},
                folder=self._once(self._files, folder, tuple(sorted(set(files)))),
                python=self._once(self.venvs.python_with, tuple(requirements)),
            )
            self._once(self._prune)  # only now, so that what this run needs counts as used
            return paths_there

    def python_with(self, requirement: Requirement) -> str:
        """A Python on the host that has a tool of benchctl's own."""
        if self._host.target.is_local:
            return sys.executable
        with _turns[self._host.target.url]:
            return self._once(self.venvs.python_with, (requirement,))

    def file(self, path: Path) -> str:
        """Where the host can read a file of the controller's."""
        if self._host.target.is_local:
            return str(path)
        [(digest, _)] = transfer.send(self._host, [path], path.parent, "source").values()
        return self._host.ask(str, "files.locate", digest)

    def _once(self, step: Callable[..., str], *arguments: Hashable) -> str:
        key = step.__name__, arguments
        if key not in self._done:
            self._done[key] = step(*arguments)
        return self._done[key]

    def _prune(self) -> str:
        return str(self._host.call("files.prune"))

    def _data_folder(self) -> str:
        return self._host.ask(str, "files.data_folder")

    def _module(self, path: Path) -> str:
        manifest = transfer.send(self._host, [path], path.parent)
        name = hashlib.sha256(repr(manifest).encode()).hexdigest()[:20]
        return self._host.ask(str, "files.check_out", manifest, path.name, name)

    def _files(self, folder: Path, files: Sequence[str]) -> str:
        folder = folder.resolve()
        relative = [name for name in files if not PurePath(name).anchor]
        paths = [Path(os.path.normpath(folder / name)) for name in relative]
        # Keeps the way from the spec's folder to a file such as ../data/input.bin.
        climbs = [PurePath(os.path.normpath(name)).parts.count("..") for name in relative]
        base = Path(os.path.normpath(folder.joinpath(*[".."] * max(climbs, default=0))))
        manifest = transfer.send(self._host, paths, base)
        inside = folder.relative_to(base).as_posix()
        manifest[inside] = "", True
        return self._host.ask(str, "files.check_out", manifest, inside, None)


def deploy(host: "Host", scenario: Scenario, every: Sequence[Any], folder: Path) -> HostPaths:
    """Deploys for the parameters of `every` arm at once, so that all get the same libraries.

    Without any parameters, it is the scenario's default requirements that are deployed.
    """
    needs = dict.fromkeys(need for params in every for need in scenario.requirements_for(params))
    files = [file for params in every for file in scenario.files(params)]
    files = [file for file in files if not str(file).startswith(CHECKOUT)]
    names = [scenario.module, *borrowed_modules(scenario, every)]
    modules = {name: module_path(name, scenario) for name in names}
    return host.deployment.place(
        modules, [*needs] if every else scenario.requirements, folder, files
    )
