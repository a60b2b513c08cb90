"""Command lines for cmd.exe. It reads a line first, and then the program splits what is left."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Mapping
from typing import Any

from benchctl_worker.templates import fill
from benchctl_worker.trial import Failure

#: No AutoRun commands, no `!variables!`, and only the outermost quotes taken off the script.
OPTIONS = ["/d", "/v:off", "/s", "/c"]
PLAIN = re.compile(r"[\w.:/\\+@#$~-]+(?<!\\)")
#: Up to a space, an operator or a bracket that is neither quoted nor escaped.
WORD = re.compile(r'(?:"[^"]*"?|\^.|[^\s"&|<>()])+')
#: Stands for a value's percent sign, as against the user's `%NAME%`. No command line can hold it.
PERCENT = "\0"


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
    return WORD.sub(lambda word: _word(word[0], values), script)


def _word(word: str, values: Mapping[str, Any]) -> str:
    """One word of the script. If its values need quotes, one pair goes around all of it."""
    used = [str(values[name]) for name in re.findall(r"\{([^{}]*)\}", word) if name in values]
    for value in used:
        if re.search(r"[\r\n\0]", value):
            raise Failure(
                f"cmd.exe cannot pass on the line break in {value!r}",
                "Run the program without a shell, or put the value in a file.",
            )
    if all(map(PLAIN.fullmatch, used)):
        return str(fill(word, values))
    if re.search(r'\\"(?!$)', word):
        raise Failure(
            f"cannot tell which part of {word} is quoted, and a value in it needs quotes",
            'Write that word without \\", or give the command as a list, without a shell.',
        )
    # The user's own quotes and carets give way to ours.
    parts = re.findall(r'"[^"]*"?|\^.|.', word)
    bare = "".join(part.strip('"') if part[0] == '"' else part[part[0] == "^" :] for part in parts)
    text = fill(bare, values, lambda value: value.replace("%", PERCENT))
    # The program takes backslashes before a quote in pairs.
    text = re.sub(r'(\\*)"', r'\1\1\\"', text)
    if '"' in text:  # cmd.exe would lose track of what is quoted, so it is shown no quote at all
        text = _in_quotes(text)
        return re.sub(r'["^&|<>()]', r"^\g<0>", text).replace(PERCENT, "^%")
    # Quotes do not protect a percent sign, so it goes between them.
    runs = [_in_quotes(run) for run in text.split(PERCENT)]
    return "^%".join(run.replace('""', "") for run in runs) or '""'


def _in_quotes(text: str) -> str:
    return '"' + text + "\\" * (len(text) - len(text.rstrip("\\"))) + '"'
