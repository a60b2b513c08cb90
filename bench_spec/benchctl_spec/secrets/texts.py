"""Masks the secrets in a spec's text or a command line, and leaves the rest as it was typed."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import yaml

from benchctl_spec.nodes import PLACEHOLDER
from benchctl_spec.secrets.masking import Secrets
from benchctl_spec.secrets.recognising import may_hold_secret
from benchctl_spec.source import plain_typography

_Parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
#: The keys under these are arms, metrics or roles, which may well be called `token`.
_NAME_TO_NAME = ("against", "labels", "stats", "targets")


class _Value(NamedTuple):
    """A scalar of a YAML text, and the key that it stands under."""

    name: str
    text: str
    start: int
    end: int


def mask_spec(text: str) -> str:
    """A spec's text with its secrets masked, in comments too. It need not be valid."""
    secrets = Secrets()
    learn_spec(text, secrets)
    return hide_spec(text, secrets)


def mask_text(text: str, arguments: Iterable[str] = ()) -> str:
    """A message without the secrets that it gives away, or that are among these arguments."""
    secrets = Secrets()
    learn_arguments(arguments, secrets)
    secrets.learn(text)
    return secrets.hide(text)


def learn_spec(text: str, secrets: Secrets, name: str = "") -> None:
    if may_hold_secret(name + text):
        values, unread = _values(text, name)
        secrets.learn([{value.name: value.text} for value in values])
        secrets.learn(re.findall(r"(?:^|\s)#(.*)", text))
        secrets.learn(unread.splitlines(), prose=False)


def hide_spec(text: str, secrets: Secrets, name: str = "") -> str:
    values = _values(text, name)[0] if secrets else []
    done = len(text)  # an alias gives a value a second name
    for value in sorted(values, key=lambda value: -value.start):
        if value.start < done and (hidden := secrets.hide(value.text, value.name)) != value.text:
            done = value.start
            typed = text[value.start : value.end]
            anchor = re.match(r"(&\S+\s+)?", typed)
            assert anchor
            if value.text in typed and not (hidden[0] == "*" and typed.endswith(value.text)):
                typed = hidden.join(typed.rsplit(value.text, 1))
            else:  # it is escaped or folded, or would read as an alias
                ending = typed[len(typed.rstrip("\n")) :]
                typed = anchor[0] + json.dumps(hidden, ensure_ascii=False) + ending
            text = text[: value.start] + typed + text[value.end :]
    return secrets.hide(text)


def learn_arguments(words: Iterable[str], secrets: Secrets) -> None:
    for word in words:
        if setting := _structured_setting(word):
            learn_spec(setting[2], secrets, setting[1])
        elif setting := re.fullmatch(r"([\w.-]+)=(.*)", word, re.DOTALL):
            secrets.learn({setting[1]: setting[2]})
        else:
            secrets.learn(word)


def hide_command(command: str, secrets: Secrets) -> str:
    words = command_words(command)
    hidden = [
        f"{setting[1]}={hide_spec(setting[2], secrets, setting[1])}"
        if (setting := _structured_setting(word))
        else secrets.hide(word)
        for word in words
    ]
    return command if hidden == words else shlex.join(hidden)


def command_words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return command.split()


def _structured_setting(word: str) -> re.Match[str] | None:
    return re.fullmatch(r"([\w.-]+)=([\[{\"'].*)", word, re.DOTALL)


def _values(text: str, name: str) -> tuple[list[_Value], str]:
    """The scalars that are no keys; and the rest of the text, from where it is not YAML."""
    values: list[_Value] = []
    try:
        values.extend(_scalars(plain_typography(text), name))
    except (yaml.YAMLError, ValueError):
        read = values.pop().start if values else 0
        return values, text[text.rfind("\n", 0, read) + 1 :]
    return values, ""


def _scalars(text: str, name: str) -> Iterator[_Value]:
    # For each open collection, its name, and in a mapping the key whose value comes next.
    names, keys = [name], list[str | None]([name])
    is_mapping = [False]
    anchored: dict[str, _Value] = {}
    events: Iterator[Any] = yaml.parse(text, _Parser)
    for event in events:
        if isinstance(event, yaml.CollectionEndEvent):
            del names[-1], keys[-1], is_mapping[-1]
        elif isinstance(event, yaml.NodeEvent):
            marks: Any = event.start_mark, event.end_mark
            start, end = marks[0].index, marks[1].index
            is_key = is_mapping[-1] and keys[-1] is None
            called = (keys[-1] or "") if is_mapping[-1] else names[-1]
            called = "" if names[-1] in _NAME_TO_NAME else called
            keys[-1] = getattr(event, "value", "") if is_key else None
            if isinstance(event, yaml.CollectionStartEvent):
                if placeholder := PLACEHOLDER.match(text, start):
                    yield _Value(called, placeholder[0], *placeholder.span())
                names.append(called)
                keys.append(None)
                is_mapping.append(isinstance(event, yaml.MappingStartEvent))
            elif isinstance(event, yaml.ScalarEvent) and not is_key:
                value = _Value(called, event.value, start, end)
                anchored[event.anchor or ""] = value
                yield value
            elif event.anchor and (aliased := anchored.get(event.anchor)):
                yield aliased._replace(name=called)
