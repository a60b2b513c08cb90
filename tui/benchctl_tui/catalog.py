"""The specs on offer, and what can be said of each without running code that it names."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import benchctl
from benchctl_tui.text import explain

MOST_TEXT = 8000
#: No spec is larger.
MOST_BYTES = 1_000_000


@dataclass
class SpecEntry:
    """A spec on offer, with its plans or the reason why it has none."""

    file: benchctl.SpecFile
    name: str
    description: str = ""
    #: The start of the file.
    text: str = ""
    plugins: tuple[Path, ...] = ()
    plan: benchctl.Plan | None = None
    quick_plan: benchctl.Plan | None = None
    error: str | None = None
    error_line: int | None = None
    #: What this machine lacks.
    obstacles: list[benchctl.Diagnosis] = field(default_factory=list)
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


def examine(old: SpecEntry, registry: benchctl.Registry) -> SpecEntry:
    entry = SpecEntry(old.file, old.path.stem, stamp=_stamp(old.path))
    with suppress(OSError, UnicodeDecodeError), entry.path.open("rb") as file:
        entry.text = benchctl.mask_spec(benchctl.decode(file.read(MOST_BYTES)))[:MOST_TEXT].rstrip()
    try:
        header = entry.file.header()
        entry.name, entry.description = header.name, header.description
        entry.plugins = header.plugins
        entry.plan = benchctl.make_plan(entry.path, None, registry, load_plugins=False)
        quick = benchctl.Options(quick=True)
        entry.quick_plan = benchctl.make_plan(entry.path, quick, registry, load_plugins=False)
        entry.obstacles = benchctl.diagnose_plan(entry.plan, registry)
    except benchctl.UsageError as error:
        _blame(entry, error)
    except Exception as error:  # a scenario's own checks may raise anything
        entry.error = explain(error)
    return entry


def _blame(entry: SpecEntry, error: benchctl.UsageError) -> None:
    """A scenario or a target that the spec's unloaded plugins may offer is no fault."""
    if problems := [p for p in error.problems if not (entry.plugins and p.unknown_scenario)]:
        entry.error = "\n".join(str(replace(p, path=entry.path.name)) for p in problems)
        entry.error_line = problems[0].line or None
    elif not error.problems and not (entry.plugins and isinstance(error, benchctl.UnknownTarget)):
        entry.error = str(error)


def _stamp(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError:
        return 0, 0
    return status.st_mtime_ns, status.st_size
