"""Finds what only a shell understands in a command that is given to none."""

import re

from benchctl_worker import split_words

#: An argument that is a pipe, a redirection or a list of commands. A `;` may end `find -exec`.
OPERATOR = re.compile(r"\|[|&]?|&&|&>>?|[0-2]?(<{1,3}|>{1,2})|[0-2]?>&[12]|[12]?>/dev/null")


def shell_operator(name: str, command: list[str] | str) -> str | None:
    """The first `|`, `>` or the like, which as an argument would run something else.

    Raises ValueError, naming the parameter, if the command is empty or cannot be split.
    """
    if not (command if isinstance(command, list) else command.strip()):
        raise ValueError(f"{name} is empty")
    if isinstance(command, list):
        return next(filter(OPERATOR.fullmatch, command), None)
    try:
        split_words(command)
    except ValueError as error:
        raise ValueError(f"{name} cannot be split into arguments: {error}") from error
    unquoted = re.sub(r"""\\.|'[^']*'|"(\\.|[^"\\])*\"""", "", command)
    operator = re.search(r"[|&;<>`*]+|\$[\w({]", unquoted)
    return operator and operator[0]
