"""Turning a command line into arguments, and back."""

import re
import shlex

from benchctl import UsageError
from benchctl_worker import split_words


def split(line: str, source: str) -> list[str]:
    try:
        return split_words(line)
    except ValueError as error:
        raise UsageError(
            f"Cannot read {source}: {str(error).lower()}.", "Quote it as you would for a shell."
        ) from None


def join(argv: list[str]) -> str:
    """For a shell on the target. Double quotes, where they are safe, suit cmd.exe too."""
    return " ".join(
        f'"{word}"' if " " in word and re.fullmatch(r"[\w ./:;=()-]+", word) else shlex.quote(word)
        for word in argv
    )


def last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2].strip()[:300]
