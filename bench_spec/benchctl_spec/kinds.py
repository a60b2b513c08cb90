"""The kinds of scalar parameter. Each reads a node, shows a value and gives a JSON Schema."""

import json
import math
import re
from collections.abc import Mapping
from enum import Enum
from typing import Any

from benchctl_spec.errors import SpecProblems, closest
from benchctl_spec.nodes import NULLS, List, Map, Node, Scalar, found, is_null
from benchctl_spec.units import NOUNS, UnitError, format_quantity, parse_quantity, split_quantity

Schema = dict[str, Any]

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_CORE_FLAGS = ("true", "True", "TRUE", "false", "False", "FALSE")
_CORE_FLOAT = r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"


class Kind:
    """A type of value in a spec: how it is read, shown and described to an editor."""

    #: What `describe` calls it, and what an error says that it expected.
    name: str
    expected: str
    choices: tuple[str, ...] = ()

    def read(self, node: Node, label: str, problems: SpecProblems) -> Any:
        """The node as a Python value, which means nothing if a problem was added."""
        try:
            if isinstance(node, Scalar) and not is_null(node):
                value = self.parse(node.text)
                if value is not None:
                    return value
            self.mismatch(node, label, problems)
        except UnitError as error:
            problems.add(node, f"{label}: {error}")
        return None

    def mismatch(self, node: Node, label: str, problems: SpecProblems) -> None:
        match = closest(node.text, self.choices) if isinstance(node, Scalar) else None
        hint = f"; did you mean '{match}'?" if match else ""
        problems.add(node, f"{label}: expected {self.expected}, found {found(node)}{hint}")

    def parse(self, text: str) -> Any:
        """The value of a scalar, or None if it is not of this kind."""
        return None

    def show(self, value: Any) -> str:
        """The value as YAML that reads back as the same, also inside brackets."""
        return show_data(value)

    def schema(self) -> Schema:
        return {}


class Text(Kind):
    name = expected = "text"

    def parse(self, text: str) -> str:
        return text

    def show(self, value: Any) -> str:
        return show_text(str(value))

    def schema(self) -> Schema:
        return {"type": ["string", "number", "boolean"]}


class Flag(Kind):
    name = expected = "true or false"
    choices = ("true", "false")

    def parse(self, text: str) -> bool | None:
        return _FLAGS.get(text.strip().lower())

    def schema(self) -> Schema:
        return {"type": "boolean"}


class Integer(Kind):
    name, expected = "integer", "an integer"

    def parse(self, text: str) -> int | None:
        if re.fullmatch(r"0x[0-9a-fA-F]{1,64}|0o[0-7]{1,64}", text):
            return int(text, 0)
        parts = split_quantity(text)
        if parts is None or parts[1] or parts[0].adjusted() > 100:
            return None
        if re.fullmatch(r"[1-9]\d{0,2}\.000", text):
            raise UnitError(f"'{text}' is ambiguous: write {text[:-4]} or {text[:-4]}000")
        return int(parts[0]) if parts[0] == int(parts[0]) else None

    def schema(self) -> Schema:
        return {"type": "integer"}


class Number(Kind):
    name, expected = "number", "a number"

    def parse(self, text: str) -> float | None:
        parts = split_quantity(text)
        return None if parts is None or parts[1] else parse_quantity(text, "count")

    def schema(self) -> Schema:
        return {"type": "number"}


class QuantityKind(Kind):
    """A number with a unit, which is read into the base unit `unit`."""

    def __init__(self, unit: str) -> None:
        self.unit = unit
        self.name, self.example = NOUNS.get(unit, NOUNS["count"])
        self.expected = f"a {self.name} such as {self.example}"

    def parse(self, text: str) -> float:
        return parse_quantity(text, self.unit)

    def show(self, value: Any) -> str:
        return format_quantity(value, self.unit, digits=15)

    def schema(self) -> Schema:
        written = {"type": "string", "pattern": r"^[+-]?\.?[0-9]"}
        return {"anyOf": [written, {"const": 0}], "examples": [self.example]}


class Choice(Kind):
    def __init__(self, values: tuple[Any, ...]) -> None:
        self.values = values
        self.plain = [value.value if isinstance(value, Enum) else value for value in values]
        self.choices = tuple(v if isinstance(v, str) else show_data(v) for v in self.plain)
        self.name = self.expected = "one of " + ", ".join(self.choices)

    def read(self, node: Node, label: str, problems: SpecProblems) -> Any:
        if isinstance(node, Scalar):
            if node.text in self.choices:
                return self.values[self.choices.index(node.text)]
            typed = _FLAGS.get(node.text.lower(), core_value(node.text))
            for value, plain in zip(self.values, self.plain, strict=True):
                if plain == typed and isinstance(plain, bool) == isinstance(typed, bool):
                    return value
        self.mismatch(node, label, problems)
        return None

    def show(self, value: Any) -> str:
        return show_text(value) if type(value) is str else show_data(value)

    def schema(self) -> Schema:
        # An editor types an unquoted `44` as a number, even where the choice is text.
        typed = [core_value(v) for v in self.plain if isinstance(v, str)]
        return {"enum": self.plain + [v for v in typed if v not in self.plain]}


class FreeForm(Kind):
    name = expected = "any value"

    def read(self, node: Node, label: str, problems: SpecProblems) -> Any:
        if isinstance(node, List):
            return [self.read(item, label, problems) for item in node.items]
        if isinstance(node, Map):
            return {key: self.read(item, label, problems) for key, item in node.values.items()}
        assert isinstance(node, Scalar)
        value = core_value(node.text) if node.plain else node.text
        if isinstance(value, float) and not math.isfinite(value):
            problems.add(node, f"{label}: {found(node)} is not finite; quote it if it is text")
        return value


def core_value(text: str) -> Any:
    """An unquoted scalar by the YAML 1.2 core schema, where `no` is text and `010` is ten."""
    if text in NULLS:
        return None
    if text in _CORE_FLAGS:
        return text.lower() == "true"
    if re.fullmatch(r"[-+]?[0-9]{1,4000}", text):
        return int(text)
    if re.fullmatch(r"0x[0-9a-fA-F]{1,3000}|0o[0-7]{1,3000}", text):
        return int(text, 0)
    if re.fullmatch(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)", text):
        return float(text.replace(".", ""))
    return float(text) if re.fullmatch(_CORE_FLOAT, text) else text


def show_text(text: str) -> str:
    safe = re.fullmatch(r"(?:[\w./]|-(?=[\w-]))(?:[\w./+=@%()-]|[ :](?=[\w./-]))*", text)
    return text if safe and text not in NULLS else json.dumps(text, ensure_ascii=False)


def show_data(value: Any) -> str:
    if isinstance(value, Enum):
        return show_data(value.value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{show_data(k)}: {show_data(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(show_data, value)) + "]"
    if value is None or isinstance(value, bool | int | float):
        return json.dumps(value)
    text = str(value)
    return show_text(text) if core_value(text) == text else json.dumps(text)
