"""Finding spec files: the project's own, and the shipped ones."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from benchctl.errors import UsageError, did_you_mean

SUFFIXES = (".yaml", ".yml")
SEARCH_DEPTH = 3
SKIPPED_FOLDERS = {"node_modules", "site-packages", "venv", "build", "dist", "__pycache__"}


def shipped_specs() -> list[Path]:
    package = Path(__file__).resolve().parent
    checkout = package.parent.parent / "specs"
    folder = checkout if package.parent.name == "core" else package / "shipped_specs"
    return sorted(folder.glob("*.yaml"))


def project_specs(folder: Path | None = None) -> list[Path]:
    """The YAML files in and below a folder that look like specs, valid or not."""
    return sorted(filter(_looks_like_spec, _yaml_files(folder or Path(), SEARCH_DEPTH)))


def find_spec(name: str | Path) -> Path:
    """A path, or the name of a spec here, in `specs/`, or among the shipped ones."""
    path = Path(name)
    if path.is_file():
        return path
    beside = [Path(f"{at}{suffix}") for at in (path, "specs" / path) for suffix in SUFFIXES]
    shipped = {spec.stem: spec for spec in shipped_specs()}
    found = next((spec for spec in beside if spec.is_file()), None) or shipped.get(str(name))
    if found:
        return found
    if path.is_dir():
        raise UsageError(f"{name} is a folder", f"Name the specs in it: {path / '*.yaml'}")
    known = [str(spec) for spec in sorted(_yaml_files(path.parent, 0))] + list(shipped)
    raise UsageError(f"there is no spec {name}", did_you_mean(str(name), known))


def _yaml_files(folder: Path, depth: int) -> Iterator[Path]:
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        if entry.name.startswith(".") or entry.name in SKIPPED_FOLDERS:
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _yaml_files(folder / entry.name, depth - 1) if depth else ()
        elif entry.name.endswith(SUFFIXES) and entry.is_file():
            yield folder / entry.name


def _looks_like_spec(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            head = file.read(65536).replace(b"\0", b"")  # UTF-16 too
    except OSError:
        return False
    return re.search(rb"\b(benchmarks|scenario)\"?\s*:", head) is not None
