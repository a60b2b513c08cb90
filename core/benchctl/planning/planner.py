"""Spec to plan."""

import random
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from benchctl.api.scenario import Scenario, TimedParams
from benchctl.api.suite import SuiteScenario
from benchctl.errors import UsageError, did_you_mean
from benchctl.model.masked_plans import mask_plan
from benchctl.model.metrics import Metric
from benchctl.model.plan import Plan, PlannedBenchmark, PlannedCase
from benchctl.model.stopping import TIME_LIMIT, StoppingRule
from benchctl.planning.checked_scenario import CheckedScenario
from benchctl.planning.options import Options, split_target
from benchctl.planning.refusals import mask_refusal, spec_text
from benchctl.planning.secrets import refuse_masks
from benchctl.planning.sharing import share_trials
from benchctl.planning.specs import find_spec
from benchctl.plugins.registry import Registry
from benchctl_spec.errors import SpecError
from benchctl_spec.load import load_spec, read_header
from benchctl_spec.resolved import Benchmark, Budget, Case, Spec

#: Seconds. A budget usually saves repeats, and a wrong pass costs more than a wrong figure.
STRETCH, JUDGED_STRETCH = 0.1, 0.25
#: Where every repeat needs builds of its own, no more are taken unless a number is given.
MOST_SEEDED_BUILDS = 20


def make_plan(
    spec: str | Path,
    options: Options | None = None,
    registry: Registry | None = None,
    *,
    load_plugins: bool = True,
    with_budgets: bool = True,
) -> Plan:
    """Validates a spec, given by path or by a shipped spec's name, and plans its run.

    With `load_plugins=False`, no code that the spec names is run.
    """
    [plan] = make_plans(
        [spec], options, registry, load_plugins=load_plugins, with_budgets=with_budgets
    )
    return plan


def make_plans(
    names: Sequence[str | Path],
    options: Options | None = None,
    registry: Registry | None = None,
    *,
    load_plugins: bool = True,
    with_budgets: bool = True,
    text: str | None = None,
) -> list[Plan]:
    """Plans several specs. An option needs to match only one of them.

    `text` is that of a spec which has no file; its name then says only where it would be.
    """
    options, registry = options or Options(), registry or Registry.installed()
    try:
        plans = _make_plans(names, options, registry, load_plugins, with_budgets, text)
    except UsageError as error:
        mask_refusal(error, [text] if text else _texts(names), options.arguments())
        raise error from None
    for plan in plans:
        refuse_masks(plan)
    return [mask_plan(plan) for plan in plans]


def _texts(names: Sequence[str | Path]) -> Iterator[str]:
    for name in names:
        with suppress(UsageError):
            yield spec_text(find_spec(name))


def _make_plans(
    names: Sequence[str | Path],
    options: Options,
    registry: Registry,
    load_plugins: bool,
    with_budgets: bool,
    text: str | None,
) -> list[Plan]:
    loaded, errors = [], []
    for name in names:
        try:
            path = find_spec(name) if text is None else Path(name)
            plugins = read_header(path).plugins if load_plugins and text is None else ()
            own = registry.with_files(plugins)
            spec = load_spec(
                path,
                {name: CheckedScenario(scenario, own) for name, scenario in own.scenarios.items()},
                quick=options.quick,
                overrides=options.overrides,
                ignore_unmatched=len(names) > 1,
                compares_revisions=options.against is not None,
                text=text,
            )
            if not with_budgets:
                spec = replace(spec, benchmarks=[replace(b, budgets=()) for b in spec.benchmarks])
            loaded.append((str(name), spec, own, plugins))
        except (SpecError, UsageError) as error:
            errors.append(error)
    if errors:
        problems = [problem for error in errors for problem in error.problems]
        raise UsageError("\n\n".join(map(str, errors)), problems=problems)
    _check_options_match(options, [(spec, own) for _, spec, own, _ in loaded])
    plans = [_plan(name, spec, options, own, plugins) for name, spec, own, plugins in loaded]
    if options.seconds and not any(b.time_limit for plan in plans for b in plan.benchmarks):
        raise UsageError(
            "--time-limit would change nothing, as every benchmark has a fixed number of repeats",
            "Take `repeats` out of the spec, or add --precision.",
        )
    return [plan for plan in plans if plan.benchmarks]


def _check_options_match(options: Options, specs: list[tuple[Spec, Registry]]) -> None:
    for override in options.overrides:
        if not any(override in spec.overrides for spec, _ in specs):
            raise UsageError(
                f"--set {override} matches no parameter of these specs",
                "`benchctl describe SCENARIO` lists a scenario's parameters.",
            )
    benchmarks = [(b, own.scenarios[b.scenario]) for spec, own in specs for b in spec.benchmarks]
    names = [benchmark.name for benchmark, _ in benchmarks]
    for glob in options.only:
        if not any(matches(name, [glob]) for name in names):
            raise UsageError(f"--only {glob} matches no benchmark", did_you_mean(glob, names))
    if options.turn_seconds and not any(s.takes_turns for _, s in benchmarks):
        raise UsageError("--turns: no scenario of these specs takes turns", "Leave it out.")
    roles = sorted({role for _, scenario in benchmarks for role in scenario.roles})
    for role, _ in map(split_target, options.targets):
        if role is not None and role not in roles:
            raise UsageError(f"--target names the unknown role '{role}'", did_you_mean(role, roles))


