"""YAML values that know their position. Scalars stay text until a type asks for them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from benchctl_spec.errors import SpecProblem
from benchctl_spec.source import Source

NULLS = ("", "~", "null", "Null", "NULL")
PLACEHOLDER = re.compile(r"\{([A-Za-z_][\w-]*)\}")
#: A value that is taken from the environment when a run starts. PowerShell's have a dollar.
VARIABLE = re.compile(r"(?<!\$)\{env:([A-Za-z_]\w*)\}")


@dataclass(slots=True, eq=False)
class Node:
    """A YAML value, and its position in its source."""

    source: Source
    index: int

    def problem(self, message: str) -> SpecProblem:
        return self.source.problem_at(self.index, message)


@dataclass(slots=True, eq=False)
class Scalar(Node):
    text: str
    #: Written without quotes.
    plain: bool = True


@dataclass(slots=True, eq=False)
class List(Node):
    items: list[Node] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Map(Node):
    values: dict[str, Node] = field(default_factory=dict)
    keys: dict[str, Scalar] = field(default_factory=dict)


def is_null(node: Node | None) -> bool:
    return node is None or (isinstance(node, Scalar) and node.plain and node.text in NULLS)


def found(node: Node) -> str:
    """What stands there, for a message."""
    if not isinstance(node, Scalar):
        return "a list" if isinstance(node, List) else "a mapping"
    if node.plain and not node.text:
        return "nothing"
    return f"'{node.text[:60]}...'" if len(node.text) > 60 else f"'{node.text}'"


def children(node: Node) -> list[Node]:
    if isinstance(node, Map):
        return list(node.values.values())
    return node.items if isinstance(node, List) else []


def scalars(node: Node) -> Iterator[Scalar]:
    """Every scalar value at or below a node."""
    if isinstance(node, Scalar):
        yield node
    for child in children(node):
        yield from scalars(child)


def bare(node: Node) -> object:
    """The content of a node without positions, for comparing two."""
    if isinstance(node, Map):
        return {key: bare(value) for key, value in node.values.items()}
    return node.text if isinstance(node, Scalar) else [bare(item) for item in children(node)]
