"""Command lines that users write as one string."""

from __future__ import annotations

import os


def split_words(line: str) -> list[str]:
    """As a POSIX shell would, except that a backslash on Windows is part of a path.

    Raises ValueError if a quotation is left open.
    """
    import shlex

    return shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
