"""Text to nodes, from PyYAML's events, so that limits hold before anything large is built."""

import re
from itertools import pairwise
from typing import Any

import yaml

from benchctl_spec.errors import SpecProblems
from benchctl_spec.nodes import PLACEHOLDER, VARIABLE, List, Map, Node, Scalar, bare, is_null
from benchctl_spec.source import Source, plain_typography

MAX_DEPTH = 50
MAX_VALUES = 150_000

_TOO_DEEP = f"a spec may nest at most {MAX_DEPTH} levels deep"
_Parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_TAGS = (None, "!", "tag:yaml.org,2002:str", "tag:yaml.org,2002:seq", "tag:yaml.org,2002:map")
_CONTROL = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]"
_HINTS = (
    ("mapping values are not allowed", "check the indentation, and quote text that holds ': '"),
    ("expected ':'", "write `key: value`, with a space after the colon"),
    ("expected ',' or", "close the bracket, and quote text that holds brackets or braces"),
    ("escape", "put text with backslashes, such as a Windows path, in 'single quotes'"),
    ("hex", "put text with backslashes, such as a Windows path, in 'single quotes'"),
    ("cannot start any token", "put this value in quotes"),
    ("end of stream", "a quote or bracket is never closed"),
    ("", "check the indentation and the quotes"),
)


def compose(source: Source, problems: SpecProblems, start: int = 0) -> Node:
    """The one document from `start` on. Broken YAML raises; lesser faults go to `problems`."""
    if control := re.search(_CONTROL, source.text):
        message = f"the control character U+{ord(control[0]):04X} cannot stand in a spec; delete it"
        raise source.error_at(control.start(), message)
    try:
        return _Composer(source, problems, start).document()
    except yaml.MarkedYAMLError as error:
        if fence := re.search(r"^```", source.text, re.MULTILINE):
            message = "``` is Markdown's code fence, not YAML; delete the lines that start with it"
            raise source.error_at(fence.start(), message) from None
        if tab := re.search(r"^[ -]*\t(?=[ \t]*[^\s#])", source.text, re.MULTILINE):
            if node := _with_tabs_expanded(source, problems):
                return node
            message = "the width of this tab decides what the spec means; indent with spaces"
            raise source.error_at(tab.end() - 1, message) from None
        mark = error.problem_mark
        if mark and "nesting depth" in str(error.problem):
            raise source.error_at(mark.index, _TOO_DEEP) from None
        if mark is None or mark.index >= len(source.text) or "':'" in str(error.problem):
            mark = error.context_mark or mark
        hint = next(hint for words, hint in _HINTS if words in str(error.problem))
        message = f"not valid YAML: {error.problem}; {hint}"
        raise source.error_at(mark.index if mark else 0, message) from None


def _with_tabs_expanded(source: Source, problems: SpecProblems) -> Node | None:
    """The document, if every usual tab width that gives valid YAML gives the same one."""
    readings = []
    for width in (2, 4, 8):
        lines = (re.split(r"(?=[^ \t-])", line, maxsplit=1) for line in source.text.split("\n"))
        text = "\n".join(indent.expandtabs(width) + "".join(rest) for indent, *rest in lines)
        lesser = SpecProblems()
        try:
            readings.append((_Composer(Source(source.name, text), lesser).document(), lesser))
        except yaml.MarkedYAMLError:
            continue
    if not readings or any(bare(node) != bare(readings[0][0]) for node, _ in readings):
        return None
    problems.extend(readings[0][1].found)
    return readings[0][0]


