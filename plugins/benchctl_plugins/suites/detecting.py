"""Recognises the suites in a project's folder, by reading its files."""

import os
import re
import shlex
import sys
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

from benchctl import DetectedSuite

NOT_THE_PROJECTS = re.compile(
    r"[._].*|node_modules|vendor|third_?party|external|site-packages|build|dist|testdata"
)
PYTEST_BENCHMARK = r"def \w+\([^)]*\b(codspeed_)?benchmark\b|\bmark\.benchmark\b"
CMAKE_TARGET = re.compile(r"(?:add_executable|target_sources)\(\s*([\w.+-]+)([^)]*)")
#: Those groups and extras of a project hold what its benchmarks may import.
TESTING_GROUP = re.compile(r"tests?(ing)?|bench.*|perf.*")
#: benchctl stands in for these, or turns them off.
UNNEEDED = re.compile(r"asv|codspeed|coverage|tox|nox")


def pytest_suites(folder: Path) -> list[DetectedSuite]:
    files = [
        file
        for file in _files_with(folder, "*.py", PYTEST_BENCHMARK)
        if file.name != "conftest.py" and re.search(r"def test|import pytest", _text(folder / file))
    ]
    if not files:
        return []
    params: dict[str, Any] = {"path": Path(os.path.commonpath(files)).as_posix()}
    if len(files) > 1 and not all(re.fullmatch(r"test_.*|.*_test", file.stem) for file in files):
        params["args"] = ["-o", f"python_files={' '.join(sorted({file.name for file in files}))}"]
    return [_python_suite(folder, params, "pytest", "pytest>=8")]


def asv_suites(folder: Path) -> list[DetectedSuite]:
    return [
        _python_suite(folder, {"path": file.parent.as_posix()}, "asv_runner", "asv-runner>=0.3.2")
        for file in _files_with(folder, "asv.conf.json*", "")
    ]


def go_suites(folder: Path) -> list[DetectedSuite]:
    """One for each module that has benchmarks."""
    modules = {
        next((at for at in file.parents if (folder / at / "go.mod").is_file()), Path())
        for file in _files_with(folder, "*_test.go", r"(?m)^func Benchmark")
    }
    return [DetectedSuite({"path": module.as_posix()}) for module in sorted(modules)]


def google_benchmark_suites(folder: Path) -> list[DetectedSuite]:
    """One for each program that CMake makes of such sources, or else for each source."""
    sources = _files_with(folder, "*.c[cpx]*", r"(?s)benchmark/benchmark\.h.*BENCHMARK\w*\(")
    if not sources:
        return []
    programs = dict(_cmake_programs(folder, sources))
    if programs:
        configure = "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release"
        build = f"{configure} && cmake --build build --parallel --target {' '.join(programs)}"
        paths = [f"build/{path}" for path in programs.values()]
    else:
        paths = [source.with_suffix("").as_posix() for source in sources]
        libraries = "-lbenchmark_main -lbenchmark -lpthread"
        build = " && ".join(
            f"c++ -O2 -I. {shlex.quote(source.as_posix())} -o {shlex.quote(path)} {libraries}"
            for source, path in zip(sources, paths, strict=True)
        )
    return [DetectedSuite({"path": path}, {"build": build}) for path in paths]


def _cmake_programs(folder: Path, sources: list[Path]) -> Iterator[tuple[str, str]]:
    """Each target's name, and where it lies within a build."""
    for file in _files_with(folder, "CMakeLists.txt", "add_executable"):
        for name, rest in CMAKE_TARGET.findall(_text(folder / file)):
            if any(source.name in rest for source in sources):
                yield name, (file.parent / name).as_posix()


def _python_suite(folder: Path, params: dict[str, Any], module: str, pip: str) -> DetectedSuite:
    """Its `project` has every run import the code that is here, installed or not."""
    settings: dict[str, Any] = {}
    with suppress(ValueError):
        settings = tomllib.loads(_text(folder / "pyproject.toml"))
    project: dict[str, Any] = {"install": True}
    if not ({"project", "build-system"} & settings.keys() or (folder / "setup.py").is_file()):
        project = {"python_path": ["src" if (folder / "src").is_dir() else "."]}
    own = [python for python in folder.glob(".venv/*/python*") if python.stem == "python"]
    if own and own[0].parent.parent.resolve() != Path(sys.prefix).resolve():
        params["python"] = own[0].relative_to(folder).as_posix()
        is_there = any(folder.glob(f".venv/**/site-packages/{module}"))
        lacking = [] if is_there else [pip]
    else:
        lacking = [] if find_spec(module) else [pip]
        lacking += [line for line in _testing_requirements(settings) if line not in lacking]
    return DetectedSuite(params, project | ({"requirements": lacking} if lacking else {}))


def _testing_requirements(settings: dict[str, Any]) -> Iterator[str]:
    """Those that this Python lacks."""
    project = settings.get("project", {})
    groups = {**project.get("optional-dependencies", {}), **settings.get("dependency-groups", {})}
    lines = (line for name, own in groups.items() if TESTING_GROUP.fullmatch(name) for line in own)
    for line in dict.fromkeys(line for line in lines if isinstance(line, str)):
        with suppress(InvalidRequirement):
            wanted = Requirement(line)
            if wanted.name == project.get("name") or UNNEEDED.fullmatch(wanted.name):
                continue
            applies = not wanted.marker or wanted.marker.evaluate()
            if applies and not any(metadata.distributions(name=wanted.name)):
                yield line


def _files_with(folder: Path, glob: str, pattern: str) -> list[Path]:
    """Relative to the folder."""
    found = []
    for at, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if not (NOT_THE_PROJECTS.fullmatch(name) or Path(at, name, "pyvenv.cfg").exists())
        )
        files = (Path(at, name) for name in sorted(names) if fnmatch(name, glob))
        found += [file.relative_to(folder) for file in files if re.search(pattern, _text(file))]
    return found


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(encoding="utf-8-sig", errors="replace")
    return ""
