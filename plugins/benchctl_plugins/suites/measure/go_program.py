"""A Go package's test program, with a test added that runs benchmarks on request."""

from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from benchctl_worker import Failure, Trial

from .programs import end, output_of

NO_GO = "Install Go, or put its folder on the target's PATH."
READY = "benchctl is ready on "
#: Go lays it over the package as it builds, so that no file is written there. Its imports have
#: names that the package cannot have taken.
DRIVER = """package %(package)s

import (
    _bufio "bufio"
    _flag "flag"
    _fmt "fmt"
    _os "os"
    _regexp "regexp"
    _runtime "runtime"
    _strings "strings"
    _testing "testing"
)

func TestBenchctl(*_testing.T) {
    all := []_testing.InternalBenchmark{%(benchmarks)s}
    requests := _bufio.NewScanner(_os.Stdin)
    for _fmt.Printf("\\n%(ready)s%%d\\n", _runtime.GOMAXPROCS(0)); requests.Scan(); {
        request := _strings.SplitN(requests.Text(), " ", 2)
        _flag.Set("test.benchtime", request[0])
        _flag.Set("test.bench", request[1])
        _testing.RunBenchmarks(_regexp.MatchString, all)
        _fmt.Printf("\\n%(ready)s%%d\\n", _runtime.GOMAXPROCS(0))
    }
}
"""
#: Comments and strings come first, so that what they hold is passed over.
DEFINITION = re.compile(
    r"""//[^\n]*|/\*.*?\*/|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
    r"|^func (Benchmark(?![a-z])\w*)\((?=([^\n]*\}[ \t\r]*$|.*?^\}))",
    re.DOTALL | re.MULTILINE,
)


class GoPackage(NamedTuple):
    """The tests within a package, or those beside it in NAME_test."""

    folder: str
    name: str
    files: list[str]
    #: By name, each benchmark function's source.
    benchmarks: dict[str, str]


def packages(trial: Trial, folder: str, pattern: str) -> list[GoPackage]:
    """Those that have benchmarks."""
    command = ["go", "list", "-e", "-json", *trial.params["args"], pattern]
    listed = output_of(command, NO_GO, folder)
    found = []
    for info in json.loads("[" + re.sub(r"(?m)^\}\s*\{", "},{", listed) + "]"):
        for key, suffix in (("TestGoFiles", ""), ("XTestGoFiles", "_test")):
            tests = (Path(info["Dir"], name) for name in info.get(key, ()))
            texts = (test.read_text(encoding="utf-8", errors="replace") for test in tests)
            defined = {m[1]: m[2] for text in texts for m in DEFINITION.finditer(text) if m[1]}
            if defined:
                files = [*info.get("GoFiles", ()), *info[key]]
                found.append(GoPackage(info["Dir"], info["Name"] + suffix, files, defined))
    return found


class GoProgram:
    """Built when it is made. It starts at the first request, and again after a crash."""

    def __init__(self, trial: Trial, package: GoPackage, flags: list[str]) -> None:
        self._package = package
        self._scratch = tempfile.TemporaryDirectory(prefix="benchctl-")
        driver, overlay = (Path(self._scratch.name, name) for name in ("driver.go", "overlay.json"))
        self._binary = os.path.join(self._scratch.name, "test.exe")
        self._process: Any = None
        self._suffix = ""
        listed = "".join(f'{{Name: "{name}", F: {name}}}, ' for name in package.benchmarks)
        words = {"package": package.name, "benchmarks": listed, "ready": READY}
        driver.write_text(DRIVER % words, encoding="utf-8")
        place = os.path.join(package.folder, "benchctl_driver_test.go")
        overlay.write_text(json.dumps({"Replace": {place: str(driver)}}), encoding="utf-8")
        options = ["-c", "-trimpath", "-vet=off", f"-overlay={overlay}", "-o", self._binary]
        output_of(["go", "test", *options, *flags], NO_GO, package.folder)
        for file in package.files:
            trial.watch(os.path.join(package.folder, file))

    def run(self, name: str, iterations: int) -> tuple[dict[str, dict[str, float]], str]:
        """Runs a benchmark and all below it. Returns their figures by unit, and all it printed."""
        if self._process is None:
            self._start()
        # Each part of a name is matched by itself.
        parts = (re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", part) for part in name.split("/"))
        self._process.stdin.write(f"{iterations}x {'/'.join(f'^{part}$' for part in parts)}\n")
        self._process.stdin.flush()
        printed = self._read()
        results = {
            full.removesuffix(self._suffix): {
                unit: float(value) for value, unit in re.findall(r"\t\s*([\d.e+-]+) (\S+)", rest)
            }
            for full, rest in re.findall(r"(Benchmark\S*) *\t *\d+(\t.*)", printed)
        }
        return results, printed

    def __enter__(self) -> GoProgram:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.communicate()  # TestMain may have something to tear down
        self._scratch.cleanup()

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [self._binary, "-test.run=^TestBenchctl$", "-test.v", "-test.benchmem"],
            cwd=self._package.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        self._read()

    def _read(self) -> str:
        lines: list[str] = []
        for line in self._process.stdout:
            if line.startswith(READY):
                cores = int(line[len(READY) :])
                self._suffix = f"-{cores}" if cores > 1 else ""
                return "".join(lines)
            lines.append(line)
        self._process.communicate()
        code, self._process, printed = self._process.returncode, None, "".join(lines)
        panic = re.search(r"(?m)^(panic|fatal error): .*", printed)
        raise Failure(f"its program ended with code {code}: {panic[0] if panic else end(printed)}")
