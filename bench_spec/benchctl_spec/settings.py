"""The parameters that one benchmark sets, level by level, each read as its declared type."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from benchctl_spec import keys
from benchctl_spec.compound import ListOf, MapOf, parameters
from benchctl_spec.errors import SpecProblems, closest, suggest
from benchctl_spec.kinds import FreeForm
from benchctl_spec.nodes import PLACEHOLDER, List, Map, Node, Scalar, children, found, scalars
from benchctl_spec.overrides import Override
from benchctl_spec.resolved import ScenarioShape

DEFAULT_ARM = "default"
MAX_CASES = 100_000
#: Stands for the checkout of the arm's own revision, in any parameter.
CHECKOUT = "{checkout}"


@dataclass(frozen=True, slots=True)
class GivenValue:
    """A parameter's value, and the place where the spec gives it."""

    node: Node
    value: Any
    #: False if it could not be read, which has been reported.
    valid: bool


Level = dict[str, GivenValue]


@dataclass(frozen=True)
class Levels:
    """The parameters that decide the cases. Later levels win: params, sweep or arm, final."""

    params: Level
    sweep: dict[str, list[GivenValue]]
    arms: dict[str, Level]
    final: Level

    @property
    def size(self) -> int:
        return math.prod(len(values) for values in self.sweep.values())

    def with_values(self, name: str, values: list[GivenValue]) -> "Levels":
        """A copy with a parameter set above all levels so far, which narrows a sweep over it."""
        if name in self.sweep:
            return replace(self, sweep={**self.sweep, name: values})
        return replace(self, final={**self.final, name: values[0]})


class _Spelled(FreeForm):
    """A placeholder's value that goes into text: `1.10` and `010` must stay as they are."""

    def read(self, node: Node, label: str, problems: SpecProblems) -> Any:
        value = super().read(node, label, SpecProblems())
        return node.text if isinstance(node, Scalar) and str(value) != node.text else value


