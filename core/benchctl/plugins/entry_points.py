"""Reads the entry-point group `benchctl` from the installed distributions.

`importlib.metadata` would do, but importing it and parsing every distribution's metadata takes
longer than all the rest of `benchctl --help`.
"""

import os
import sys
from collections.abc import Iterator

SECTION = "[benchctl]"


def entry_points() -> list[tuple[str, str, str]]:
    """Each plugin's name, its `module[:attribute]` and its distribution, benchctl's own first."""
    distributions: dict[str, tuple[str, str]] = {}
    for folder in sys.path:
        try:
            names = sorted(os.listdir(folder or "."))
        except OSError:
            continue
        for name in names:
            stem, _, suffix = name.rpartition(".")
            if suffix in ("dist-info", "egg-info"):
                project, _, version = stem.partition("-")
                found = (f"{project} {version}".strip(), os.path.join(folder, name))
                distributions.setdefault(project.lower(), found)
    return [
        (name, reference, origin)
        for _, (origin, path) in sorted(distributions.items(), key=lambda d: d[0] != "benchctl")
        for name, reference in _declared(os.path.join(path, "entry_points.txt"))
    ]


def _declared(path: str) -> Iterator[tuple[str, str]]:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            lines = [line.strip() for line in file]
    except OSError:
        return
    for line in lines[lines.index(SECTION) + 1 :] if SECTION in lines else ():
        if line.startswith("["):
            return
        name, equals, reference = line.partition("=")
        if equals and not line.startswith(("#", ";")):
            yield name.strip(), reference.partition("[")[0].strip()