class _Composer:
    def __init__(self, source: Source, problems: SpecProblems, start: int = 0) -> None:
        self.source = source
        self.problems = problems
        self.text = " " * start + plain_typography(source.text[start:])
        self.next_event = _Parser(self.text).get_event
        #: Each anchor's node, with the values and levels that an alias of it adds.
        self.anchors: dict[str, tuple[Node, int, int]] = {}
        self.values = 0
        self.deepest = 0

    def document(self) -> Node:
        root: Node = Scalar(self.source, 0, "")
        while not isinstance(event := self.next_event(), yaml.StreamEndEvent):
            node = self.node(event, 1) if isinstance(event, yaml.NodeEvent) else None
            if node is not None and not is_null(node):
                if not is_null(root):
                    message = "a spec is one YAML document; remove the '---' above"
                    raise self.source.error_at(node.index, message)
                root = node
        return root

    def count(self, index: int, values: int, depth: int) -> None:
        self.values += values
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise self.source.error_at(index, _TOO_DEEP)
        if self.values > MAX_VALUES:
            limit = f"a spec may hold at most {MAX_VALUES:,} values, with every alias expanded"
            raise self.source.error_at(index, limit)

    def node(self, event: Any, depth: int) -> Node:
        index = event.start_mark.index
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                message = (
                    f"no anchor &{event.anchor} ends before this alias; quote it if it is text"
                )
                raise self.source.error_at(index, message)
            node, values, levels = self.anchors[str(event.anchor)]
            self.count(index, values, depth + levels)
            return node
        if event.tag not in _TAGS:
            message = "a spec takes no YAML tags; remove it, or quote the value if it is text"
            self.problems.extend([self.source.problem_at(index, message)])
        values_before, deepest_before, self.deepest = self.values, self.deepest, 0
        if isinstance(event, yaml.ScalarEvent):
            self.count(index, 1, depth - 1)
            node = Scalar(self.source, index, event.value, not event.style and not event.tag)
            if event.style == ">" and re.match(r">\d", self.text[index : index + 2]):
                self.problems.add(node, "YAML reads '>' as the start of a text; use min or max")
        else:
            self.count(index, 1, depth)
            node = self.collection(event, depth)
        if event.anchor:
            self.anchors[event.anchor] = (node, self.values - values_before, self.deepest - depth)
        self.deepest = max(self.deepest, deepest_before)
        return node

    def collection(self, start: Any, depth: int) -> Node:
        index = start.start_mark.index
        items = []
        while not isinstance(event := self.next_event(), yaml.CollectionEndEvent):
            items.append(self.node(event, depth + 1))
        if isinstance(start, yaml.SequenceStartEvent):
            return List(self.source, index, self.unsplit(items) if start.flow_style else items)
        placeholder = PLACEHOLDER.match(self.text, index) or VARIABLE.match(self.text, index)
        if start.flow_style and placeholder:
            return Scalar(self.source, index, placeholder[0])
        return self.mapping(index, items)

    def mapping(self, index: int, items: list[Node]) -> Map:
        result = Map(self.source, index)
        merged: list[Node] = []
        previous: Node | None = None
        for key, value in zip(items[::2], items[1::2], strict=True):
            if not isinstance(key, Scalar):
                self.problems.add(key, "a key must be a name, not a list or a mapping")
            elif isinstance(previous, Scalar) and is_null(value) and _split_number(previous, key):
                # `{rate: 1,000 Hz}` is two entries to YAML. Its author meant one.
                previous.text += "," + key.text
                continue
            elif key.text == "<<" and key.plain:
                merged += value.items if isinstance(value, List) else [value]
            elif key.text in result.keys:
                line = result.keys[key.text].problem("").line
                self.problems.add(key, f"duplicate key '{key.text}', first given on line {line}")
            else:
                result.keys[key.text], result.values[key.text] = key, value
            previous = value
        return self.merge(result, merged) if merged else result

    def merge(self, own: Map, others: list[Node]) -> Map:
        """Merged keys come first, as in PyYAML, which matters for the order of arms."""
        result = Map(self.source, own.index)
        for other in others:
            if not isinstance(other, Map):
                self.problems.add(other, "'<<' merges mappings, such as `<<: *defaults`")
                continue
            result.keys |= other.keys | result.keys
            result.values |= other.values | result.values
        result.keys |= own.keys
        result.values |= own.values
        return result

    def unsplit(self, items: list[Node]) -> list[Node]:
        """`[250,500]` is two numbers, but `[1,000]` and `[1,500, 2,500]` may not be."""
        pairs = [(a, b) for a, b in pairwise(items) if isinstance(a, Scalar)]
        split = [(a, b) for a, b in pairs if isinstance(b, Scalar) and _split_number(a, b)]
        spaced = any(self.text[b.index - 1].isspace() for _, b in pairs)
        halves = set()
        for a, b in split:
            if spaced or re.match(r"0\d|[\d.]+ ?[^\d.eE]", b.text):
                message = (
                    f"'{a.text},{b.text}' is ambiguous: write one number without a comma, "
                    "or two with a space after it"
                )
                self.problems.add(a, message)
                halves.add(b)
        return [item for item in items if item not in halves]


def _split_number(first: Scalar, second: Scalar) -> bool:
    return (
        second.index == first.index + len(first.text) + 1
        and len(first.text) < 40
        and first.plain
        and second.plain
        and second.text[:1].isdigit()
        and first.text.lstrip("+-").replace(",", "").isdigit()
    )