class Settings:
    """Every parameter that a benchmark sets, for a full run and for a quick one."""

    def __init__(
        self,
        scenario: ScenarioShape,
        benchmark: keys.KeyedMap,
        quick: keys.KeyedMap,
        overrides: Sequence[Override],
    ) -> None:
        self.scenario = scenario
        self.problems = benchmark.problems
        declared = parameters(scenario.params).items()
        self.kinds = {name: p.kind for name, p in declared}
        #: Parameters that were probably meant by a name reported as unknown.
        self.misspelt: set[str] = set()
        params, sweep, arms = map(benchmark.mapping, ("params", "sweep", "arms"))
        quick_params, quick_sweep = quick.mapping("params"), quick.mapping("sweep")
        arm_maps = {
            name: keys.mapping(node, f"arm '{name}'", self.problems)
            for name, node in arms.values.items()
        }
        levels = [params, sweep, quick_params, quick_sweep, *arm_maps.values()]
        given = {name for level in levels for name in level.keys} | {o.key.text for o in overrides}
        self.lacking = [n for n, p in declared if p.field.is_required() and n not in given]
        self.placeholders = scenario.params.model_config.get("extra") == "allow"
        values = [entry for level in levels for entry in level.values.items()]
        values += [(override.key.text, override.value) for override in overrides]
        if self.placeholders:
            self.add_placeholders(values)
        texts = (scalar.text for _, node in values for scalar in scalars(node))
        self.names_checkout = "checkout" not in given and any(CHECKOUT in text for text in texts)

        arm_levels = {name: self.level(node) for name, node in arm_maps.items()}
        self.full = Levels(
            self.level(params), self.sweep(sweep), arm_levels or {DEFAULT_ARM: {}}, {}
        )
        self.forbid_both(sweep)
        self.forbid_both(quick_sweep)
        self.quick = replace(self.full, sweep=self.full.sweep | self.sweep(quick_sweep))
        #: The swept values of both kinds of run, before any `--set`.
        self.written = {
            name: self.full.sweep.get(name, []) + given for name, given in self.quick.sweep.items()
        }
        self.set_quick(quick_params, quick_sweep)
        self.matched = [o for o in overrides if o.key.text in self.kinds]
        for override in self.matched:
            self.apply(override)

    def set_quick(self, params: Map, sweep: Map) -> None:
        for name, given in self.level(params).items():
            key = params.keys[name]
            if name in sweep.keys:
                self.problems.add(key, f"'{name}' is in quick's params and its sweep; keep one")
            elif self.may_set(key):
                self.quick = self.quick.with_values(name, [given])

    def add_placeholders(self, values: list[tuple[str, Node]]) -> None:
        declared = dict(self.kinds)
        for parameter, node in values:
            kind = declared.get(parameter)
            free = isinstance(kind.item if isinstance(kind, ListOf | MapOf) else kind, FreeForm)
            for scalar in scalars(node):
                for name in PLACEHOLDER.findall(scalar.text):
                    if name in declared:
                        continue
                    if free and scalar.text == f"{{{name}}}":
                        self.kinds.setdefault(name, FreeForm())
                    else:
                        self.kinds[name] = _Spelled()

    def read(self, name: str, node: Node, problems: SpecProblems | None = None) -> GivenValue:
        problems = problems or self.problems
        before = problems.reports
        value = self.kinds[name].read(node, name, problems)
        return GivenValue(node, value, valid=problems.reports == before)

    def known(self, level: Map) -> dict[str, Node]:
        for name, key in level.keys.items():
            if name not in self.kinds:
                self.misspelt.add(self.meant(name.partition(":")[0]) or name)
                message = f"unknown parameter '{name}' of {self.scenario.name}; {self.hint(name)}"
                self.problems.add(key, message)
        return {name: node for name, node in level.values.items() if name in self.kinds}

    def meant(self, name: str) -> str | None:
        """The parameter that an unknown name probably stands for."""
        close = closest(name, self.kinds)
        # Short names are alike by chance: `cmd` is nearer to `cwd`, but stands for `run`.
        if len(self.lacking) == 1 and name not in keys.BENCHMARK and (not close or len(name) <= 3):
            return self.lacking[0]
        return close

    def hint(self, name: str) -> str:
        if name in keys.BENCHMARK:
            return "it is a key of the benchmark, at the level of `scenario`"
        if (meant := self.meant(name)) in self.lacking and ":" not in name:
            return f"did you mean '{meant}', which it needs?"
        if self.placeholders and not closest(name, self.kinds) and ":" not in name:
            return f"{suggest(name, self.kinds)}, or a name that some value uses as {{{name}}}"
        return keys.glued(name) or suggest(name, self.kinds)

    def level(self, level: Map) -> Level:
        return {name: self.read(name, node) for name, node in self.known(level).items()}

    def sweep(self, level: Map) -> dict[str, list[GivenValue]]:
        return {name: self.swept(name, node) for name, node in self.known(level).items()}

    def swept(self, name: str, node: Node) -> list[GivenValue]:
        if not isinstance(node, List) or not node.items:
            what = "an empty list" if isinstance(node, List) else found(node)
            self.problems.add(node, f"{name}: a sweep takes a list such as [a, b], found {what}")
            return [GivenValue(node, None, valid=False)]
        if len(node.items) > MAX_CASES:  # Refused for its size, so not worth reading.
            return [GivenValue(node, None, valid=False)] * len(node.items)
        values = [self.read(name, item) for item in node.items]
        seen = set()
        for given in values:
            if given.valid and repr(given.value) in seen:
                self.problems.add(given.node, f"{name}: this value is already in the sweep")
            seen.add(repr(given.value))
        return values

    def forbid_both(self, sweep: Map) -> None:
        for name, key in sweep.keys.items():
            if arm := next((arm for arm, level in self.full.arms.items() if name in level), None):
                message = f"'{name}' is both swept and set by the arm '{arm}'; keep one of the two"
                self.problems.add(key, message)

    def may_set(self, key: Scalar) -> bool:
        """Whether the arms agree on a parameter. If not, setting it would make them alike."""
        name, arms = key.text, self.full.arms.values()
        values = {repr(level[name].value) if name in level else None for level in arms}
        if len(values) > 1:
            message = f"the arms vary '{name}', so it cannot be set for all of them; edit the arms"
            self.problems.add(key, message)
        return len(values) == 1

    def apply(self, override: Override) -> None:
        if not self.may_set(override.key):
            return
        name, node = override.key.text, override.value
        values = self.swept(name, node) if self.is_sweep(name, node) else [self.read(name, node)]
        self.full = self.full.with_values(name, values)
        self.quick = self.quick.with_values(name, values)

    def is_sweep(self, name: str, node: Node) -> bool:
        """Whether a `--set` is a new sweep, and not one value of a parameter that takes lists."""
        if name not in self.full.sweep or not isinstance(node, List):
            return False
        lists = any(children(given.node) for given in self.full.sweep[name])
        free = isinstance(self.kinds[name], FreeForm) and not lists
        return free or not self.read(name, node, SpecProblems()).valid
