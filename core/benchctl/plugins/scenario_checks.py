"""Checks a scenario's declaration, so that a slip in it is named before anything is measured."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel

from benchctl.api.requirement import Requirement
from benchctl.api.scenario import Scenario
from benchctl.model.metrics import Metric


def scenario_name(scenario: Scenario) -> str:
    """Raises TypeError if the declaration could not be planned or stored."""
    if isinstance(scenario, type):
        raise TypeError(f"return {scenario.__name__}(), not the class")
    if not isinstance(scenario, Scenario):
        raise TypeError(f"{type(scenario).__name__} is not a subclass of benchctl.Scenario")
    for attribute in ("name", "module"):
        if not (isinstance(text := getattr(scenario, attribute, None), str) and text):
            raise TypeError(f"{type(scenario).__name__} has no `{attribute}`")
    name = scenario.name
    if scenario.module.endswith(".py"):
        raise TypeError(f"the `module` of {name} is a dotted name, without .py")
    if not (isinstance(scenario.params, type) and issubclass(scenario.params, BaseModel)):
        raise TypeError(f"the `params` of {name} must be a subclass of benchctl.Params")
    if isinstance(scenario.roles, str) or not scenario.roles:
        raise TypeError(f'the `roles` of {name} must be a tuple of names, such as ("main",)')
    if isinstance(scenario.metrics, Metric):
        raise TypeError(f"the `metrics` of {name} must be a tuple; add a comma after its Metric")
    check_items(f"the `metrics` of {name}", scenario.metrics, Metric)
    check_items(f"the `requirements` of {name}", scenario.requirements, Requirement)
    return name


def misspellings(scenario: Scenario) -> Iterator[str]:
    """Yields a warning for each attribute that looks like a misspelt `Scenario` member."""
    bases = [base for base in type(scenario).__mro__ if base.__module__ != Scenario.__module__]
    own = {name for base in bases for name in vars(base) if name[0] != "_"}
    known = {name for name in (*vars(Scenario), *Scenario.__annotations__) if name[0] != "_"}
    for name in sorted(own - known):
        for meant in get_close_matches(name, known - own, n=1, cutoff=0.82):
            yield (
                f"{type(scenario).__name__} has `{name}`, which benchctl never reads. "
                f"Did you mean `{meant}`? If not, start its name with _"
            )


class WrongType(TypeError):
    """A wrong type that these checks found, as against a TypeError of a plugin's own code."""


def check_items(subject: str, items: Any, kind: type) -> None:
    wanted = f"a tuple or list of {kind.__name__}"
    if isinstance(items, str) or not isinstance(items, Sequence):
        raise WrongType(f"{subject} must be {wanted}, not {items!r:.60}")
    for item in items:
        if not isinstance(item, kind):
            nested = isinstance(item, tuple | list)
            found = "another; put a * before it" if nested else f"{item!r:.60}"
            raise WrongType(f"{subject} must be {wanted}, and holds {found}")
