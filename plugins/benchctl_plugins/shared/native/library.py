"""C that is compiled for this host, loaded into the worker, and timed there."""

from __future__ import annotations

import ctypes
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter

from benchctl_worker import Failure, split_words

from .compiler import CHACHA_SOURCES, Compiler

INSTALL = {
    "darwin": "Install one with `xcode-select --install`",
    "win32": "Install MinGW-w64's GCC (`winget install BrechtSanders.WinLibs.POSIX.UCRT`)",
}.get(sys.platform, "Install one (on Debian, `sudo apt-get install gcc libc6-dev`)")


def host_compiler(command: str | None) -> Compiler:
    usual = next((name for name in ("cc", "gcc", "clang") if shutil.which(name)), "cc")
    return Compiler(command or usual, f"{INSTALL}, or name yours in the parameter `compiler`.")


def load_library(
    compiler: Compiler, flags: str, ours: Sequence[Path], stem: Path, theirs: Sequence[Path] = ()
) -> ctypes.CDLL:
    """Builds benchctl's files and the user's into a shared library beside `stem`."""
    shared = ["-shared"] if os.name == "nt" else ["-shared", "-fPIC", "-fvisibility=hidden"]
    path = compiler.build(
        [*shared, *split_words(flags)],
        [*ours, CHACHA_SOURCES / "bench_export.h"],
        stem.with_suffix(".dll" if os.name == "nt" else ".so"),
        theirs,
    )
    try:
        return ctypes.CDLL(str(path))
    except OSError as error:
        remedy = (
            "`compiler` and `flags` must build for the machine that runs the benchmark. "
            "For a microcontroller, use a qemu:// or serial: target."
        )
        if "undefined symbol" in str(error):
            remedy = "Add the file that defines it to `sources`, or its library to `flags`."
        raise Failure(f"Python cannot load the compiled library: {error}", remedy) from error


def time_loop(loop: Callable[[int], object], count: int) -> float:
    start = perf_counter()
    loop(count)
    return perf_counter() - start