def matches(name: str, globs: Sequence[str]) -> bool:
    return any(name == glob or fnmatchcase(name, glob) for glob in globs)


def _plan(
    name: str, spec: Spec, options: Options, registry: Registry, plugins: Sequence[Path]
) -> Plan:
    seed = random.SystemRandom().randrange(2**31) if options.seed is None else options.seed
    chosen = [b for b in spec.benchmarks if not options.only or matches(b.name, options.only)]
    roles = {role for b in spec.benchmarks for role in registry.scenarios[b.scenario].roles}
    applied = replace(
        options,
        targets=[text for text in options.targets if split_target(text)[0] in {None, *roles}],
        overrides=spec.overrides,
        only=[glob for glob in options.only if any(matches(b.name, [glob]) for b in chosen)],
        seed=seed,
    )
    project = None
    if spec.project or spec.names_checkout or options.against or options.revision:
        from benchctl.planning.project import as_revisions, plan_project

        scenarios = [registry.scenarios[b.scenario] for b in chosen]
        has_compiled_suite = any(isinstance(s, SuiteScenario) and s.compiled for s in scenarios)
        project = plan_project(spec, options, has_compiled_suite)
        chosen = [as_revisions(b) if project.compares else b for b in chosen]
    chosen = [_with_overheads(b, options, registry.scenarios[b.scenario]) for b in chosen]
    if options.overhead is not None and chosen and all(len(b.cases[0].arms) < 2 for b in chosen):
        raise UsageError(
            "--threshold limits a change, and there is nothing to compare",
            "Add --against REV, or a second arm.",
        )
    benchmarks = [_plan_benchmark(benchmark, options, registry) for benchmark in chosen]
    for benchmark in benchmarks:
        if project and project.is_seeded and benchmark.time_limit:
            benchmark.repeats = min(benchmark.repeats, MOST_SEEDED_BUILDS)
    return Plan(
        name=spec.name,
        description=spec.description,
        spec_path=str(spec.path.resolve()),
        spec_text=spec.text,
        plugins=[str(path.resolve()) for path in plugins],
        quick=options.quick,
        seed=seed,
        command=shlex.join(["benchctl", "run", name, *applied.arguments()]),
        benchmarks=benchmarks,
        project=project,
    )


def _with_overheads(benchmark: Benchmark, options: Options, scenario: Scenario) -> Benchmark:
    """Adds the budgets of `--threshold`. A lone arm keeps none that needs a baseline."""
    if len(benchmark.cases[0].arms) < 2:
        return replace(benchmark, budgets=[b for b in benchmark.budgets if b.max_overhead is None])
    if options.overhead is None:
        return benchmark
    main = [m.name for m in _metrics(benchmark, scenario) if not (m.secondary or m.hidden)]
    added = [Budget(name, max_overhead=options.overhead, relative=True) for name in main]
    return replace(benchmark, budgets=[*benchmark.budgets, *added])


def _plan_benchmark(benchmark: Benchmark, options: Options, registry: Registry) -> PlannedBenchmark:
    scenario = registry.scenarios[benchmark.scenario]
    turns = benchmark.turns if options.turns is None else options.turn_seconds
    turns = turns if scenario.takes_turns else None
    cases = [_plan_case(c, scenario, bool(benchmark.budgets), turns) for c in benchmark.cases]
    share_trials(cases, benchmark.cases, scenario)
    settings = _shared_settings(scenario, cases)
    given = {
        name for params in benchmark.cases[0].arms.values() for name in params.model_fields_set
    }
    stopping, metrics = _stopping(benchmark, options, cases), _metrics(benchmark, scenario)
    is_suite = isinstance(scenario, SuiteScenario)
    if not options.quick and (options.against or (is_suite and len(cases[0].params) > 1)):
        stopping = stopping.screening(is_suite=is_suite)
    if benchmark.min_repeats and stopping.time_limit and not options.quick:
        most = max(stopping.repeats, benchmark.min_repeats)
        stopping = replace(stopping, repeats=most, min_repeats=benchmark.min_repeats)
    return PlannedBenchmark(
        name=benchmark.name,
        description=benchmark.description,
        scenario=scenario.name,
        method=scenario.method,
        targets=_targets(benchmark, scenario, options, registry),
        metrics=metrics,
        settings=settings,
        defaults=[name for name in settings if name not in given],
        arm_settings=_arm_settings(scenario, cases[0]),
        cases=cases,
        against=dict(benchmark.against),
        budgets=list(benchmark.budgets),
        headline=list(benchmark.headline),
        labels=dict(benchmark.labels),
        stats=_stats(benchmark, metrics),
        turns=turns,
        suite=is_suite,
        repeats=stopping.repeats,
    ).with_stopping(stopping)


