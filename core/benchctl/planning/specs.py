"""Finding spec files: the project's own, and the shipped ones."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from benchctl.errors import UsageError, did_you_mean

if TYPE_CHECKING:
    from benchctl_spec.load import Header

SUFFIXES = (".yaml", ".yml")
SEARCH_DEPTH = 3
SKIPPED_FOLDERS = {"node_modules", "site-packages", "venv", "build", "dist", "__pycache__"}


@dataclass(frozen=True)
class SpecFile:
    """A spec as far as it is known without running any code that it names."""

    path: Path
    shipped: bool
    #: What to type after `benchctl run`.
    reference: str

    def header(self) -> "Header":
        """Its name, description and plugin files. Raises UsageError if they cannot be read."""
        from benchctl.planning.refusals import mask_refusal, spec_text
        from benchctl_spec.errors import SpecError
        from benchctl_spec.load import read_header
        from benchctl_spec.secrets.texts import mask_text

        try:
            header = read_header(self.path)
        except SpecError as error:
            refusal = UsageError(str(error), problems=error.problems)
            mask_refusal(refusal, [spec_text(self.path)])
            raise refusal from None
        return replace(header, description=mask_text(header.description))


def list_specs(folder: str | Path = ".") -> list[SpecFile]:
    """The files in and below a folder that look like specs, valid or not; then the shipped ones."""
    own = sorted(filter(_looks_like_spec, _yaml_files(Path(folder), SEARCH_DEPTH)))
    here = {path.resolve() for path in own}
    return [
        *(SpecFile(path, False, _as_argument(path)) for path in own),
        *(SpecFile(path, True, _shortest(path)) for path in shipped_specs() if path not in here),
    ]


def shipped_specs() -> list[Path]:
    package = Path(__file__).resolve().parents[1]
    checkout = package.parent.parent / "specs"
    folder = checkout if package.parent.name == "core" else package / "shipped_specs"
    return sorted(folder.glob("*.yaml"))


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


def _as_argument(path: Path) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)


def _shortest(shipped: Path) -> str:
    """Its name, unless a spec of the project's has that."""
    with suppress(UsageError):
        if find_spec(shipped.stem) == shipped:
            return shipped.stem
    return str(shipped)


def _yaml_files(folder: Path, depth: int) -> Iterator[Path]:
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    if {"run.json", "spec.yaml"} <= {entry.name for entry in entries}:
        return  # a stored run, whose spec is a record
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
