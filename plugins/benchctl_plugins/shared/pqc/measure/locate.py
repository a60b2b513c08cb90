"""Finds liboqs, and hands it to liboqs-python, which left alone would download and build one."""

from __future__ import annotations

import contextlib
import ctypes
import ctypes.util
import functools
import importlib.util
import logging
import os
import re
import sys
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

#: Older releases lay their structures out differently from what liboqs-python reads.
OLDEST = (0, 13)
NAMING_VARIABLES = ("OQS_INSTALL_PATH", "OQS_DLL_DIR")
SETUP = "Run `benchctl setup liboqs`, or point OQS_INSTALL_PATH at an installed liboqs."


class Unusable(Exception):
    """Why liboqs cannot be used here. `found` tells a broken installation from none."""

    def __init__(self, message: str, remedy: str = SETUP, found: bool = True) -> None:
        super().__init__(message)
        self.message, self.remedy, self.found = message, remedy, found


def cache_prefix(system: str = sys.platform, environ: Mapping[str, str] = os.environ) -> Path:
    """Where `benchctl setup liboqs` installs."""
    if system == "win32":
        base = environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local"
    elif system == "darwin":
        base = Path.home() / "Library" / "Caches"
    else:
        base = environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(base, "benchctl", "liboqs")


def libraries_under(prefix: Path, system: str = sys.platform) -> list[Path]:
    patterns = {"win32": ["oqs.dll", "liboqs*.dll"], "darwin": ["liboqs.dylib", "liboqs.*.dylib"]}
    return [
        path
        for folder in (prefix / "lib", prefix / "lib64", prefix / "bin", prefix)
        for pattern in patterns.get(system, ["liboqs.so", "liboqs.so.*"])
        for path in sorted(folder.glob(pattern))
    ]


def candidates(
    system: str = sys.platform, environ: Mapping[str, str] = os.environ
) -> Iterator[str]:
    """Where liboqs may be, best first. A place that the user names is the only one tried."""
    named = [Path(environ[key]) for key in NAMING_VARIABLES if environ.get(key)]
    usual = [cache_prefix(system, environ), Path.home() / "_oqs"]
    if environ.get("CONDA_PREFIX"):
        usual += [Path(environ["CONDA_PREFIX"]), Path(environ["CONDA_PREFIX"], "Library")]
    if system == "win32":
        usual += [Path("C:/Program Files/liboqs"), Path("C:/Program Files (x86)/liboqs")]
    else:
        usual += [Path("/usr/local"), Path("/opt/homebrew"), Path("/opt/local")]
    for prefix in named or usual:
        yield from (str(path.absolute()) for path in libraries_under(prefix, system))
    if not named:  # last, as it starts other programs to search
        names = ("oqs", "liboqs") if system == "win32" else ("oqs",)
        yield from filter(None, map(ctypes.util.find_library, names))


def too_old(version: str) -> bool:
    return tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST


def open_library(path: str) -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(path)
        library.OQS_version.restype = ctypes.c_char_p
    except (OSError, AttributeError) as error:
        raise Unusable(f"liboqs does not load: {error}") from None
    version = library.OQS_version().decode()
    if too_old(version):
        raise Unusable(f"{path} is liboqs {version}, and liboqs-python needs 0.13 or later")
    return library


def find() -> tuple[ctypes.CDLL, str]:
    """The first library that loads, and its path."""
    problems = []
    for path in candidates():
        try:
            return open_library(path), path
        except Unusable as problem:
            problems.append(problem)
    if problems:
        raise problems[0]
    for key in NAMING_VARIABLES:
        if os.environ.get(key):
            remedy = f"Correct {key}, or unset it to search the usual places."
            raise Unusable(f"there is no liboqs in {key} ({os.environ[key]})", remedy)
    raise Unusable("liboqs is not installed", found=False)


def load() -> tuple[Any, str]:
    """The `oqs` module, bound to the library that `find` gives, and that library's path."""
    outcome = _load_once()
    if isinstance(outcome, Unusable):
        raise outcome
    return outcome


@functools.cache
def _load_once() -> tuple[Any, str] | Unusable:
    try:
        library, path = find()
    except Unusable as problem:
        return problem
    if importlib.util.find_spec("oqs") is None:
        remedy = "Install it with `pip install liboqs-python`, under Python 3.10 or later."
        return Unusable("liboqs is installed, but liboqs-python is not", remedy)
    if not hasattr(library, "OQS_SIG_supports_ctx_str"):
        # liboqs 0.13 lacks this function. liboqs-python declares it, and benchctl never calls it.
        library.OQS_SIG_supports_ctx_str = lambda name: name.value.startswith(b"ML-DSA")  # type: ignore[attr-defined]
    try:
        with _only(library, path):
            import oqs
    except (AttributeError, ImportError) as error:
        return Unusable(f"liboqs-python cannot use {path}: {error}")
    return oqs, path


@contextlib.contextmanager
def _only(library: ctypes.CDLL, path: str) -> Iterator[None]:
    """Makes liboqs-python's own search end at this library, and keeps its import quiet."""
    loader: Any = getattr(ctypes, "windll", ctypes.cdll)
    search, logger = ctypes.util.find_library, logging.getLogger("oqs.oqs")
    loader.LoadLibrary = lambda name: library
    ctypes.util.find_library = lambda name: path
    logger.disabled = True
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # that the two versions differ: both are recorded
            yield
    finally:
        del loader.LoadLibrary
        ctypes.util.find_library = search
        logger.disabled = False
