"""Has a run's revisions built on a host, or finds them in its cache."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchctl.api.requirement import Requirement
from benchctl.errors import MeasureError
from benchctl.hosts.deployment import HostPaths
from benchctl.hosts.host import Host
from benchctl.model.base import Model
from benchctl.model.revisions import PlannedProject, PlannedRevision
from benchctl.planning.secrets import filled, variable_values
from benchctl.revisions import trees
from benchctl.revisions.repository import Repository
from benchctl.text import format_quantity, last_lines, printable
from benchctl_spec.settings import CHECKOUT

UV = Requirement("uv>=0.8", "uv")
LOG_LINES = 15
#: By step, what failed and how to mend it.
STEPS = {
    "build": (
        "`build` failed",
        "It runs in a fresh checkout. List under the project's `files` what older revisions lack.",
    ),
    "wheel": (
        "the Python project did not build",
        "To import from the checkout instead, set `project: {python_path: [FOLDER]}`. "
        "If it is no Python project, set `install: false` there.",
    ),
    "requirements": (
        "the requirements could not be installed",
        "Check that the target reaches a package index, or use `project: {python_path: [FOLDER]}`.",
    ),
    "python_path": ("`python_path` names no folder", "List each folder that the code has been in."),
    "python": ("Python could not make an environment", "Check `python`, and that it has venv."),
}


class BuiltRevision(Model):
    """A checkout on a host, after its build, as `benchctl_worker.messages.Built` explains."""

    checkout: str
    wheel: str | None
    python_path: list[str]
    modules: list[str]
    packages: list[str]
    requirements: list[str]
    binaries: dict[str, str]


class RevisionPython(Model):
    """A revision's Python environment, as `benchctl_worker.messages.Environment` explains."""

    folder: str
    python: str
    site: str
    versions: dict[str, str]
    path: str


class _Failure(Model):
    step: str
    log: str
    timed_out: bool
    build: int | None = None


@dataclass(frozen=True)
class Build:
    """A revision made runnable on a host."""

    files: BuiltRevision
    environment: RevisionPython | None


class BuildFailed(MeasureError):
    """A revision could not be built. `arm` is set where it is known which."""

    arm: str | None = None


class Builder:
    """Gets the builds of one run. A build that has failed is not tried again."""

    def __init__(self, project: PlannedProject, log: Callable[[str, str], None]) -> None:
        self.project, self._log = project, log
        self._failures: dict[tuple[str, str, int], BuildFailed] = {}
        self._made: dict[tuple[Host, str, str, int], dict[str, Build]] = {}
        #: By the files that a trial loaded and its builds' folders: which are the builds' own, and
        #: which the working tree's. A harness loads the same hundreds in every trial.
        self.traced: dict[frozenset[str], tuple[set[str], list[str]]] = {}

    @cached_property
    def changed_files(self) -> set[str]:
        return trees.changed_files(self.project.revisions.values())

    def builds(self, host: Host, paths: HostPaths, python: str, seed: int) -> dict[str, Build]:
        """By the keys of the project's `revisions`. `python` is the interpreter to build for."""
        key = host.target.url, python, seed
        if key in self._failures:
            raise self._failures[key]
        if (host, *key) in self._made:
            return self._made[host, *key]
        try:
            arms = list(self.project.revisions)
            built = [self._built(host, paths.cache, python, seed, arm) for arm in arms]
            environments = self._environments(host, paths.cache, python, built)
        except BuildFailed as failure:
            self._failures[key] = failure
            raise
        self._made[host, *key] = dict(zip(arms, map(Build, built, environments), strict=True))
        return self._made[host, *key]

    def _built(self, host: Host, cache: str, python: str, seed: int, arm: str) -> BuiltRevision:
        project, revision = self.project, self.project.revisions[arm]
        package = None if CHECKOUT in python else project.package
        recipe = {
            "content": hashlib.sha256(repr(revision.content).encode()).hexdigest(),
            "command": project.build and project.build.replace("{seed}", str(seed)),
            "variables": variable_values(project.build),
            "package": package,
            "python": "" if package is None else python,
            "python_path": project.python_path,
        }
        if found := host.ask(BuiltRevision | None, "builds.find", cache, recipe):
            return found
        variant = f" with seed {seed}" if project.is_seeded else ""
        host.progress(f"Building {self._name(arm)}{variant}{_on(host)}")
        with trees.archive(revision) as archive:
            version = Repository(Path(project.root)).version(revision.commit)
            uv = [] if package is None else _uv(host)
            arguments = recipe, host.deployment.file(archive), uv, version, project.timeout
            made = host.ask(BuiltRevision | _Failure, "builds.make", cache, *arguments)
        if isinstance(made, _Failure):
            raise self._failed(host, made, arm)
        return made

    def _environments(
        self, host: Host, cache: str, python: str, built: list[BuiltRevision]
    ) -> Sequence[RevisionPython | None]:
        project = self.project
        if CHECKOUT in python or not (
            built[0].wheel or project.python_path or project.requirements
        ):
            return [None] * len(built)
        wanted = cache, python, [one.model_dump() for one in built], filled(project.requirements)
        if found := host.ask(list[RevisionPython] | None, "environments.find", *wanted):
            return found
        if project.requirements or any(one.requirements for one in built):
            host.progress(f"Installing the revisions' requirements{_on(host)}")
        uv = _uv(host) if built[0].wheel or project.requirements else []
        arguments = *wanted, uv, project.root, project.timeout
        made = host.ask(list[RevisionPython] | _Failure, "environments.make", *arguments)
        if isinstance(made, _Failure):
            by_position = dict[int | None, str](enumerate(project.revisions))
            raise self._failed(host, made, by_position.get(made.build))
        return made

    def _name(self, arm: str) -> str:
        revision = self.project.revisions[arm]
        return f"{arm} ({revision})" if self.project.compares else str(revision)

    def _failed(self, host: Host, failure: _Failure, arm: str | None) -> BuildFailed:
        self._log("build", printable(failure.log) + "\n")
        what, remedy = STEPS.get(failure.step, STEPS["build"])
        if failure.timed_out:
            what = f"the build took over {format_quantity(self.project.timeout, 's')}"
            remedy = "Raise the project's `timeout`."
        subject = f"For {self.project.revisions[arm]}" if arm else "For these revisions"
        error = BuildFailed(
            f"{subject}{_on(host)}, {what}:\n{last_lines(failure.log, LOG_LINES)}",
            remedy + (_absent_submodules(self.project.revisions[arm]) if arm else ""),
        )
        error.arm = arm if self.project.compares else None
        return error


def _uv(host: Host) -> list[str]:
    return [host.deployment.python_with(UV), "-m", "uv"]


def _on(host: Host) -> str:
    return "" if host.target.is_local else f" on {host.target.url}"


def _absent_submodules(revision: PlannedRevision) -> str:
    if not revision.absent:
        return ""
    return (
        f" The submodule {revision.absent[0]} is empty; if it is needed, run: "
        "git submodule update --init --recursive"
    )
