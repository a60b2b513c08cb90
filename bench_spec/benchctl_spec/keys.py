"""The keys of a spec outside `params`, and how their values are read."""

from collections.abc import Mapping
from typing import Any

from benchctl_spec.errors import SpecProblems, closest, suggest
from benchctl_spec.kinds import Kind, Text
from benchctl_spec.nodes import List, Map, Node, Scalar, found, is_null

SPEC = {
    "name": "Names the runs and their history. Default: the file's name.",
    "description": "What this spec finds out.",
    "plugins": "Python files, relative to the spec, that are loaded as plugins.",
    "targets": "Where each role runs. A role with no target runs local.",
    "project": "How a revision of the git repository that holds the spec is made runnable.",
    "benchmarks": "What to measure.",
}
PROJECT = {
    "build": "A shell command that runs once in each checkout, or with {seed} once per repeat.",
    "python_path": "Folders of the checkout to import from, instead of installing the project.",
    "install": "Whether to install it as a Python project. Default: if it is one.",
    "requirements": "Further Python packages for every revision.",
    "files": "Benchmark files, relative to the spec, that every checkout gets as they are now.",
    "timeout": "When a build is given up. Default: 1 h.",
}
BENCHMARK = {
    "name": "Unique within the spec. Default: the scenario's name.",
    "description": "What this benchmark finds out.",
    "scenario": "The kind of experiment; see `benchctl list scenarios`.",
    "targets": "Where each role runs, in place of the spec's targets.",
    "params": "Parameters that every arm shares.",
    "sweep": "A list of values per parameter. Each combination is a case.",
    "arms": "The options to compare, each with its own parameters. The first is the baseline.",
    "against": "A further arm to compare an arm with, besides the baseline.",
    "repeats": "How many trials of every arm. Leave it out, and benchctl decides.",
    "time_limit": "Without `repeats`: the time per case after which no further repeat starts.",
    "min_repeats": "So many repeats are taken even past the `time_limit`; by default 3.",
    "precision": "Without `repeats`: a case ends once its main figures are known to ± this.",
    "stats": "By metric, the statistic that every figure, test and budget uses.",
    "turns": "The arms of a scenario with roles take turns of this length, such as 50 ms.",
    "budgets": "Limits on metrics, each of which gets a verdict.",
    "headline": "The comparisons that answer the question. They are told first.",
    "labels": "What people read for an arm, a metric or a swept value. JSON keeps the names.",
    "quick": "What --quick changes.",
}
HEADLINE = {
    "arm": "The arm to tell of. Default: the one that changed most.",
    "against": "The arm that it is set against. Default: the baseline.",
    "metric": "The metric to tell of. Default: the main one.",
    "case": "Values of the sweep. Of the cases that have them, the largest change is told.",
}
QUICK = {
    "params": "Parameters that --quick sets.",
    "sweep": "Lists that --quick sweeps instead.",
    "repeats": "The repeats of a --quick run.",
}
BUDGET = {
    "metric": "The metric to limit.",
    "min": "The lowest value that an arm may have.",
    "max": "The highest value that an arm may have.",
    "max_overhead": "How much worse than the baseline an arm may be: a percentage or a quantity.",
    "warn": "A nearer limit. A pass that is not wholly inside it is a warn.",
    "allowance": "A quantity that forgives a relative overhead which is tiny in absolute terms.",
    "arm": "The one arm that this budget covers.",
    "stat": "Replaces the metric's statistic, for this budget.",
    "advisory": "Shows the verdict without counting it.",
}
LIMITS = ("min", "max", "max_overhead")
#: The statistics that can stand for a metric. A budget may limit its spread too.
LEVELS = ("median", "mean", "min", "max", "p50", "p90", "p95", "p99")
STATS = (*LEVELS, "stdev", "cov")


def mapping(node: Node, label: str, problems: SpecProblems) -> Map:
    """The node as a mapping; an empty one if it is null, or wrong and reported."""
    if isinstance(node, Map):
        return node
    if not is_null(node):
        problems.add(node, f"{label}: expected `name: value` pairs, found {found(node)}")
    return Map(node.source, node.index)


def glued(key: str) -> str:
    """A hint for `{rate:5}`, which YAML takes for one long key."""
    name, colon, value = key.partition(":")
    return f"put a space after the colon: `{name}: {value}`" if colon else ""


class KeyedMap:
    """A mapping with known keys. A value that is missing or wrong reads as None."""

    def __init__(
        self, node: Node, label: str, keys: Mapping[str, str], problems: SpecProblems
    ) -> None:
        self.node = mapping(node, label, problems)
        self.problems = problems
        self.malformed = not isinstance(node, Map) and not is_null(node)
        self.values: dict[str, Node] = {}
        for key, value in self.node.values.items():
            if key in keys:
                self.values[key] = value
            elif not (keys is SPEC and key.startswith("x-")):
                self.unknown(key, label, keys)

    def unknown(self, key: str, label: str, keys: Mapping[str, str]) -> None:
        hint = glued(key) or suggest(key, keys)
        if keys is SPEC and key in BENCHMARK and key != "name":
            hint = "it belongs in an entry of `benchmarks`"
        elif (meant := closest(key, keys)) and meant not in self.node.values:
            # Reading on as if it were spelt right shows the errors below it too.
            self.values[meant] = self.node.values[key]
        self.problems.add(self.node.keys[key], f"unknown key '{key}' in {label}; {hint}")

    def place(self, key: str) -> Node:
        return self.node.keys.get(key, self.node)

    def optional(self, key: str, kind: Kind) -> Any:
        if is_null(self.values.get(key)):
            return None
        return kind.read(self.values[key], key, self.problems)

    def text(self, key: str) -> str:
        return (self.optional(key, Text()) or "").strip()

    def require(self, key: str, remedy: str) -> None:
        node = self.values.get(key)
        if not self.malformed and (
            is_null(node) or (isinstance(node, Scalar) and not node.text.strip())
        ):
            self.problems.add(self.place(key), f"'{key}' is missing; {remedy}")

    def mapping(self, key: str) -> Map:
        absent = Scalar(self.node.source, self.node.index, "")
        return mapping(self.values.get(key, absent), key, self.problems)

    def items(self, key: str) -> list[Node]:
        node = self.values.get(key)
        if isinstance(node, List):
            return node.items
        if node is not None and not is_null(node):
            message = f"{key}: expected a list, each entry starting with '- ', found {found(node)}"
            self.problems.add(node, message)
        return []
