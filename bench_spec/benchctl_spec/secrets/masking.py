"""Replaces known secrets with masks: in data, in a spec's text, and in what programs print."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from itertools import pairwise, takewhile
from operator import eq, is_
from typing import Any, TypeVar
from urllib.parse import quote, unquote

from pydantic import BaseModel

from benchctl_spec.nodes import PLACEHOLDER
from benchctl_spec.secrets import recognising
from benchctl_spec.secrets.recognising import MASK, is_secret_name, literal_part

T = TypeVar("T")

#: Passwords that are also words of a method. Masking each `postgres` would only give it away.
USUAL = (
    "postgresql password changeme secret example benchmark default mariadb mongodb cassandra "
    "clickhouse elasticsearch rabbitmq minioadmin administrator testing oracle docker ubuntu "
    "raspberry"
)
#: A shorter value is masked only where it is given, and as a word of a program's output.
DISTINCT, DISTINCT_NUMBER = 6, 10
SHORTEST_WORD = 4
#: So many characters at a cut in the output are taken for part of a secret.
FRAGMENT = 8


class Secrets:
    """The secrets of one spec or run, each with its mask."""

    def __init__(self, masks: Mapping[str, str] | None = None, public: str = "") -> None:
        """`public` is text that must stay whole, such as paths and the names of metrics."""
        #: By value.
        self.masks = dict(masks or {})
        #: What each was called, or where it stood.
        self.names: dict[str, None] = {}
        #: The names of those that were given as a mask, as in a spec copied from a report.
        self.given_masked: dict[str, None] = {}
        self._public = f"{USUAL} {public}"
        #: Placeholders that stand in a secret's place.
        self._aliases: set[str] = set()
        self._known_spellings: tuple[int, dict[str, str]] = 0, {}

    def __bool__(self) -> bool:
        return bool(self.masks)

    def __repr__(self) -> str:
        return f"<{len(self.masks)} secrets>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secrets) and self.masks == other.masks

    def learn(self, data: object, *, prose: bool = True) -> None:
        """Notes the secrets among texts, lists and mappings."""
        leaves = dict.fromkeys(_leaves(data, ""))
        aliases = None
        while aliases != len(self._aliases):
            aliases = len(self._aliases)
            for name, text in leaves:
                if self._is_named(name, text):
                    self._note(name, text)
                for found in recognising.places(text, prose=prose):
                    self._note(found.name, found.value)

    def add(self, value: str, mask: str) -> None:
        """A secret, and the parts of it that are secret by themselves."""
        passwords = (found.value for found in recognising.url_passwords(value))
        for part in (value, literal_part(value), *passwords):
            if part:
                self.masks.setdefault(part, mask)

    def keep_apart(self, names: Iterable[str]) -> None:
        """Numbers the masks of the secrets in these names, so that the names still differ."""
        joined = "\n".join(names)
        within = [v for v in self.masks if any(way in joined for way in (v, *_ways(v)))]
        for number, value in enumerate(within[1:], 2):
            self.masks[value] = f"{MASK}{number}"
        self._known_spellings = 0, {}

    def hide(self, data: T, name: str = "") -> T:
        """A copy of texts, collections, models and dataclasses with the secrets masked."""
        hidden: T = map_values(data, self._hide_value, name) if self.masks else data
        return hidden

    def hide_output(self, data: T) -> T:
        """As `hide`, for what a program has said: it may be cut short, and names nothing."""
        hidden: T = map_values(data, self._hide_printed)
        return hidden

    def unfinished(self, text: str) -> int:
        """How many characters at the end of some output may be the start of a secret."""
        lengths = [0]
        for spelling in self._spellings:
            at = max(0, len(text) - len(spelling))
            while (at := text.find(spelling[0], at)) >= 0 and not spelling.startswith(text[at:]):
                at += 1
            lengths.append(len(text) - at if at >= 0 else 0)
        return max(lengths)

    def _is_named(self, name: str, text: str) -> bool:
        return name in self._aliases or is_secret_name(name, text)

    def _note(self, name: str, given: str) -> None:
        self._aliases.update(PLACEHOLDER.findall(given))
        if re.fullmatch(r"(\w+ )?\*{3}\d*\**", given):
            self.given_masked[name] = None
        if (value := literal_part(given)) and value not in self.masks:
            self.masks[value] = MASK
            self.names[name] = None

    def _is_distinct(self, value: str) -> bool:
        least = DISTINCT_NUMBER if value.isdigit() else DISTINCT
        return len(value) >= least and value not in self._public

    @property
    def _spellings(self) -> dict[str, str]:
        """The masks, by each way of writing a secret, the longest first."""
        if self._known_spellings[0] != len(self.masks):
            found = {way: mask for value, mask in self.masks.items() for way in _ways(value)}
            ordered = sorted((found | self.masks).items(), key=lambda pair: -len(pair[0]))
            self._known_spellings = len(self.masks), dict(ordered)
        return self._known_spellings[1]

    def _hide_value(self, name: str, value: str | int) -> str | int:
        text = str(value)
        secret = literal_part(text) if name else None
        if secret and secret in self.masks and self._is_named(name, text):
            return text.replace(secret, self.masks[secret])
        return self._hide_text(text) if isinstance(value, str) else value

    def _hide_text(self, text: str) -> str:
        has_plain_one = False
        for spelling, mask in self._spellings.items():
            if spelling in text:
                if self._is_distinct(spelling):
                    text = text.replace(spelling, mask)
                else:
                    has_plain_one = True
        if has_plain_one:
            given = {found.start: found.value for found in recognising.places(text, prose=False)}
            for alias in self._aliases:
                for match in re.finditer(rf"\b{re.escape(alias)}(?:=|: )([^\s,}}']+)", text):
                    given[match.start(1)] = match[1]
            for start, value in sorted(given.items(), reverse=True):
                if value in self.masks and text.startswith(value, start):
                    text = text[:start] + self.masks[value] + text[start + len(value) :]
        return text

    def _hide_printed(self, _: str, text: str | int) -> str | int:
        if isinstance(text, int):
            return text
        text = self._hide_text(text)
        for spelling, mask in self._spellings.items():
            if self._is_distinct(spelling):
                text = _hide_fragments(text, spelling, mask)
            elif len(spelling) >= SHORTEST_WORD and spelling in text:
                parts = re.split(rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])", text)
                text = mask.join(parts)
        for found in reversed(list(recognising.url_passwords(text))):
            if literal_part(found.value):
                text = text[: found.start] + MASK + text[found.start + len(found.value) :]
        return text


def _ways(value: str) -> Iterator[str]:
    """As a URL, JSON, Python or a shell would quote it, and line by line."""
    yield from (quote(value, safe="", errors="replace"), unquote(value), repr(value)[1:-1])
    yield from (json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1])
    yield value.replace("'", "''")
    for _ in range(2):
        yield (value := value.replace("'", "'\"'\"'"))
    yield from (line.strip() for line in value.splitlines() if len(line.strip()) > 2 * FRAGMENT)


def _hide_fragments(text: str, secret: str, mask: str) -> str:
    """Messages shorten long lines, which leaves the start of a secret, or its end."""
    if len(secret) <= FRAGMENT:
        return text
    for step in (1, -1):
        whole = secret[::step]
        if whole[:FRAGMENT][::step] in text:
            first, *rest = text[::step].split(whole[:FRAGMENT])
            for part in rest:
                after = part[sum(takewhile(bool, map(eq, part, whole[FRAGMENT:]))) :]
                is_cut = not after or after.startswith(("\n", "...", "…"))
                first += mask[::step] + after if is_cut else whole[:FRAGMENT] + part
            text = first[::step]
    return text


def _option_names(items: list[Any] | tuple[Any, ...], name: str) -> Iterator[str]:
    """What each item is called: as the list is, or by the option before it."""
    for before, _ in pairwise([None, *items]):
        is_option = isinstance(before, str) and re.fullmatch(r"--?[\w-]+", before)
        yield str(before) if is_option else name


def _leaves(data: object, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(data, Mapping):
        for key, value in data.items():
            yield from _leaves(value, str(key))
            yield "", str(key)
    elif isinstance(data, list | tuple):
        for item, called in zip(data, _option_names(data, name), strict=True):
            yield from _leaves(item, called)
        if data and all(isinstance(item, str) for item in data) and _takes_password(data):
            yield "", " ".join(data)
    elif isinstance(data, str) or (type(data) is int and data > 99_999):
        yield name, str(data)


def _takes_password(words: list[str] | tuple[str, ...]) -> bool:
    return any(re.search(r"\b(sshpass|curl|mysql|mariadb|redis-cli)", word) for word in words)


def map_values(data: Any, change: Callable[[str, Any], Any], name: str = "") -> Any:
    """Changes each text and whole number, given with its name. What stays is not copied."""
    if type(data) in (str, int):
        return change(name, data)
    if isinstance(data, dict):
        pairs = [(map_values(k, change), map_values(v, change, str(k))) for k, v in data.items()]
        return data if all(k in data and data[k] is v for k, v in pairs) else dict(pairs)
    if type(data) in (list, tuple):
        names = _option_names(data, name)
        items = [map_values(item, change, called) for item, called in zip(data, names, strict=True)]
        return data if all(map(is_, items, data)) else type(data)(items)
    if isinstance(data, BaseModel):
        old = {field: getattr(data, field) for field in type(data).model_fields}
    elif is_dataclass(data) and not isinstance(data, type):
        old = {field.name: getattr(data, field.name) for field in fields(data)}
    else:
        return data
    new = {f: made for f, value in old.items() if (made := map_values(value, change)) is not value}
    if not new:
        return data
    return data.model_copy(update=new) if isinstance(data, BaseModel) else replace(data, **new)
