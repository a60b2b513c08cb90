"""Profiles the arms of a stored run, in trials of their own that no figure of the run rests on."""

from __future__ import annotations

import os
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from benchctl.analysis.profiles import function_changes, mean_profile
from benchctl.errors import MeasureError, UsageError, did_you_mean
from benchctl.hosts.pool import HostPool
from benchctl.model.explanation import Explanation, Profile, Unseen
from benchctl.model.masked_plans import revealed, secrets_of
from benchctl.model.plan import PlannedBenchmark
from benchctl.planning.planner import matches
from benchctl.planning.secrets import kept_out_of_errors, run_secrets
from benchctl.plugins.registry import Registry
from benchctl.running.building import Builder
from benchctl.running.orders import plain_context
from benchctl.running.placing import PlacedBenchmark
from benchctl.running.trials import run_trials
from benchctl.store import Run

REPEATS, STRETCH = 10, 0.2
NO_CALLS = (
    "its work is not a call of Python code in benchctl's worker, which is all that is sampled"
)


class _CannotSee(Exception):
    """Holds the reason."""


def explain(
    run: Run,
    only: str | Sequence[str] = (),
    *,
    repeats: int = REPEATS,
    registry: Registry | None = None,
    on_progress: Callable[[str], None] = lambda _: None,
) -> Explanation:
    """Finds the functions in which a run's arms differ, and keeps that with the run.

    `only` holds globs on benchmarks' names. What was found earlier of the others stays.
    """
    plan, only = run.plan, [only] if isinstance(only, str) else only
    if run.record.source:
        raise UsageError(
            f"the run {run.id} was imported, so benchctl does not have its code",
            "Profiling needs a run of a spec.",
        )
    names = [benchmark.name for benchmark in plan.benchmarks]
    for glob in only:
        if not any(matches(name, [glob]) for name in names):
            raise UsageError(f"--only {glob} matches no benchmark", did_you_mean(glob, names))
    registry = (registry or Registry.installed()).with_files(plan.plugins)
    secrets = run_secrets(plan)
    pool = HostPool(registry, lambda _: None, lambda line: on_progress(secrets.hide(line)))
    explainer = _Explainer(run, registry, pool, repeats, on_progress)
    found = Explanation(run=run.id, repeats=repeats)
    try:
        for benchmark in revealed(plan).benchmarks:
            if only and not matches(benchmark.name, only):
                continue
            try:
                with kept_out_of_errors(secrets):
                    explainer.add(benchmark, found)
            except _CannotSee as reason:
                found.unseen.append(Unseen(benchmark=benchmark.name, reason=str(reason)))
    finally:
        pool.close()
    found = secrets.hide(found)
    found.functions.sort(key=lambda function: -abs(function.difference))
    run.keep_explanation(found)
    return found


@dataclass
class _Explainer:
    """Takes the profiling trials of one run."""

    run: Run
    registry: Registry
    pool: HostPool
    repeats: int
    on_progress: Callable[[str], None]

    def add(self, benchmark: PlannedBenchmark, found: Explanation) -> None:
        plan, scenario = revealed(self.run.plan), self.registry.scenario(benchmark.scenario)
        given = (params for case in benchmark.cases for params in case.params.values())
        on_device = any(self.registry.target(url).device() for url in benchmark.targets.values())
        if not all(
            scenario.interleaves(scenario.params.model_validate(p), on_device) for p in given
        ):
            raise _CannotSee(NO_CALLS)
        builder = Builder(plan.project, lambda *_: None) if plan.project else None
        placed = PlacedBenchmark(benchmark, plan.folder, self.registry, self.pool, builder)
        notable = self._notable_cases(benchmark) if benchmark.suite else None
        for index, case in enumerate(benchmark.cases):
            if notable is not None and case.label not in notable:
                continue
            self.on_progress(f"Profiling {benchmark.name} {case.label}".strip())
            try:
                taken = [self._repeat(benchmark, placed, index, n) for n in range(self.repeats)]
            except _CannotSee as reason:
                if not benchmark.suite:
                    raise
                unseen = Unseen(benchmark=benchmark.name, reason=f"in {case.label}, {reason}")
                found.unseen.append(unseen)
                continue
            baseline, *others = by_arm = [[repeat[arm] for repeat in taken] for arm in case.params]
            found.profiles += map(mean_profile, by_arm)
            for other in others:
                found.functions += function_changes(baseline, other)

    def _notable_cases(self, benchmark: PlannedBenchmark) -> set[str]:
        """Of a suite whose arms are compared, only those that changed are worth the time."""
        rows = self.run.result().rows(benchmark=benchmark.name)
        if any(row.versus for row in rows):
            rows = [row for row in rows if row.versus and row.versus.change in ("better", "worse")]
        return {row.case_label for row in rows}

    def _repeat(
        self, benchmark: PlannedBenchmark, placed: PlacedBenchmark, index: int, number: int
    ) -> dict[str, Profile]:
        chance, case = random.Random(), benchmark.cases[index]
        arms = placed.arms(index, number, chance)
        context = plain_context(f"explain-{os.getpid()}", number, chance.getrandbits(31))
        context["stretch"], context["profile"] = max(STRETCH, case.stretch or 0), True
        order = chance.sample(arms, len(arms))
        collector = run_trials(benchmark, case, order, True, context, lambda *_: None)
        for role, checksums in collector.checksums.items():
            url = secrets_of(self.run.plan).hide(benchmark.targets[role])
            known = self.run.record.checksums.get(url, {})
            if changed := [path for path, sum in checksums.items() if known.get(path, sum) != sum]:
                raise MeasureError(
                    f"{', '.join(changed[:3])} has changed since the run {self.run.id}",
                    "Run the spec again, and explain that run.",
                )
        place = {"benchmark": benchmark.name, "case": case.values, "case_label": case.label}
        profiles = {}
        for arm, header in collector.headers.items():
            noted = header.notes.get("profile", NO_CALLS)
            if not isinstance(noted, dict):
                raise _CannotSee(str(noted))
            profiles[arm] = _checked({**noted, **place, "arm": arm})
        return profiles


def _checked(noted: dict[str, object]) -> Profile:
    """What a worker sends is data to be checked."""
    try:
        profile = Profile.model_validate(noted)
    except ValidationError:
        raise _CannotSee("its scenario notes a `profile` of its own") from None
    known = range(len(profile.functions))
    profile.stacks = [(s, own) for s, own in profile.stacks if s and all(at in known for at in s)]
    if profile.seconds <= 0:
        raise _CannotSee("no sample fell within its calls")
    return profile