def _stopping(benchmark: Benchmark, options: Options, cases: list[PlannedCase]) -> StoppingRule:
    limit = options.seconds or benchmark.time_limit
    if options.share:  # it overrides the spec's own reasons to stop
        if limit is None and benchmark.repeats and not options.quick:
            limit = max(TIME_LIMIT, benchmark.repeats * max(case.seconds for case in cases))
        return StoppingRule.choose(None, limit, options.share, quick=options.quick, judged=False)
    return StoppingRule.choose(
        options.repeats or benchmark.repeats,
        limit,
        None if options.quick else benchmark.precision,
        quick=options.quick,
        judged=any(not budget.advisory for budget in benchmark.budgets),
    )


def _stats(benchmark: Benchmark, metrics: list[Metric]) -> dict[str, str]:
    """Those that the spec chooses, and a budget's mean unless another budget needs the default."""
    stats = dict(benchmark.stats)
    for metric in metrics:
        asked = {budget.stat for budget in benchmark.budgets if budget.metric == metric.name}
        if metric.summary == "proportion":
            if metric.name in stats:
                raise UsageError(
                    f"{benchmark.name}: '{metric.name}' is a proportion, "
                    f"and has no {stats[metric.name]}",
                    "Take it out of `stats`.",
                )
        elif "mean" in asked and (metric.summary == "mean" or not asked & {None, metric.summary}):
            stats.setdefault(metric.name, "mean")
    return stats


def _plan_case(
    case: Case, scenario: Scenario, has_budget: bool, turns: float | None
) -> PlannedCase:
    arms = case.arms.items()
    seconds = list(map(scenario.seconds, case.arms.values()))
    if turns:
        in_turns = [s for s in map(scenario.seconds_in_turns, case.arms.values()) if s is not None]
        seconds, turns = (in_turns, turns) if len(in_turns) == len(arms) else (seconds, None)
    return PlannedCase(
        values=dict(case.values),
        label=case.label,
        texts={name: scenario.format_param(name, value) for name, value in case.values.items()},
        params={arm: params.model_dump(mode="json") for arm, params in arms},
        metrics={arm: [m.name for m in scenario.metrics_for(params)] for arm, params in arms},
        seconds=sum(seconds),
        turns=turns,
        stretch=_stretch(list(case.arms.values()), scenario, has_budget),
    )


def _stretch(arms: list[Any], scenario: Scenario, has_budget: bool) -> float | None:
    """The seconds of each arm's sustained stretch, unless the case is to have none."""
    if any(_asks_for_hot(params) or not scenario.interleaves(params, False) for params in arms):
        return None
    chosen = max(p.sustain or 0 if isinstance(p, TimedParams) else 0 for p in arms)
    return chosen or (JUDGED_STRETCH if has_budget else STRETCH)


def _asks_for_hot(params: Any) -> bool:
    turns_gc_off = "gc" in params.model_fields_set and not params.gc
    return turns_gc_off or bool(getattr(params, "iterations", None) and getattr(params, "trim", 0))


def _metrics(benchmark: Benchmark, scenario: Scenario) -> list[Metric]:
    """All that any arm of any case declares."""
    metrics: dict[str, Metric] = {}
    for params in (params for case in benchmark.cases for params in case.arms.values()):
        for metric in scenario.metrics_for(params):
            known = metrics.setdefault(metric.name, metric)
            if (known.unit, known.better) != (metric.unit, metric.better):
                raise UsageError(
                    f"{benchmark.name}: the metric '{metric.name}' has two units or directions",
                    "Give it the same ones in every arm and case, or use two names.",
                )
    return list(metrics.values())


def _targets(
    benchmark: Benchmark, scenario: Scenario, options: Options, registry: Registry
) -> dict[str, str]:
    given = dict(map(split_target, options.targets))
    urls = {}
    for role in scenario.roles:
        url = urls[role] = given.get(role, given.get(None, benchmark.targets.get(role, "local")))
        target = registry.target(url)
        if target.device() is not None and role not in scenario.device_roles:
            raise UsageError(
                f"{benchmark.name}: the role '{role}' of {scenario.name} cannot run on {url}",
                "That target is a device. Give this role a computer, with --target ROLE=URL.",
            )
        for case in benchmark.cases:
            for params in case.arms.values():
                scenario.check_target(params, role, target)
    return urls


def _arm_settings(scenario: Scenario, case: PlannedCase) -> dict[str, dict[str, str]]:
    every = case.params.values()
    return {
        arm: {
            name: scenario.format_param(name, value)
            for name, value in params.items()
            if any(other.get(name) != value for other in every)
        }
        for arm, params in case.params.items()
    }


def _shared_settings(scenario: Scenario, cases: list[PlannedCase]) -> dict[str, str]:
    first, *others = (params for case in cases for params in case.params.values())
    return {
        name: scenario.format_param(name, value)
        for name, value in first.items()
        if value not in (None, [], {}) and all(other.get(name) == value for other in others)
    }
