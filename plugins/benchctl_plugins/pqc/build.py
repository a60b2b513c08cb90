"""Builds liboqs into the user's cache."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from benchctl import BenchctlError, UsageError
from benchctl_plugins.shared.pqc.measure import locate

#: liboqs's makers publish its source in this crate. This release holds liboqs 0.13.0.
CRATE, CRATE_VERSION = "oqs-sys", "0.11.0"
STANDARD = ["ml-kem-512", "ml-kem-768", "ml-kem-1024", "ml-dsa-44", "ml-dsa-65", "ml-dsa-87"]

MANIFEST = f"""\
[package]
name = "fetch-liboqs"
version = "0.0.0"
edition = "2021"

[lib]
path = "lib.rs"

[dependencies]
{CRATE} = {{ version = "={CRATE_VERSION}", default-features = false }}

[workspace]
"""

# Run apart, since a loaded library can be neither replaced on Windows nor loaded twice.
PROBE = """\
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
library.OQS_version.restype = ctypes.c_char_p
print(library.OQS_version().decode())
"""


def install(
    source: Path | None, extra: Sequence[str], jobs: int | None, say: Callable[[str], None]
) -> tuple[Path, str]:
    """Builds the library, and gives its path and version. A failure leaves the old one alone."""
    prefix = locate.cache_prefix()
    if source is not None:
        source = source_root(source)
        selection(source, extra)
    _need("cmake", "Install CMake and a C compiler.")
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="liboqs-build-", dir=prefix.parent) as folder:
            work = Path(folder)
            if source is None:
                say(f"Fetching the crate {CRATE} {CRATE_VERSION}")
                source = source_root(_fetch(work / "crate"))
            say(f"Building {source}")
            version = _build(source, selection(source, extra), work, jobs or os.cpu_count() or 1)
            if prefix.exists():
                prefix.rename(work / "replaced")
            (work / "install").rename(prefix)
    except OSError as error:
        remedy = "Check that the folder can be written, and that the disk has room."
        raise BenchctlError(f"cannot install into {prefix}: {error}", remedy) from error
    return locate.libraries_under(prefix)[0], version


def source_root(folder: Path) -> Path:
    """The liboqs tree in a folder, which may also be the unpacked crate."""
    for root in (folder, folder / "liboqs"):
        if (root / "CMakeLists.txt").is_file() and (root / "src" / "kem" / "kem.h").is_file():
            return root.resolve()
    raise UsageError(
        f"{folder} does not hold the source of liboqs",
        "Give the folder that has its CMakeLists.txt, or leave --source out to fetch it.",
    )


def selection(source: Path, extra: Sequence[str]) -> list[str]:
    """The names that OQS_MINIMAL_BUILD takes, for these algorithms. None means all."""
    if "all" in extra:
        return []
    known = {}
    for kind in ("kem", "sig"):
        header = (source / "src" / kind / f"{kind}.h").read_text("utf-8")
        for family, option, name in re.findall(r'#define OQS_(KEM|SIG)_alg_(\w+) "(.+)"', header):
            known[name.lower()] = f"{family}_{option}"
    wanted = list(dict.fromkeys([*STANDARD, *(name.lower() for name in extra)]))
    for name in wanted:
        if name not in known:
            remedy = f"Choose from: all, {', '.join(known)}."
            raise UsageError(f"this liboqs has no algorithm '{name}'", remedy)
    return [known[name] for name in wanted]


def _fetch(folder: Path) -> Path:
    _need("cargo", "Install Rust's cargo, or give a checkout of liboqs with --source DIR.")
    folder.mkdir()
    (folder / "Cargo.toml").write_text(MANIFEST, "utf-8")
    (folder / "lib.rs").touch()
    metadata = _run(
        ["cargo", "metadata", "--format-version=1", f"--manifest-path={folder / 'Cargo.toml'}"],
        f"cargo could not fetch {CRATE}",
        "Check the network, or give a checkout of liboqs with --source DIR.",
    )
    [crate] = (each for each in json.loads(metadata)["packages"] if each["name"] == CRATE)
    return Path(crate["manifest_path"]).parent


def _build(source: Path, algorithms: Sequence[str], work: Path, jobs: int) -> str:
    build = str(work / "build")
    options = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_INSTALL_PREFIX": work / "install",
        "CMAKE_INSTALL_LIBDIR": "lib",
        "CMAKE_WINDOWS_EXPORT_ALL_SYMBOLS": "ON",
        "BUILD_SHARED_LIBS": "ON",
        "OQS_BUILD_ONLY_LIB": "ON",
        "OQS_DIST_BUILD": "ON",  # picks AVX2 or NEON code at run time
        "OQS_USE_OPENSSL": "OFF",
        "OQS_MINIMAL_BUILD": ";".join(algorithms),
    }
    configure = ["-S", str(source), "-B", build, *(f"-D{k}={v}" for k, v in options.items())]
    if shutil.which("ninja") and sys.platform != "win32":
        configure.append("-GNinja")
    remedy = "Check that a C compiler is installed, and that the source is complete."
    for step in (
        configure,
        ["--build", build, "--config", "Release", "--parallel", str(jobs)],
        ["--install", build, "--config", "Release"],
    ):
        _run(["cmake", *step], "liboqs did not build", remedy)
    built = locate.libraries_under(work / "install")
    if not built:
        raise BenchctlError("the build of liboqs gave no shared library", remedy)
    probe = [sys.executable, "-c", PROBE, str(built[0])]
    version = _run(probe, "the new liboqs does not load", remedy).strip()
    if locate.too_old(version):
        raise UsageError(f"{source} is liboqs {version}", "Give the source of 0.13 or later.")
    return version


def _need(program: str, remedy: str) -> None:
    if shutil.which(program) is None:
        raise BenchctlError(f"building liboqs needs {program}, which is not on PATH", remedy)


def _run(argv: list[str], failure: str, remedy: str) -> str:
    done = subprocess.run(argv, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        tail = (done.stdout + done.stderr).strip().splitlines()[-12:]
        raise BenchctlError("\n  ".join([f"{failure}:", *tail]), remedy)
    return done.stdout
