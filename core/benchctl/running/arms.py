"""An arm as it is run: its parameters, where its roles are, and its environment."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

from benchctl.api.scenario import Process, Scenario
from benchctl.api.suite import SuiteScenario
from benchctl.api.target import Target
from benchctl.hosts.deployment import HostPaths
from benchctl.hosts.host import Host
from benchctl.hosts.links import link_between
from benchctl.model.results import Link
from benchctl.running.building import Build, RevisionPython
from benchctl_worker.templates import fill


@dataclass(frozen=True)
class Placement:
    """Where one role runs: a connected host that has all that the role needs."""

    target: Target
    host: Host
    paths: HostPaths

    @property
    def path_separator(self) -> str:
        return os.pathsep if self.host.target.is_local else ":"

    def path(self, path: str) -> str:
        """Where a path that the spec names is on the host."""
        if self.host.target.is_local:
            return os.path.normpath(os.path.join(self.paths.folder, os.path.expanduser(path)))
        return posixpath.normpath(posixpath.join(self.paths.folder, path))


@dataclass(frozen=True)
class Arm:
    """One option of a case, ready to be measured."""

    name: str
    scenario: Scenario
    params: Any
    #: By role.
    placements: Mapping[str, Placement]
    #: Set for all its workers, unless the scenario asks for another value.
    env: Mapping[str, str] = field(default_factory=dict)
    #: By role, the build of its revision; and the builds of all the case's arms.
    builds: Mapping[str, Build] = field(default_factory=dict)
    all_builds: Sequence[Build] = ()

    def params_of(self, role: str) -> Any:
        """Its parameters, with `{checkout}` as it is on the role's host."""
        values = self.params.model_dump(mode="json") if self.builds else {}
        if not self.builds or "checkout" in values:
            return self.params
        checkout = {"checkout": self.builds[role].files.checkout}
        # A scenario with placeholders fills them in itself, and knows where they need quotes.
        has_placeholders = self.params.model_config.get("extra") == "allow"
        filled = values | checkout if has_placeholders else fill(values, checkout)
        return self.params.model_validate(filled)

    @property
    def is_suite(self) -> bool:
        return isinstance(self.scenario, SuiteScenario)

    @property
    def interleaves(self) -> bool:
        on_device = any(place.target.device() is not None for place in self.placements.values())
        return self.scenario.interleaves(self.params, on_device)

    def process(self, role: str) -> Process:
        """How the role's worker is started, with its interpreter as the host names it."""
        asked, placement = self.scenario.process(self.params_of(role), role), self.placements[role]
        python = asked.python or placement.paths.python
        if asked.python and ("/" in python or "\\" in python):
            python = placement.path(python)
        env = {**self.env, **asked.env}
        if folders := self.python_path(role):
            env["PYTHONPATH"] = placement.path_separator.join(folders)
        if environment := self.environment(role):
            python, env = environment.python, {"PATH": environment.path, **env}
        alone = asked.alone or bool(self.builds) or self.is_suite
        return replace(asked, python=python, env=env, alone=alone)

    def environment(self, role: str) -> RevisionPython | None:
        """That of its revision, if that has Python code."""
        return self.builds[role].environment if self.builds else None

    def python_path(self, role: str) -> list[str]:
        """The folders of its own PYTHONPATH. A relative one starts at the spec's folder."""
        env = {**self.env, **self.scenario.process(self.params_of(role), role).env}
        placement, named = self.placements[role], env.get("PYTHONPATH", "")
        return [placement.path(path) for path in named.split(placement.path_separator) if path]

    def links(self) -> list[Link]:
        links = []
        for roles in combinations(self.placements, 2):
            hosts = [self.placements[role].host for role in roles]
            first, second = (self.scenario.address(self.params, role) for role in roles)
            link = link_between(hosts[0], hosts[1], (first, second))
            links.append(
                Link(
                    roles=roles,
                    kind=link.kind,
                    speed=link.speed,
                    round_trip=link.round_trip,
                    addresses=link.addresses,
                )
            )
        return links

    def addresses(self) -> dict[str, str]:
        """By role, where the others reach it."""
        addresses = dict.fromkeys(self.placements, "127.0.0.1")
        for link in self.links():
            if link.kind != "loopback" and link.addresses:
                addresses |= zip(link.roles, link.addresses, strict=True)
        return addresses
