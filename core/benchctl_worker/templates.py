"""What users write in parameters: `{name}` for another's value, and command lines."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any


def fill(template: Any, values: Mapping[str, Any], quote: Callable[[str], str] = str) -> Any:
    """Fills in text, and in lists and maps of it. Braces around any other name stay as they are.

    A value that is inserted is never searched for placeholders itself.
    """
    if isinstance(template, list):
        return [fill(item, values, quote) for item in template]
    if isinstance(template, dict):
        return {key: fill(item, values, quote) for key, item in template.items()}
    if not isinstance(template, str):
        return template
    text, *parts = template.split("{")
    for part in parts:
        name, closed, rest = part.partition("}")
        text += quote(str(values[name])) + rest if closed and name in values else "{" + part
    return text


def fill_data(template: Any, values: Mapping[str, Any]) -> Any:
    """As `fill`, but a text that is one placeholder becomes the value itself, with its type."""
    if isinstance(template, list):
        return [fill_data(item, values) for item in template]
    if isinstance(template, dict):
        return {key: fill_data(item, values) for key, item in template.items()}
    if isinstance(template, str) and template[:1] + template[-1:] == "{}":
        return values[template[1:-1]] if template[1:-1] in values else fill(template, values)
    return fill(template, values)


def fill_script(command: str, values: Mapping[str, Any]) -> str:
    """As `fill`, for sh. Each value is quoted to suit the quotes that the user put around it."""
    import shlex

    script, quote, at = "", "", 0
    while at < len(command):
        letter, name = command[at], command[at + 1 :].partition("}")[0]
        if letter == "{" and command[at:].startswith(f"{{{name}}}") and name in values:
            if not script.endswith("$"):
                script += quote + shlex.quote(str(values[name])) + quote
                at += len(name) + 2
                continue
        elif letter == "\\" and quote != "'":
            letter = command[at : at + 2]
        elif letter in "'\"" and quote in ("", letter):
            quote = "" if quote else letter
        script += letter
        at += len(letter)
    return script


def split_words(line: str) -> list[str]:
    """As a POSIX shell would, except that a backslash on Windows is part of a path.

    Raises ValueError if a quotation is left open.
    """
    import shlex

    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if os.name == "nt":
        words.escape = ""
    return list(words)
