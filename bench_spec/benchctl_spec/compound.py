"""The kinds that hold other kinds, and the kind of any type annotation."""

import types
from collections import abc
from dataclasses import dataclass
from enum import Enum
from functools import cache
from pathlib import PurePath
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, PlainValidator, WrapValidator
from pydantic.fields import FieldInfo

from benchctl_spec import kinds
from benchctl_spec.errors import SpecProblems, suggest
from benchctl_spec.kinds import Kind, Schema, show_text
from benchctl_spec.nodes import List, Map, Node, Scalar, is_null

_SCALARS = {bool: kinds.Flag, int: kinds.Integer, float: kinds.Number, str: kinds.Text}
_SEES_INPUT = (BeforeValidator, PlainValidator, WrapValidator)


class ListOf(Kind):
    expected = "a list, such as [a, b]"

    def __init__(self, item: Kind) -> None:
        self.item = item
        self.name = "list" if isinstance(item, kinds.FreeForm) else f"list of {item.name}"

    def read(self, node: Node, label: str, problems: SpecProblems) -> Any:
        if not isinstance(node, List):
            return self.mismatch(node, label, problems)
        return [self.item.read(item, label, problems) for item in node.items]

    def show(self, value: Any) -> str:
        return "[" + ", ".join(map(self.item.show, value)) + "]"

    def schema(self) -> Schema:
        return {"type": "array", "items": self.item.schema()}


class MapOf(Kind):
    name, expected = "mapping", "a mapping"

    def __init__(self, item: Kind) -> None:
        self.item = item

    def read(self, node: Node, label: str, problems: SpecProblems) -> Any:
        if not isinstance(node, Map):
            return self.mismatch(node, label, problems)
        return {key: self.item.read(item, key, problems) for key, item in node.values.items()}

    def show(self, value: Any) -> str:
        entries = (f"{show_text(str(key))}: {self.item.show(item)}" for key, item in value.items())
        return "{" + ", ".join(entries) + "}"

    def schema(self) -> Schema:
        return {"type": "object", "additionalProperties": self.item.schema()}


class ModelKind(Kind):
    """A model inside a model."""

    def __init__(self, model: type[BaseModel]) -> None:
        self.model = model
        self.name = "{" + ", ".join(f.alias or n for n, f in model.model_fields.items()) + "}"
        self.expected = f"a mapping of {self.name[1:-1]}"
        self.in_schema = False

    def read(self, node: Node, label: str, problems: SpecProblems) -> Any:
        if not isinstance(node, Map):
            return self.mismatch(node, label, problems)
        known = parameters(self.model)
        values = {}
        for key, item in node.values.items():
            if key in known:
                values[key] = known[key].kind.read(item, key, problems)
            elif self.model.model_config.get("extra") == "allow":
                values[key] = kinds.FreeForm().read(item, key, problems)
            else:
                problems.add(node.keys[key], f"unknown key '{key}'; {suggest(key, known)}")
        return values

    def show(self, value: Any) -> str:
        given = value if isinstance(value, abc.Mapping) else dict(value)
        entries = (
            f"{key}: {parameter.kind.show(given[parameter.attribute])}"
            for key, parameter in parameters(self.model).items()
            if given.get(parameter.attribute, parameter.field.default) != parameter.field.default
            and not parameter.is_derived
        )
        return "{" + ", ".join(entries) + "}"

    def schema(self) -> Schema:
        if self.in_schema:  # The model contains itself.
            return {"type": "object"}
        self.in_schema = True
        properties = {key: p.schema() for key, p in parameters(self.model).items()}
        self.in_schema = False
        extra = self.model.model_config.get("extra") == "allow"
        return {"type": "object", "properties": properties, "additionalProperties": extra}


class Either(Kind):
    """A union of kinds."""

    def __init__(self, members: list[Kind], nullable: bool) -> None:
        self.members = members
        self.nullable = nullable
        self.name = " or ".join(dict.fromkeys(member.name for member in members))
        self.expected = " or ".join(member.expected for member in members)
        # Beside free text, the choices are still worth offering.
        if all(member.choices or isinstance(member, kinds.Text) for member in members):
            self.choices = tuple(choice for member in members for choice in member.choices)

    def fitting(self, is_list: bool, is_map: bool) -> list[Kind]:
        return [
            member
            for member in self.members
            if isinstance(member, kinds.FreeForm)
            or (isinstance(member, ListOf), isinstance(member, MapOf | ModelKind))
            == (is_list, is_map)
        ]

    def read(self, node: Node, label: str, problems: SpecProblems) -> Any:
        if self.nullable and is_null(node):
            return None
        members = self.fitting(isinstance(node, List), isinstance(node, Map))
        if len(members) == 1:
            return members[0].read(node, label, problems)
        # Text takes any scalar, so it comes last, unless quotes ask for it.
        quoted = isinstance(node, Scalar) and not node.plain
        failures = []
        for member in sorted(members, key=lambda m: isinstance(m, kinds.Text) != quoted):
            attempt = SpecProblems()
            value = member.read(node, label, attempt)
            if not attempt.found:
                return value
            failures.append(list(attempt.found))
        telling = [f for f in failures if isinstance(node, Map) or "ambiguous" in f[0].message]
        if not telling:
            return self.mismatch(node, label, problems)
        fewest = min(telling, key=len)
        problems.extend(fewest)
        return None

    def show(self, value: Any) -> str:
        is_map = isinstance(value, abc.Mapping | BaseModel)
        members = self.fitting(isinstance(value, list | tuple | set | frozenset), is_map)
        if isinstance(value, BaseModel):
            members = [kind_of(type(value))]
        elif len(members) > 1 and not is_map:
            numeric = type(value) in (int, float)
            members = [m for m in members if numeric and isinstance(m, kinds.QuantityKind)]
        return members[0].show(value) if members and value is not None else kinds.show_data(value)

    def schema(self) -> Schema:
        null = [{"type": "null"}] if self.nullable else []
        return {"anyOf": [member.schema() for member in self.members] + null}


