"""The specs on offer, and what can be said of each without running code that it names."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import benchctl

if TYPE_CHECKING:
    from benchctl import Diagnosis, Plan, Registry, SpecFile

MOST_TEXT = 8000


@dataclass
class SpecEntry:
    """A spec on offer, with its plans or the reason why it has none."""

    file: SpecFile
    name: str
    description: str = ""
    #: The start of the file.
    text: str = ""
    plugins: tuple[Path, ...] = ()
    plan: Plan | None = None
    quick_plan: Plan | None = None
    error: str | None = None
    error_line: int | None = None
    #: What this machine lacks.
    obstacles: list[Diagnosis] = field(default_factory=list)
    #: The file's time and size when it was read; None until then.
    stamp: tuple[int, int] | None = None

    @property
    def path(self) -> Path:
        return self.file.path

    @property
    def state(self) -> str | None:
        if self.stamp is None:
            return None
        if self.error:
            return "broken"
        if self.plan is None:
            return "own code"
        return "not here" if self.obstacles else "ready"

    @property
    def is_stale(self) -> bool:
        return self.stamp != _stamp(self.path)


def find_entries() -> list[SpecEntry]:
    """The project's specs, then the shipped ones; none of them read yet."""
    return [SpecEntry(file, file.path.stem) for file in benchctl.list_specs()]


def examine(old: SpecEntry, registry: Registry) -> SpecEntry:
    entry = SpecEntry(old.file, old.path.stem, stamp=_stamp(old.path))
    with suppress(OSError), entry.path.open(encoding="utf-8-sig", errors="replace") as file:
        entry.text = file.read(MOST_TEXT).rstrip()
    try:
        header = entry.file.header()
        entry.name, entry.description = header.name, header.description
        entry.plugins = header.plugins
        entry.plan = benchctl.make_plan(entry.path, None, registry, load_plugins=False)
        quick = benchctl.Options(quick=True)
        entry.quick_plan = benchctl.make_plan(entry.path, quick, registry, load_plugins=False)
        entry.obstacles = benchctl.diagnose_plan(entry.plan, registry)
    except benchctl.BenchctlError as error:
        _blame(entry, str(error))
    except Exception as error:  # a scenario's own checks may raise anything
        entry.error = f"{type(error).__name__}: {error}"
    return entry


def _blame(entry: SpecEntry, message: str) -> None:
    """Each problem starts with `PATH:LINE:COLUMN: `. What unloaded plugins may offer is none."""
    first, *problems = f"\n{message}".split(f"\n{entry.path}:")
    if entry.plugins:
        problems = [problem for problem in problems if ": unknown scenario '" not in problem]
        first = "" if "' is not a target" in first else first
    told = [first.strip(), *(f"{entry.path.name}:{problem}" for problem in problems)]
    entry.error = "\n".join(filter(None, told)) or None
    line = problems[0].partition(":")[0] if problems else ""
    entry.error_line = int(line) if line.isdecimal() else None


def _stamp(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError:
        return 0, 0
    return status.st_mtime_ns, status.st_size
