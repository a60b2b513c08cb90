"""Reads one entry of `benchmarks`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from benchctl_spec import keys
from benchctl_spec.budgets import read_budget
from benchctl_spec.cases import Expander
from benchctl_spec.errors import SpecProblems, suggest
from benchctl_spec.headlines import read_headline, read_labels
from benchctl_spec.kinds import Choice, Integer, QuantityKind, Text
from benchctl_spec.nodes import Map, Node, Scalar, is_null
from benchctl_spec.overrides import Override
from benchctl_spec.resolved import Benchmark, ScenarioShape
from benchctl_spec.settings import Settings

MAX_REPEATS = 100_000
SHORTEST_TURN, LONGEST_TURN = 0.001, 60.0
TURN_RANGE = "a turn lasts from 1 ms to 60 s, and 50 ms suits most"


class Entry:
    """A benchmark that has been read, but whose cases are not yet expanded."""

    def __init__(
        self,
        node: Node,
        scenarios: Mapping[str, ScenarioShape],
        overrides: Sequence[Override],
        problems: SpecProblems,
    ) -> None:
        self.problems = problems
        self.section = section = keys.KeyedMap(node, "a benchmark", keys.BENCHMARK, problems)
        self.quick = keys.KeyedMap(section.mapping("quick"), "quick", keys.QUICK, problems)
        section.require("scenario", "`benchctl list scenarios` shows the choice")
        scenario = section.text("scenario")
        self.name = read_name(section) or scenario
        self.description = section.text("description")
        self.repeats, self.quick_repeats = _repeats(section), _repeats(self.quick)
        self.time_limit = section.optional("time_limit", QuantityKind("s"))
        if self.time_limit is not None and self.time_limit <= 0:
            problems.add(section.values["time_limit"], "time_limit: must be more than 0 s")
        self.min_repeats = _repeats(section, "min_repeats")
        self.precision = _precision(section)
        self.turns = section.optional("turns", QuantityKind("s"))
        if self.turns is not None and not SHORTEST_TURN <= self.turns <= LONGEST_TURN:
            problems.add(section.values["turns"], f"turns: {TURN_RANGE}")
        for arm in section.mapping("arms").keys.values():
            _check_name(arm, problems)
        self.settings: Settings | None = None
        if scenario in scenarios:
            mine = [o for o in overrides if o.benchmark in (None, self.name)]
            self.settings = Settings(scenarios[scenario], section, self.quick, mine)
            if self.turns and not getattr(scenarios[scenario], "takes_turns", False):
                message = (
                    f"turns: {scenario} decides for itself how its arms alternate; leave it out"
                )
                problems.add(section.values["turns"], message)
        elif scenario:
            message = f"unknown scenario '{scenario}'; {suggest(scenario, scenarios)}"
            problem = section.values["scenario"].problem(message)
            problems.extend([replace(problem, unknown_scenario=True)])

    def resolve(
        self, folder: Path, targets: Mapping[str, str], *, quick: bool, revisions: bool
    ) -> Benchmark | None:
        """With `revisions`, a lone arm may have an overhead: that over its other revision."""
        settings = self.settings
        if settings is None:
            return None
        section, scenario = self.section, settings.scenario
        expander = Expander(settings, section.place("params"), folder)
        if settings.quick == settings.full:
            cases = expander.expand(settings.full, runs=True)
        else:
            full_cases = expander.expand(settings.full, runs=not quick)
            quick_cases = expander.expand(settings.quick, runs=quick, prefix="with --quick: ")
            cases = quick_cases if quick else full_cases
        budgets = [read_budget(node, expander, revisions) for node in section.items("budgets")]
        running = settings.quick if quick else settings.full
        headline = [read_headline(n, expander, running, cases) for n in section.items("headline")]
        own = read_targets(section.mapping("targets"), scenario.roles, self.problems)
        return Benchmark(
            name=self.name,
            description=self.description,
            scenario=scenario.name,
            targets={role: url for role, url in targets.items() if role in scenario.roles} | own,
            cases=tuple(cases),
            against=self.against(list(settings.full.arms)),
            repeats=(quick and self.quick_repeats) or self.repeats,
            time_limit=self.time_limit,
            budgets=tuple(budget for budget in budgets if budget),
            precision=self.precision,
            stats=self.stats(expander),
            turns=self.turns,
            min_repeats=self.min_repeats,
            headline=tuple(headline),
            labels=read_labels(section.mapping("labels"), expander),
        )

    def stats(self, expanded: Expander) -> dict[str, str]:
        chosen = self.section.mapping("stats")
        known = dict.fromkeys(name for metrics in expanded.metrics.values() for name in metrics)
        for name, key in chosen.keys.items():
            if name not in known and not expanded.wrong:
                hint = keys.glued(name) or suggest(name, known)
                self.problems.add(key, f"stats: no arm measures '{name}'; {hint}")
        return {
            name: Choice(keys.LEVELS).read(node, name, self.problems)
            for name, node in chosen.values.items()
            if name in known
        }

    def against(self, arms: list[str]) -> dict[str, str]:
        pairs, choice = self.section.mapping("against"), Choice(tuple(arms))
        result = {}
        for name, key in pairs.keys.items():
            choice.read(key, "against", self.problems)
            result[name] = choice.read(pairs.values[name], "against", self.problems)
            if result[name] == name:
                self.problems.add(pairs.values[name], "an arm cannot be compared with itself")
        return result


def read_name(section: keys.KeyedMap) -> str:
    node = section.values.get("name")
    if isinstance(node, Scalar) and node.text:
        _check_name(node, section.problems)
    return section.text("name")


def _check_name(node: Scalar, problems: SpecProblems) -> None:
    name = node.text.strip()
    if not name or len(name) > 200 or not "".join(name.split(" ")).isprintable():
        problems.add(node, "a name is one line of 1 to 200 visible characters")


def read_targets(node: Map, roles: Sequence[str] | None, problems: SpecProblems) -> dict[str, str]:
    """Each role's target URL. `roles` is None where they are not all known."""
    for role, key in node.keys.items():
        if roles is not None and role not in roles:
            problems.add(key, f"unknown role '{role}'; {keys.glued(role) or suggest(role, roles)}")
    return {
        role: Text().read(url, role, problems)
        for role, url in node.values.items()
        if roles is None or role in roles
    }


def _precision(section: keys.KeyedMap) -> float | None:
    precision: float | None = section.optional("precision", QuantityKind("ratio"))
    if precision is not None and not 0 < precision < 1:
        message = "precision: must be above 0% and below 100%, such as 2%"
        section.problems.add(section.values["precision"], message)
    elif precision is not None and not is_null(section.values.get("repeats")):
        message = (
            "precision decides the number of repeats, which `repeats` fixes; keep one of the two"
        )
        section.problems.add(section.place("precision"), message)
    return precision


def _repeats(section: keys.KeyedMap, key: str = "repeats") -> int | None:
    repeats: int | None = section.optional(key, Integer())
    if repeats is not None and not 1 <= repeats <= MAX_REPEATS:
        message = f"{key}: must be from 1 to {MAX_REPEATS}; leave it out, and benchctl decides"
        section.problems.add(section.values[key], message)
    return repeats