class Validated(Kind):
    """A kind whose own validator sees the input first, and so may accept other shapes."""

    def __init__(self, inner: Kind) -> None:
        self.inner, self.name, self.choices = inner, inner.name, inner.choices
        self.expected = f"{'an' if self.name[0] in 'aeiou' else 'a'} {self.name}"

    def read(self, node: Node, label: str, problems: SpecProblems) -> Any:
        attempt = SpecProblems()
        value = self.inner.read(node, label, attempt)
        if not attempt.found:
            return value
        if isinstance(node, Scalar) and not is_null(node):
            return node.text
        return kinds.FreeForm().read(node, label, problems)

    def show(self, value: Any) -> str:
        return self.inner.show(value)

    def schema(self) -> Schema:
        return {"anyOf": [self.inner.schema(), {}]}


def kind_of(annotation: Any) -> Kind:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        if marked := [note for note in arguments[1:] if isinstance(note, Kind)]:
            return marked[-1]
        kind = kind_of(arguments[0])
        return Validated(kind) if any(isinstance(n, _SEES_INPUT) for n in arguments) else kind
    if origin is Literal:
        return kinds.Choice(arguments)
    if origin in (Union, types.UnionType):
        members = [kind_of(member) for member in arguments if member is not types.NoneType]
        return Either(members, nullable=types.NoneType in arguments)
    return _kind_of_class(origin or annotation, arguments)


def _kind_of_class(base: Any, arguments: tuple[Any, ...]) -> Kind:
    if base in _SCALARS:
        return _SCALARS[base]()
    if not isinstance(base, type):
        return kinds.FreeForm()
    if issubclass(base, Enum):
        return kinds.Choice(tuple(base))
    if issubclass(base, BaseModel):
        return _model_kind(base)
    if issubclass(base, PurePath | str | bytes):
        return kinds.Text()
    if issubclass(base, abc.Mapping):
        return MapOf(kind_of(arguments[1] if arguments else Any))
    if issubclass(base, abc.Collection):
        items = [item for item in arguments if item is not ...]
        uniform = items and all(item == items[0] for item in items)
        return ListOf(kind_of(items[0] if uniform else Any))
    return kinds.FreeForm()


@cache
def _model_kind(model: type[BaseModel]) -> ModelKind:
    return ModelKind(model)


@dataclass(frozen=True)
class Parameter:
    """A field of a scenario's parameters, with the kind that reads it."""

    attribute: str
    field: FieldInfo
    kind: Kind

    @property
    def is_derived(self) -> bool:
        """Whether its model works it out from the others, so that nobody writes it."""
        return self.field.json_schema_extra == {"readOnly": True}

    @property
    def default(self) -> str | None:
        """The default as YAML, or None where there is none to show."""
        if self.field.is_required() or self.field.default_factory_takes_validated_data:
            return None
        value = self.field.get_default(call_default_factory=True)
        return None if value is None else self.show(value)

    def show(self, value: Any) -> str:
        """Like the kind's, but defaults and examples may already be text, such as `30 s`."""
        try:
            return self.kind.show(value)
        except (TypeError, ValueError, AttributeError):
            return kinds.show_data(value)

    def schema(self) -> Schema:
        notes = [self.field.description, f"Default: {self.default}." if self.default else None]
        return {**self.kind.schema(), "description": " ".join(filter(None, notes))}


@cache
def parameters(model: type[BaseModel]) -> dict[str, Parameter]:
    """A model's fields, by the names that a spec uses."""
    if not model.__pydantic_fields_complete__:
        model.model_rebuild()
    validators = model.__pydantic_decorators__.field_validators.values()
    early = {name for v in validators if v.info.mode != "after" for name in v.info.fields}
    result = {}
    for name, field in model.model_fields.items():
        kind = kind_of(field.rebuild_annotation())
        kind = Validated(kind) if name in early else kind
        result[field.alias or name] = Parameter(name, field, kind)
    return result
