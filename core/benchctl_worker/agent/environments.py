"""Gives each built revision a Python environment, with like third-party packages for all."""

from __future__ import annotations

import json
import os
import re
import sys
from functools import cache
from pathlib import Path

from benchctl_worker.agent import facts
from benchctl_worker.agent.builds import StepError, run, toolchain
from benchctl_worker.agent.shelf import Shelf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from benchctl_worker.messages import Built, Environment, StepFailed

FINDER = "_benchctl_revision"
SHOW_PATH = "import json, sys; print(); print(json.dumps([sys.version, *sys.path]))"


def get_ready() -> None:
    """Learns what finding the builds for this Python takes, before it is asked to."""
    facts.collect()
    toolchain()
    _outer(sys.executable)


def find(
    cache: str, python: str, builds: list[Built], extra: list[str]
) -> list[Environment] | None:
    """One for each of the builds that are measured together, if all are at hand."""
    try:
        pins = _pins_shelf(cache, python, builds, extra).find()
    except StepError:
        return None
    found = [_shelf(cache, python, *pair).find() for pair in zip(builds, pins or ())]
    return list(map(_with_path, found)) if found and all(found) else None


def make(
    cache: str,
    python: str,
    builds: list[Built],
    extra: list[str],
    uv: list[str],
    working_tree: str,
    timeout: float,
) -> list[Environment] | StepFailed:
    at = None
    try:
        shelf = _pins_shelf(cache, python, builds, extra)
        if (pins := shelf.find()) is None:
            with shelf.workplace() as folder:
                wanted = [[*built["requirements"], *extra] for built in builds]
                pins = shelf.publish(folder, _Resolver(uv, python, folder, timeout).alike(wanted))
        made = []
        for at, built in enumerate(builds):
            shelf = _shelf(cache, python, built, pins[at])
            if (environment := shelf.find()) is None:
                with shelf.workplace() as folder:
                    created = _create(folder, python, built, pins[at], uv, working_tree, timeout)
                    environment = shelf.publish(folder, created)
            made.append(_with_path(environment))
        return made
    except StepError as error:
        return {**error.failure, "build": error.failure.get("build", at)}


def _pins_shelf(cache: str, python: str, builds: list[Built], extra: list[str]) -> Shelf:
    wanted = [built["requirements"] for built in builds]
    return Shelf(cache, "pins", python, _outer(python), _outer_versions(python), wanted, extra)


def _shelf(cache: str, python: str, built: Built, pins: list[str]) -> Shelf:
    return Shelf(cache, "environment", python, _outer(python), built["checkout"], pins, _finder())


def _with_path(environment: Environment) -> Environment:
    scripts = os.path.dirname(environment["python"])
    return {**environment, "path": scripts + os.pathsep + os.environ.get("PATH", "")}


@cache
def _outer(python: str) -> list[str]:
    """An interpreter's version, and then its import path."""
    shown = run("python", [python, "-E", "-c", SHOW_PATH], Path(os.path.abspath(os.sep)), 60)
    return list(json.loads(shown.splitlines()[-1]))


def _outer_versions(python: str) -> list[str]:
    found = (path.stem for at in _outer(python)[1:] if at for path in Path(at).glob("*.dist-info"))
    return sorted("==".join(stem.split("-")) for stem in found if stem.count("-") == 1)


@cache
def _finder() -> str:
    return Path(__file__).with_name("revision_finder.py").read_text(encoding="utf-8")


class _Resolver:
    """Chooses versions with uv, which keeps those in its output file where it can."""

    def __init__(self, uv: list[str], python: str, folder: Path, timeout: float) -> None:
        self._uv, self._python, self._folder, self._timeout = uv, python, folder, timeout

    def alike(self, wanted: list[list[str]]) -> list[list[str]]:
        """Pins for each list of requirements: the user's own versions, or else the same ones."""
        liked = _outer_versions(self._python)
        try:
            liked = self._resolve([line for lines in wanted for line in lines], liked)
            passes = 1
        except StepError:
            passes = 2  # they conflict somewhere, so each leans towards the other
        pins: list[list[str]] = []
        for _ in range(passes):
            pins = []
            for at, lines in enumerate(wanted):
                try:
                    pins.append(self._resolve(lines, liked))
                except StepError as error:
                    error.failure["build"] = at
                    raise
                liked = list((_by_name(liked) | _by_name(pins[-1])).values())
        return pins

    def _resolve(self, requirements: list[str], liked: list[str]) -> list[str]:
        if not requirements:
            return []
        wanted, pins = self._folder / "wanted.in", self._folder / "pins.txt"
        wanted.write_text("\n".join(requirements), encoding="utf-8")
        pins.write_text("\n".join(liked), encoding="utf-8")
        options = ["--python", self._python, "--no-header", "--no-annotate", "--quiet"]
        command = [*self._uv, "pip", "compile", *options, "--output-file", str(pins), str(wanted)]
        run("requirements", command, self._folder, self._timeout)
        return [line for line in pins.read_text(encoding="utf-8").splitlines() if line]


def _by_name(pins: list[str]) -> dict[str, str]:
    return {re.sub(r"[_.]", "-", re.split(r"[= @]", pin)[0].lower()): pin for pin in pins}


def _create(
    folder: Path,
    python: str,
    built: Built,
    pins: list[str],
    uv: list[str],
    working_tree: str,
    timeout: float,
) -> Environment:
    home = folder / "env"
    run("python", [python, "-m", "venv", "--without-pip", str(home)], folder, timeout)
    own = str(home / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
    [site] = [*home.glob("lib/*/site-packages"), *home.glob("Lib/site-packages")]
    if packages := [*pins, *filter(None, [built["wheel"]])]:
        options = ["--python", own, "--no-deps", "--compile-bytecode", "--quiet"]
        run("requirements", [*uv, "pip", "install", *options, "--", *packages], folder, timeout)
    names, folders = built["modules"] + built["packages"], [*built["python_path"], str(site)]
    # Plain lines: the outer .pth files stay unread, and so do their editable installs.
    outer = [
        at for at in _outer(python)[1:] if at.endswith("-packages") or _apart(at, working_tree)
    ]
    lines = [*built["python_path"], *outer, f"import {FINDER}"]
    (site / f"{FINDER}.pth").write_text("\n".join(lines) + "\n", encoding="utf-8")
    source = f"{_finder()}\ninstall({names!a}, {folders!a})\n"
    (site / f"{FINDER}.py").write_text(source, encoding="utf-8")
    # Not `-m compileall`, whose exit code would fail a build for a broken file that nobody imports.
    code = "import compileall, sys; [compileall.compile_dir(at, quiet=2) for at in sys.argv[1:]]"
    run("python", [own, "-c", code, *folders], folder, timeout)
    versions = {name: re.split("==| @ ", pin)[-1] for name, pin in _by_name(pins).items()}
    return {"folder": str(home), "python": own, "site": str(site), "versions": versions, "path": ""}


def _apart(path: str, working_tree: str) -> bool:
    """Whether a folder of the import path is one that both revisions may share."""
    inside = os.path.join(os.path.realpath(path), "").startswith(os.path.join(working_tree, ""))
    return bool(path) and not inside
