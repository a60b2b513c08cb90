"""A benchmark's settings to its cases, each arm validated by the scenario's model."""

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from benchctl_spec.compound import parameters
from benchctl_spec.errors import closest
from benchctl_spec.fields import format_param
from benchctl_spec.nodes import List, Map, Node, Scalar, scalars
from benchctl_spec.resolved import Case
from benchctl_spec.settings import CHECKOUT, Level, Levels, Settings

_BOUNDS = {"gt": "more than", "ge": "at least", "lt": "less than", "le": "at most"}


class Expander:
    """Expands a benchmark's sweep and arms into cases, and notes each arm's metrics."""

    def __init__(self, settings: Settings, place: Node, folder: Path) -> None:
        self.settings = settings
        self.scenario = settings.scenario
        self.model = settings.scenario.params
        self.problems = settings.problems
        #: Where a problem goes that belongs to no one value.
        self.place = place
        self.folder = folder
        self.files: set[str] = set()
        self.reported: set[tuple[object, ...]] = set()
        #: Each arm's metrics, with their units.
        self.metrics: dict[str, dict[str, str]] = {arm: {} for arm in settings.full.arms}
        #: The values that were wrong, if any, so that `metrics` may be incomplete.
        self.wrong: list[Node] = []

    def expand(self, levels: Levels, *, runs: bool, prefix: str = "") -> list[Case]:
        """The cases, if these are the levels that will run. Otherwise they are only checked."""
        cases = []
        for point in itertools.product(*levels.sweep.values()):
            swept = dict(zip(levels.sweep, point, strict=True))
            arms = {}
            for arm, own in levels.arms.items():
                level = levels.params | swept | own | levels.final
                # A --set was chosen to suit the levels that run, and need not suit the other.
                params = self.validate(level, prefix, whole=runs or not self.settings.matched)
                if params is not None:
                    arms[arm] = params
                    self.inspect(arm, params, level)
            if runs and len(arms) == len(levels.arms):
                cases.append(self.case(list(swept), arms))
        return cases

    def case(self, swept: list[str], arms: dict[str, BaseModel]) -> Case:
        if not swept:
            return Case({}, "", arms)
        known = parameters(self.model)
        attributes = {name: known[name].attribute if name in known else name for name in swept}
        baseline = next(iter(arms.values()))
        stored = baseline.model_dump(mode="json", by_alias=False, include={*attributes.values()})
        # A parameter may be left out of the dump while it has its default.
        stored = {name: getattr(baseline, name) for name in attributes.values()} | stored
        values = {name: stored[attribute] for name, attribute in attributes.items()}
        labels = (f"{name}={format_param(self.model, name, v)}" for name, v in values.items())
        return Case(values, ", ".join(labels), arms)

    def validate(self, level: Level, prefix: str, *, whole: bool) -> BaseModel | None:
        values = {name: given.value for name, given in level.items() if given.valid}
        unread = [given.node for given in level.values() if not given.valid]
        try:
            # A stored run's parameters are validated too, and must pass checks that came later.
            params = self.model.model_validate(values, context={"from_spec": True})
        except ValidationError as invalid:
            for error in _telling(invalid.errors(include_url=False)):
                if error["loc"]:
                    self.report(error, level)
                elif whole and not unread and not self.settings.misspelt:
                    self.once(self.place, prefix + _message(error), _message(error))
            self.wrong += unread or [self.place]
            return None
        self.wrong += unread
        return None if unread else params

    def once(self, node: Node, message: str, gist: str = "") -> None:
        """Reports a fault once. A sweep meets it many times, and finding its line is slow."""
        if (node, gist or message) not in self.reported:
            self.reported.add((node, gist or message))
            self.problems.add(node, message)

    def report(self, error: Mapping[str, Any], level: Level) -> None:
        name, *inner = error["loc"]
        given = level.get(name)
        known = parameters(self.model).get(name)
        if given is None or not given.valid:
            if error["type"] != "missing":
                self.once(self.place, f"{name}: {_message(error)}")
            elif given is None and name not in self.settings.misspelt:
                about = f" ({known.field.description})" if known and known.field.description else ""
                self.once(self.place, f"{self.scenario.name} needs the parameter '{name}'{about}")
            return
        node, name = _descend(given.node, name, inner)
        self.wrong.append(given.node)
        bound = next((key for key in _BOUNDS if key in error.get("ctx", ())), None)
        if error["type"] == "missing":
            message = f"'{error['loc'][-1]}' is missing"
        elif bound and isinstance(node, Scalar):
            limit = error["ctx"][bound]
            shown = known.show(limit) if known and not inner else limit
            message = f"must be {_BOUNDS[bound]} {shown}, found {node.text}"
        else:
            message = _message(error)
        self.once(node, f"{name}: {message}")

    def inspect(self, arm: str, params: BaseModel, level: Level) -> None:
        try:
            metrics, files = self.scenario.metrics_for(params), self.scenario.files(params)
        except ValueError as error:
            self.wrong.append(self.place)
            self.once(self.place, str(error))
            return
        self.metrics[arm].update((metric.name, metric.unit) for metric in metrics)
        for file in map(str, files):
            if file not in self.files:
                self.files.add(file)
                self.check_file(file, level)

    def check_file(self, file: str, level: Level) -> None:
        # An absolute path is one on the target, which may be another machine.
        if file.startswith(("/", "~", CHECKOUT)) or Path(file).is_absolute():
            return
        if message := missing_file(self.folder, file):
            named = (s for v in level.values() for s in scalars(v.node) if file in s.text)
            self.problems.add(next(named, self.place), message)


def missing_file(folder: Path, file: str) -> str | None:
    """A message if there is no such file beside the spec."""
    path = folder / file
    match = None
    try:
        if path.exists():
            return None
        match = closest(path.name, (sibling.name for sibling in path.parent.iterdir()))
    except (OSError, ValueError):
        pass
    hint = f"; did you mean '{Path(file).with_name(match).as_posix()}'?" if match else ""
    return f"no file '{file}' (paths are relative to the spec){hint}"


def _descend(node: Node, name: str, steps: Sequence[Any]) -> tuple[Node, str]:
    """The node and the key to which the steps of a pydantic error's location lead."""
    for step in steps:
        if isinstance(node, Map) and step in node.values:
            node, name = node.values[step], step
        elif isinstance(node, List) and isinstance(step, int) and step < len(node.items):
            node = node.items[step]
    return node, name


def _message(error: Mapping[str, Any]) -> str:
    text: str = error["msg"]
    if error["type"] in ("value_error", "assertion_error"):
        return text.partition(", ")[2]
    return text[:1].lower() + text[1:]


def _telling(errors: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
    """The errors worth showing. Of a union's, those of the members whose type the value has."""

    def wrong_type(error: Mapping[str, Any]) -> bool:
        return bool(error["type"].endswith(("_type", "literal_error")))

    explained = {error["loc"][:1] for error in errors if not wrong_type(error)}
    return [e for e in errors if not wrong_type(e) or e["loc"][:1] not in explained]
