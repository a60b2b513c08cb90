"""Builds a revision on the host: unpacks it, runs its command, and makes its wheel."""

from __future__ import annotations

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from contextlib import suppress
from email.parser import BytesParser
from functools import cache
from pathlib import Path

from benchctl_worker.agent import facts, processes
from benchctl_worker.agent.shelf import Shelf
from benchctl_worker.templates import fill_script
from benchctl_worker.windows.cmd import through_cmd

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from benchctl_worker.messages import Built, Recipe, StepFailed

LOG_TAIL = 1 << 16
TOOLS = ("cc", "c++", "gcc", "g++", "clang", "ld", "make", "cmake", "go", "rustc", "cargo")
BUILD_VARIABLE = re.compile(r"CC|CXX|LD|AR|[A-Z_]+FLAGS|GO[A-Z0-9]+|(CGO_|RUST|CARGO_|CMAKE_)\w+")
#: A checkout has no .git, so these tell build back ends the version that they would look up.
VERSION_VARIABLES = (
    "SETUPTOOLS_SCM_PRETEND_VERSION",
    "PDM_BUILD_SCM_VERSION",
    "POETRY_DYNAMIC_VERSIONING_BYPASS",
    "UV_DYNAMIC_VERSIONING_BYPASS",
    "PBR_VERSION",
)
#: ELF, Mach-O (one architecture, and several) and PE.
NATIVE = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\x00")
NOT_RUN = (".o", ".obj", ".lo", ".class")
MODULE_SUFFIXES = (".py", ".so", ".pyd")


class StepError(Exception):
    """A step of a build has failed. Holds what the controller is told."""

    def __init__(self, step: str, log: str, timed_out: bool = False) -> None:
        self.failure: StepFailed = {"step": step, "log": log, "timed_out": timed_out}


def find(cache: str, recipe: Recipe) -> Built | None:
    built: Built | None = _shelf(cache, recipe).find()
    return built


def make(
    cache: str, recipe: Recipe, archive: str, uv: list[str], version: str, timeout: float
) -> Built | StepFailed:
    shelf = _shelf(cache, recipe)
    with shelf.workplace() as folder:
        with tarfile.open(archive) as tar:
            # It is the user's own tree, whose links may point anywhere.
            tar.extraction_filter = getattr(tarfile, "fully_trusted_filter", None)
            tar.extractall(folder)
        checkout = folder / "checkout"
        env = dict.fromkeys(VERSION_VARIABLES, version) | {
            "GIT_CEILING_DIRECTORIES": str(folder),
            # In a shared one, each revision's binaries would overwrite the other's.
            "CARGO_TARGET_DIR": str(checkout / "target"),
        }
        wheel = None
        try:
            if recipe["command"]:
                values = {"checkout": str(checkout), **recipe["variables"]}
                run("build", _shell(recipe["command"], values), checkout, timeout, env)
            if recipe["package"] is not None:
                options = ["--wheel", "--python", recipe["python"], "--out-dir", str(folder)]
                source = str(checkout / recipe["package"])
                run("wheel", [*uv, "build", *options, source], folder, timeout, env)
                wheel = next(folder.glob("*.whl"))
            built = _describe(checkout, recipe, wheel)
        except StepError as error:
            return error.failure
        published: Built = shelf.publish(folder, built)
        return published


def run(
    step: str, argv: list[str], cwd: Path, timeout: float, env: Mapping[str, str] | None = None
) -> str:
    """Returns the end of the program's output. Raises StepError if it fails."""
    with tempfile.TemporaryFile() as log:
        options: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        try:
            process = processes.start(argv, cwd=cwd, env={**os.environ, **(env or {})}, **options)
        except OSError as error:
            raise StepError(step, f"cannot run {argv[0]}: {error.strerror}") from None
        timed_out = False
        try:
            process.wait(timeout)
        except subprocess.TimeoutExpired:
            timed_out = True
            processes.kill_group(process.pid)
        code = processes.finish(process)
        log.seek(max(0, log.seek(0, os.SEEK_END) - LOG_TAIL))
        output = log.read().decode(errors="replace")
    if code:
        raise StepError(step, output.strip() or f"It ended with exit code {code}.", timed_out)
    return output


