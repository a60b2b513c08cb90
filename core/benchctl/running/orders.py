"""Decides which processes a trial needs, and writes the order that each is given."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from benchctl.api.scenario import Process
from benchctl.running.roles import PlacedRole, PlacedRoles
from benchctl.running.workers import TrialWorker
from benchctl_worker.timing.engine import INTERLEAVER


@dataclass(frozen=True)
class RepeatContext:
    """What all orders of one repeat have in common."""

    repeat: int
    first: bool
    seed: int
    session: str


def role_orders(
    stage: PlacedRoles, arm: str, params: Any, occasion: RepeatContext
) -> list[TrialWorker]:
    """One process for each role of one arm."""
    shared = _shared(stage, params, occasion) | {"task": "play"}
    return [
        _player(stage, role, role, {arm: params}, shared | {"function": role})
        for role in stage.positions
    ]


def timed_orders(
    stage: PlacedRoles, arms: Mapping[str, Any], occasion: RepeatContext
) -> list[TrialWorker]:
    """One process for all arms that can share one, and a conductor if that makes several."""
    [role] = stage.positions
    groups: list[tuple[Any, dict[str, Any]]] = []
    for arm, params in arms.items():
        needs = (stage.scenario.process(params, role), getattr(params, "pin", None))
        group = next((members for known, members in groups if known == needs), None)
        if group is None:
            groups.append((needs, group := {}))
        group[arm] = params
    shared = _shared(stage, next(iter(arms.values())), occasion) | {"function": "operation"}
    if len(groups) == 1:
        return [_player(stage, role, role, arms, shared | {"task": "time"})]
    players = [
        _player(stage, f"section{index}", role, members, shared | {"task": "follow"})
        for index, (_, members) in enumerate(groups)
    ]
    conducting = shared | {"task": "conduct", "sections": [player.name for player in players]}
    return [*players, _player(stage, INTERLEAVER, role, {}, conducting)]


def _shared(stage: PlacedRoles, params: Any, occasion: RepeatContext) -> dict[str, Any]:
    return {
        **vars(occasion),
        "token": os.urandom(8).hex(),
        "module": stage.scenario.module,
        "addresses": stage.addresses(params),
    }


def _player(
    stage: PlacedRoles, name: str, role: str, arms: Mapping[str, Any], shared: dict[str, Any]
) -> TrialWorker:
    position = stage.positions[role]
    placement = position.deployed.placement
    every: Sequence[Any] = list(arms.values())
    process = stage.scenario.process(every[0], role) if every else Process()
    order = shared | {
        "role": role,
        "arms": {arm: params.model_dump(mode="json") for arm, params in arms.items()},
        "metrics": {
            metric.name: [metric.unit, metric.better]
            for params in every
            for metric in stage.scenario.metrics_for(params)
        },
        "module_path": placement.module_path,
        "borrowed": position.deployed.borrowed,
        "folder": placement.folder,
        "cache": placement.cache,
        "device": position.target.device(),
    }
    return TrialWorker(name, role, position.host, _python(process, position), process.env, order)


def _python(process: Process, position: PlacedRole) -> str:
    placement = position.deployed.placement
    if process.python is None:
        return placement.python
    if "/" not in process.python and "\\" not in process.python:
        return process.python
    if position.host.target.is_local:
        return os.path.join(placement.folder, os.path.expanduser(process.python))
    return posixpath.join(placement.folder, process.python)
