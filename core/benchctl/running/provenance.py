"""Checks that a trial ran its own revision, from the files that its workers loaded."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path, PurePosixPath

from benchctl.model.revisions import BuildUse
from benchctl.model.trials import TrialHeader
from benchctl.running.arms import Arm
from benchctl.running.building import Build, Builder
from benchctl.running.failures import TrialFailed
from benchctl_spec.settings import CHECKOUT

LIBRARY = re.compile(r"\.(so|dylib|dll|pyd)(\.|$)")
INTERPRETER = re.compile(r"(python|pypy)[\d.tw]*(\.exe)?")
MOST_NAMED = 10


def build_use(
    arm: Arm, header: TrialHeader, files: Collection[str], builder: Builder, folder: Path
) -> BuildUse:
    """`files` are absolute paths on the hosts, or relative to the spec's `folder`.

    Raises TrialFailed if one of the project's packages came from somewhere else.
    """
    builds = list(arm.builds.values())
    spec_folder = _within(str(folder), builder.project.root) or ""
    names = {name for build in arm.all_builds for name in _project_names(build, spec_folder)}
    names -= set(map(str, header.notes.get("benchmark_code") or ()))
    homes = [home for build in builds for home in _homes(build)]
    for name in sorted(names & header.packages.keys()):
        path = header.packages[name].path
        if all(_within(path, home) is None for home in homes):
            raise _foreign(arm.name, name, path)
    role, placement = next(iter(arm.placements.items()))
    key = frozenset([*files, *homes])
    if key not in builder.traced:
        on_host = [placement.path(file) for file in files]
        in_repository = (_within(os.path.normpath(folder / f), builder.project.root) for f in files)
        builder.traced[key] = (
            {name for build in builds for name in _own(build, on_host)},
            sorted(builder.changed_files.intersection(in_repository)),
        )
    own, shared = builder.traced[key]
    of_project = [path for path in shared if names & set(PurePosixPath(path).with_suffix("").parts)]
    environment = arm.builds[role].environment
    return BuildUse(
        own=sorted(own)[:MOST_NAMED],
        names_checkout=CHECKOUT in arm.params.model_dump_json(),
        binaries=_binaries(arm.builds[role], own),
        versions=environment.versions if environment else {},
        shared_project_files=of_project[:MOST_NAMED],
        shared_files=[path for path in shared if path not in of_project][:MOST_NAMED],
    )


def _within(path: str, folder: str) -> str | None:
    """The path below a folder, with forward slashes, if it lies there."""
    path, folder = path.replace("\\", "/"), folder.replace("\\", "/").rstrip("/")
    return path[len(folder) + 1 :] if f"{path}/".startswith(f"{folder}/") else None


def _project_names(build: Build, spec_folder: str) -> Iterable[str]:
    """The importable names that are surely the project's. A checkout has benchmark code too."""
    if build.files.wheel:
        return [*build.files.modules, *build.files.packages]
    return [name for name in build.files.packages if name not in spec_folder.split("/")]


def _homes(build: Build) -> list[str]:
    return [build.files.checkout, *([build.environment.folder] if build.environment else [])]


def _own(build: Build, files: Iterable[str]) -> Iterator[str]:
    """The project's packages and programs among the files."""
    names = {*build.files.modules, *build.files.packages}
    environment = build.environment
    folders = [*build.files.python_path, *([environment.site] if environment else [])]
    for file in files:
        below = next(filter(None, (_within(file, folder) for folder in folders)), "")
        if (top := re.split(r"[/.]", below)[0]) in names:
            yield top
        elif inside := _within(file, build.files.checkout):
            yield inside
        elif environment and (script := _within(file, os.path.dirname(environment.python))):
            yield from () if INTERPRETER.fullmatch(script) else [script]


def _binaries(build: Build, own: Collection[str]) -> str | None:
    """Of the programs that were run and every library; or of all, if none was seen to run."""
    binaries = build.files.binaries
    if any(name in binaries for name in own):
        binaries = {n: digest for n, digest in binaries.items() if n in own or LIBRARY.search(n)}
    if not binaries:
        return None
    return hashlib.sha256(repr(sorted(binaries.items())).encode()).hexdigest()[:16]


def _foreign(arm: str, name: str, path: str) -> TrialFailed:
    failure = TrialFailed(
        f"{name} was loaded from {path}, and not from the arm's own revision",
        "If that revision has no such package, leave it out or list it under the project's "
        "`files`. Benchmark code must import the project by its name, not relatively.",
    )
    failure.arm = arm
    return failure