def _shelf(cache: str, recipe: Recipe) -> Shelf:
    compiles = recipe["command"] or recipe["package"] is not None
    return Shelf(cache, "build", recipe, toolchain() if compiles else None)


@cache
def toolchain() -> list[object]:
    """What a binary depends on beside its source. A cached build must not have an older one."""
    rustup = Path(os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup"))
    files = [Path(found) for found in map(shutil.which, TOOLS) if found]
    files += sorted(rustup.glob("toolchains/*/bin/rustc"))
    stamps = []
    for file in (*files, rustup / "settings.toml"):
        with suppress(OSError):
            stamps.append((os.path.realpath(file), os.path.getmtime(file)))
    variables = {name: v for name, v in os.environ.items() if BUILD_VARIABLE.fullmatch(name)}
    return [platform.machine(), facts.cpu_model(), stamps, variables]


def _shell(command: str, values: Mapping[str, str]) -> list[str]:
    if sys.platform == "win32":
        return through_cmd(command, values)
    return ["sh", "-ec", fill_script(command, values)]


def _describe(checkout: Path, recipe: Recipe, wheel: Path | None) -> Built:
    folders = [checkout / folder for folder in recipe["python_path"]]
    if folders and not any(folder.exists() for folder in folders):
        raise StepError("python_path", f"It has no {' or '.join(recipe['python_path'])}.")
    files = [
        path.relative_to(folder).as_posix()
        for folder in folders
        for pattern in ("*", "*/__init__.*")
        for path in folder.glob(pattern)
    ]
    binaries, requirements = {}, []
    if recipe["command"]:
        for path in (Path(at, name) for at, _, names in os.walk(checkout) for name in names):
            if not path.is_symlink() and path.is_file():
                with path.open("rb") as file:
                    binaries[path.relative_to(checkout).as_posix()] = _if_native(path.name, file)
    if wheel:
        with zipfile.ZipFile(wheel) as members:
            for name in members.namelist():
                files.append(name)
                with members.open(name) as member:
                    binaries[f"{wheel.name.partition('-')[0]}:{name}"] = _if_native(name, member)
                if re.fullmatch(r"[^/]+\.dist-info/METADATA", name):
                    fields = BytesParser().parsebytes(members.read(name), headersonly=True)
                    requirements = [str(line) for line in fields.get_all("Requires-Dist", [])]
    modules, packages = _importable(files)
    return {
        "checkout": str(checkout),
        "wheel": str(wheel) if wheel else None,
        "python_path": [str(folder) for folder in folders],
        "modules": modules,
        "packages": packages,
        "requirements": requirements,
        "binaries": {name: digest for name, digest in binaries.items() if digest},
    }


def _if_native(name: str, file: Any) -> str | None:
    """The digest of a compiled program or library."""
    start = file.read(4)
    if start not in NATIVE or name.endswith(NOT_RUN):
        return None
    digest = hashlib.sha256(start)
    while block := file.read(1 << 20):
        digest.update(block)
    return digest.hexdigest()[:16]


def _importable(files: Iterable[str]) -> tuple[list[str], list[str]]:
    """The top-level modules and packages. Namespace packages are not the project's alone."""
    modules, packages = set(), set()
    for name in (name for name in files if name.endswith(MODULE_SUFFIXES)):
        top, _, rest = name.partition("/")
        if not rest:
            modules.add(top.partition(".")[0])
        elif rest.startswith("__init__."):
            packages.add(top)
    return sorted(filter(str.isidentifier, modules)), sorted(filter(str.isidentifier, packages))
