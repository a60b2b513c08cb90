"""Decides which workers a trial needs, and writes the order that each is given."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from benchctl.api.scenario import Process
from benchctl.running.arms import Arm
from benchctl.running.workers import TrialWorker

if TYPE_CHECKING:
    from benchctl_worker.messages import Order, RepeatContext, Task

SERVER = "server"


def plain_context(session: str, repeat: int = 0, seed: int = 0) -> RepeatContext:
    """The context of a repeat that has no stretch, turns, profile or allowance."""
    return {
        "repeat": repeat,
        "first": repeat == 0,
        "seed": seed,
        "session": session,
        "stretch": None,
        "turns": None,
        "profile": False,
        "allowance": None,
    }


def role_workers(arms: Sequence[Arm], context: RepeatContext) -> list[TrialWorker]:
    """One worker for each role of each arm."""
    tokens = {arm.name: os.urandom(8).hex() for arm in arms}
    return [
        replace(_worker(role, "role", role, [arm], context, tokens[arm.name]), arm=arm.name)
        for arm in arms
        for role in arm.placements
    ]


def timing_workers(arms: Sequence[Arm], context: RepeatContext) -> list[TrialWorker]:
    """One worker for all arms that can share one."""
    [role], token = arms[0].placements, os.urandom(8).hex()
    groups = [[arm] for arm in arms] if context["stretch"] else _sharing_a_process(arms, role)
    if len(groups) == 1:
        only = _worker(role, "time", role, arms, context, token)
        return [
            replace(only, again=not (context["stretch"] or arms[0].builds or only.order["suite"]))
        ]
    return [
        _worker(f"arms{index}", "serve", role, group, context, token)
        for index, group in enumerate(groups)
    ]


def server_workers(arms: Sequence[Arm], context: RepeatContext) -> list[TrialWorker]:
    """One worker for each server that the arms need. A revision's Python may be what runs it."""
    role = next(iter(arms[0].placements))
    sharing: dict[tuple[str, str, str | None], list[Arm]] = {}
    for arm in arms:
        if name := arm.scenario.server(arm.params_of(role)):
            own, usual = arm.environment(role), arm.placements[role].paths.python
            key = (name, own.python, own.path) if own else (name, usual, None)
            sharing.setdefault(key, []).append(arm)
    workers = []
    for (_, python, path), group in sharing.items():
        worker = _worker(SERVER, "server", role, group, context, os.urandom(8).hex())
        worker.order["python_path"] = []
        workers.append(replace(worker, process=Process(python, {"PATH": path} if path else {})))
    return workers


def finding_workers(arms: Sequence[Arm], context: RepeatContext) -> list[TrialWorker]:
    """One worker for each arm of a suite, to list its benchmarks."""
    [role] = arms[0].placements
    return [_worker(arm.name, "find", role, [arm], context, "") for arm in arms]


def _sharing_a_process(arms: Sequence[Arm], role: str) -> list[list[Arm]]:
    needs = [(a.placements[role], a.process(role), getattr(a.params, "pin", None)) for a in arms]
    groups: dict[int | str, list[Arm]] = {}
    for arm, own in zip(arms, needs, strict=True):
        groups.setdefault(arm.name if own[1].alone else needs.index(own), []).append(arm)
    return list(groups.values())


def _worker(
    name: str, task: Task, role: str, arms: Sequence[Arm], context: RepeatContext, token: str
) -> TrialWorker:
    scenario, placement = arms[0].scenario, arms[0].placements[role]
    build, environment = arms[0].builds.get(role), arms[0].environment(role)
    order: Order = {
        **context,
        "task": task,
        "role": role,
        "token": token,
        "arms": {arm.name: arm.params_of(role).model_dump(mode="json") for arm in arms},
        "metrics": {
            metric.name: (metric.unit, metric.better)
            for arm in arms
            for metric in scenario.metrics_for(arm.params)
        },
        "module": scenario.module,
        "module_paths": placement.paths.modules,
        "suite": arms[0].is_suite,
        "ahead": [],
        "own_python": bool(scenario.process(arms[0].params, role).python or environment),
        "python_path": arms[0].python_path(role),
        "default_python": placement.paths.python,
        "folder": placement.paths.folder,
        "cache": placement.paths.cache,
        "checkout": build.files.checkout if build else None,
        "device": placement.target.device(),
        "addresses": arms[0].addresses(),
    }
    return TrialWorker(name, role, placement.host, arms[0].process(role), order)
