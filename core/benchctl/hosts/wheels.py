"""Gets wheels on the controller for a host that cannot reach a package index.

pip picks the wheel for a foreign platform, but would judge the markers of its dependencies by
the controller. So it fetches no dependencies, and they are followed here.
"""

import hashlib
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterable
from email.parser import BytesParser
from pathlib import Path
from typing import Annotated

import platformdirs
from packaging.requirements import Requirement as Wanted
from packaging.utils import canonicalize_name, parse_wheel_filename
from pydantic import BaseModel, Field

from benchctl_worker.abandoned import temporary_folder

_Version = Annotated[str, Field(pattern=r"^\d{1,3}\.\d{1,3}")]
_OLD_MANYLINUX = {17: "manylinux2014", 12: "manylinux2010", 5: "manylinux1"}


class NoWheel(Exception):
    """Holds pip's explanation."""


class Interpreter(BaseModel):
    """A host's Python, as the agent's `venvs.interpreter` describes it."""

    python: str
    platform: str
    glibc: _Version | None
    macos: _Version | None
    free_threaded: bool
    has_pip: bool
    markers: dict[str, str]

    def applies(self, wanted: Wanted, extras: Iterable[str] = ()) -> bool:
        return wanted.marker is None or any(
            wanted.marker.evaluate({**self.markers, "extra": extra}) for extra in ("", *extras)
        )

    def platforms(self) -> list[str]:
        """Wheel platform tags that fit, best first."""
        machine = self.markers.get("platform_machine", "")
        if self.macos:
            return ["macosx_{}_{}_{}".format(*_numbers(self.macos), machine)]
        if not self.platform.startswith("linux"):
            return [re.sub("[-.]", "_", self.platform)]
        families = ["musllinux_1_2", "musllinux_1_1"]
        if self.glibc:
            families = []
            for minor in range(_numbers(self.glibc)[1], 4, -1):
                families += filter(None, (f"manylinux_2_{minor}", _OLD_MANYLINUX.get(minor)))
        return [f"{family}_{machine}" for family in (*families, "linux")]

    def pip_options(self) -> list[str]:
        version = self.markers.get("python_full_version", "")
        options = [f"--python-version={version}", *(f"--platform={p}" for p in self.platforms())]
        if self.markers.get("implementation_name") == "pypy":
            return [*options, "--implementation=pp"]
        abi = "cp" + "".join(version.split(".")[:2]) + ("t" if self.free_threaded else "")
        return [*options, "--implementation=cp", f"--abi={abi}"]


def fetch(host: Interpreter, whole: Iterable[Wanted], alone: Iterable[Wanted]) -> list[Path]:
    """Wheels of `whole` with all that they depend on, and of `alone` without."""
    wanted: dict[str, Wanted] = {}
    followed: set[str] = {_merge(wanted, requirement) for requirement in whole}
    for requirement in alone:
        _merge(wanted, requirement)
    wheels: dict[str, Path] = {}
    while True:
        lacking = [wanted[name] for name in wanted if not _fits(wheels.get(name), wanted[name])]
        if lacking:
            wheels |= _download(host, lacking)
        if unmet := [str(w) for name, w in wanted.items() if not _fits(wheels.get(name), w)]:
            raise NoWheel(f"no wheel was found for {', '.join(unmet)}")
        before = {name: str(requirement) for name, requirement in wanted.items()}, len(followed)
        for name in sorted(followed):
            for dependency in _dependencies(wheels[name]):
                if host.applies(dependency, wanted[name].extras):
                    followed.add(_merge(wanted, dependency))
        if before == ({name: str(w) for name, w in wanted.items()}, len(followed)):
            return list(wheels.values())


def _merge(wanted: dict[str, Wanted], requirement: Wanted) -> str:
    name = canonicalize_name(requirement.name)
    merged = wanted.setdefault(name, Wanted(name))
    merged.specifier &= requirement.specifier
    merged.extras |= requirement.extras
    merged.url = merged.url or requirement.url
    return name


def _fits(wheel: Path | None, wanted: Wanted) -> bool:
    return wheel is not None and wanted.specifier.contains(
        parse_wheel_filename(wheel.name)[1], prereleases=True
    )


def _download(host: Interpreter, requirements: list[Wanted]) -> dict[str, Path]:
    """Keeps the wheels, so that the next host of this kind needs no network at all."""
    options = host.pip_options()
    kind = hashlib.sha256(" ".join(options).encode()).hexdigest()[:12]
    kept = platformdirs.user_cache_path("benchctl", appauthor=False) / "wheels" / kind
    kept.mkdir(parents=True, exist_ok=True)
    with temporary_folder(kept) as fresh:
        argv = [sys.executable, "-I", "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        argv += ["--no-input", "--disable-pip-version-check", "--retries=2", "--timeout=30"]
        argv += [f"--dest={fresh}", f"--find-links={kept.as_uri()}", *options, "--"]
        argv += [w.url or f"{w.name}{w.specifier}" for w in requirements]
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            raise NoWheel(done.stderr.decode(errors="replace"))
        return {
            parse_wheel_filename(wheel.name)[0]: Path(shutil.move(wheel, kept / wheel.name))
            for wheel in Path(fresh).glob("*.whl")
        }


def _dependencies(wheel: Path) -> list[Wanted]:
    with zipfile.ZipFile(wheel) as archive:
        names = [n for n in archive.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", n)]
        fields = BytesParser().parsebytes(archive.read(names[0]), headersonly=True)
    return [Wanted(line) for line in fields.get_all("Requires-Dist", [])]


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]
