"""Command lines for cmd.exe. It reads a line first, and then the program splits what is left."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Mapping
from typing import Any

from benchctl_worker.trial import Failure

#: No AutoRun commands, no `!variables!`, and only the outermost quotes taken off the script.
OPTIONS = ["/d", "/v:off", "/s", "/c"]
PLAIN = re.compile(r"[\w.:/\\+@#$~-]+")
#: Quotes do not protect these, so they are written outside them.
ESCAPES = {'"': '\\^"', "%": "^%"}
#: Stands for a quote that is added, or that touches a value. No command line can hold it.
MARK = "\0"


def through_cmd(script: str, values: Mapping[str, Any]) -> list[str]:
    """The arguments that run a script, in which each `{name}` arrives whole, as text."""
    # cmd.exe would stop at the end of the first line.
    lines = re.sub(r"\^\r?\n", "", script).splitlines()
    script = " && ".join(line.strip() for line in lines if line.strip())
    return ["cmd", *OPTIONS, _filled(script, values)]


def command_line(argv: list[str]) -> str:
    """The one text that Windows hands a program. Python's own quoting does not suit cmd.exe."""
    if argv[0].lower().endswith((".bat", ".cmd")):
        words = {str(at): word for at, word in enumerate(argv)}
        argv = through_cmd(" ".join(f"{{{at}}}" for at in words), words)
    if argv[1:-1] == OPTIONS:
        return f'{subprocess.list2cmdline(argv[:-1])} "{argv[-1]}"'
    return subprocess.list2cmdline(argv)


def _filled(script: str, values: Mapping[str, Any]) -> str:
    line, in_quotes, after_value = "", False, False
    for token in re.findall(r'\{[^{}"]*\}|.', script):
        is_value = token[0] == "{" and token[1:-1] in values
        if is_value:
            token = _as_text(str(values[token[1:-1]]), in_quotes)
            if not in_quotes and token[0] == MARK and re.search(r'(?<!\^)"$', line):
                line, token = line[:-1], token[1:]
        elif token == '"' and (in_quotes or not line.endswith("^")):
            token, in_quotes = MARK if after_value else token, not in_quotes
        line, after_value = line + token, is_value
    # Within a word, `""` would be a quote. Backslashes before a quote are taken in pairs.
    line = re.sub(f"(?<=\\S){MARK * 2}|{MARK * 2}(?=\\S)", "", line)
    return re.sub(rf"(\\*){MARK}", r'\1\1"', re.sub(r'(\\*)\\\^"', r'\1\1\\^"', line))


def _as_text(value: str, in_quotes: bool) -> str:
    if re.search(r"[\r\n\0]", value):
        raise Failure(
            f"cmd.exe cannot pass on the line break in {value!r}",
            "Run the program without a shell, or put the value in a file.",
        )
    if PLAIN.fullmatch(value):
        return value
    text = re.sub('["%]', lambda found: MARK + ESCAPES[found[0]] + MARK, value)
    return text if in_quotes else MARK + text + MARK
