"""Finds or makes a Python on a host that has a scenario's requirements."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from packaging.requirements import InvalidRequirement
from packaging.requirements import Requirement as Wanted
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion
from pydantic import BaseModel

from benchctl.api.requirement import Requirement
from benchctl.errors import HostLost, MeasureError
from benchctl.hosts import transfer, wheels
from benchctl.text import last_lines, printable

if TYPE_CHECKING:
    from benchctl.hosts.host import Host

#: A requirement, and its pip text without the marker.
Need = tuple[Requirement, Wanted]


class _Candidate(BaseModel):
    python: str
    #: What it was made for, including optional packages that could not be had.
    requested: list[str]
    versions: dict[str, str]

    def meets(self, need: Need) -> bool:
        requirement, wanted = need
        version = self.versions.get(canonicalize_name(wanted.name))
        asked = str(wanted) in self.requested
        if version is None:
            return asked and requirement.optional
        with suppress(InvalidVersion):
            plain = not wanted.extras and not wanted.url
            return (asked or plain) and wanted.specifier.contains(version, prereleases=True)
        return False


@dataclass
class Venvs:
    """The virtual environments of one host."""

    host: "Host"

    @cached_property
    def interpreter(self) -> wheels.Interpreter:
        return self.host.ask(wheels.Interpreter, "venvs.interpreter")

    def python_with(self, requirements: Sequence[Requirement]) -> str:
        needs = [need for need in map(self._need, requirements) if need]
        if not needs:
            return self.interpreter.python
        found = self._find(needs)
        if found is None:
            return self._make(needs)
        self.host.call("venvs.use", found.python)
        return found.python

    def versions(self, requirements: Sequence[Requirement]) -> dict[str, str | None] | None:
        """Of the packages that a run would use; None if it would first have to install some."""
        needs = [need for need in map(self._need, requirements) if need]
        found = self._find(needs)
        if found is None:
            return None
        versions = {w.name: found.versions.get(canonicalize_name(w.name)) for _, w in needs}
        return {name: version and printable(version)[:40] for name, version in versions.items()}

    def _find(self, needs: list[Need]) -> _Candidate | None:
        names = [canonicalize_name(wanted.name) for _, wanted in needs]
        candidates = self.host.ask(list[_Candidate], "venvs.survey", names)
        return next((c for c in candidates if all(map(c.meets, needs))), None)

    def _need(self, requirement: Requirement) -> Need | None:
        try:
            wanted = Wanted(requirement.pip)
        except InvalidRequirement:
            raise MeasureError(
                f"'{requirement.pip}' is not a pip requirement.", "Write it as, say, 'numpy>=2'."
            ) from None
        is_spared = requirement.unless_tag in self.interpreter.platforms()
        if is_spared or not self.interpreter.applies(wanted):
            return None
        wanted.marker = None
        return requirement, wanted

    def _make(self, needs: list[Need]) -> str:
        self.host.progress(f"Installing {_names(needs)} on {self.host.target.url}")
        folder = self.host.ask(str, "venvs.create")
        try:
            self._install(folder, [need for need in needs if not need[0].optional])
            for need in (need for need in needs if need[0].optional):
                try:
                    self._install(folder, [need])
                except _NotInstalled as error:
                    self.host.log(f"{error}\n")
                    self.host.progress(f"Going on without {_names([need])}, which is optional")
            requested = [str(wanted) for _, wanted in needs]
            return self.host.ask(str, "venvs.finish", folder, requested)
        except MeasureError:
            with suppress(HostLost):
                self.host.call("venvs.discard", folder)
            raise

    def _install(self, folder: str, needs: list[Need]) -> None:
        whole = [wanted for requirement, wanted in needs if requirement.dependencies]
        alone = [wanted for requirement, wanted in needs if not requirement.dependencies]
        there = self._pip(folder, whole, True) or self._pip(folder, alone, False)
        if there is None:
            return
        self.host.log(there)
        self.host.progress(f"Fetching wheels here, since pip on {self.host.target.url} cannot")
        try:
            fetched = wheels.fetch(self.interpreter, whole, alone)
        except (wheels.NoWheel, OSError) as error:
            raise self._not_installed(needs, there, str(error)) from None
        sent = transfer.send(self.host, fetched, fetched[0].parent, "wheels")
        for digest, _ in sent.values():
            self.host.call("venvs.unpack_wheel", folder, digest)

    def _pip(self, folder: str, wanted: list[Wanted], dependencies: bool) -> str | None:
        """Installs with the host's own pip. Returns why that failed, if it did."""
        if not wanted:
            return None
        if not self.interpreter.has_pip:
            return "It has no pip.\n"
        output = self.host.call("venvs.pip_install", folder, [*map(str, wanted)], dependencies)
        return None if output is None else printable(str(output))

    def _not_installed(self, needs: list[Need], there: str, here: str) -> MeasureError:
        markers = self.interpreter.markers
        kind = f"Python {markers.get('python_version')} on {markers.get('platform_machine')}"
        named = [r.remedy for r, wanted in needs if r.remedy and wanted.name in there + here]
        return _NotInstalled(
            f"Cannot install {_names(needs)} on {self.host.target.url} ({printable(kind)[:80]}).\n"
            f"There: {last_lines(there, 1)}\nHere: {last_lines(here, 1)}",
            " ".join(named)
            or "Connect either machine to the internet and run `benchctl deploy` once. "
            "A package without a wheel for that host must be installed into its Python by hand.",
        )


class _NotInstalled(MeasureError):
    """Unlike a full disk or a lost host, this is forgiven for an optional package."""


def _names(needs: list[Need]) -> str:
    return ", ".join(dict.fromkeys(wanted.name for _, wanted in needs))
