"""`--set [BENCHMARK.]NAME=VALUE`."""

from dataclasses import dataclass

from benchctl_spec.compose import compose
from benchctl_spec.errors import SpecError, SpecProblems
from benchctl_spec.nodes import Node, Scalar
from benchctl_spec.source import Source


@dataclass(frozen=True, eq=False)
class Override:
    """One `--set`, parsed."""

    text: str
    benchmark: str | None
    key: Scalar
    value: Node


def parse_override(text: str, problems: SpecProblems) -> Override | None:
    source = Source("--set", text)
    left, equals, right = text.partition("=")
    benchmark, _, name = left.strip().rpartition(".")
    key = Scalar(source, 0, name)
    if not equals or not name:
        problems.add(key, "expected [BENCHMARK.]NAME=VALUE, such as --set duration=5s")
        return None
    start = len(left) + 1
    value: Node = Scalar(source, start, right.strip())
    if right.lstrip().startswith(("[", "{", '"', "'")):
        lesser = SpecProblems()
        try:
            value = compose(source, lesser, start)
            problems.extend(lesser.found)
        except SpecError:
            # Such as `"my program" --fast`. Where text will not do, the parameter says so.
            pass
    return Override(text, benchmark or None, key, value)
