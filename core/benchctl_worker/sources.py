"""Which code a worker really loaded: where it came from, and a checksum of each file."""

from __future__ import annotations

import os
import sys
from binascii import crc32
from time import time

from benchctl_worker import modules
from benchctl_worker.tracebacks import HARNESS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from benchctl_worker.messages import PackageOrigin

#: Of a larger file, the size stands for the middle.
CHECKED_BYTES = 1 << 20
#: `agent/revision_finder.py` reads this variable.
CHILDREN_LOG = "BENCHCTL_LOADED"
STANDARD = os.path.join(os.path.dirname(os.__file__), "")

#: When the trial began. A spare worker may have been started well before.
started = 0.0
#: What the interpreter loads by itself, such as a venv's hooks, is not the user's choice.
_at_start = set(sys.modules)
_checksums: dict[str, int | None] = {}


def note_file(path: str) -> None:
    """Takes a file's checksum, the first time that it is seen."""
    if path in _checksums:
        return
    _checksums[path] = None
    try:
        with open(path, "rb") as file:
            status = os.fstat(file.fileno())
            if started <= status.st_mtime <= time():
                return  # this trial made it, and the next may make it anew
            checksum = crc32(file.read(CHECKED_BYTES), status.st_size & 0xFFFFFFFF)
            file.seek(max(CHECKED_BYTES, status.st_size - CHECKED_BYTES))
            _checksums[path] = crc32(file.read(), checksum)
    except OSError:
        pass  # it lies in a zip file


def note_modules() -> None:
    for _, file in _loaded_modules():
        note_file(file)


def watch_children(cache: str) -> None:
    """Has the Pythons of a revision's environment, children too, list what they load of it."""
    os.environ[CHILDREN_LOG] = os.path.join(cache, "builds", f"loaded-{os.urandom(8).hex()}")


def note_children() -> None:
    try:
        with open(os.environ[CHILDREN_LOG], "rb") as file:
            paths = set(file.read().splitlines())
        os.unlink(file.name)
    except (KeyError, OSError):
        return
    for path in paths:
        note_file(os.fsdecode(path))


def checksums(folder: str) -> dict[str, int]:
    """By path. A remote copy of the spec's folder moves, so paths in it are relative."""
    note_modules()
    inside = os.path.join(folder, "")
    return {path.removeprefix(inside): sum for path, sum in _checksums.items() if sum is not None}


def packages() -> dict[str, PackageOrigin]:
    """By name, each top-level package or module that is not benchctl's or the standard one's."""
    measuring = {name.partition(".")[0] for name in modules.PATHS}
    found: dict[str, PackageOrigin] = {}
    for name, file in sorted(_loaded_modules()):
        top, *below = name.split(".")
        if top not in measuring:
            if top not in found:
                path = file
                for _ in range(len(below) + os.path.basename(file).startswith("__init__.")):
                    path = os.path.dirname(path)
                found[top] = {"path": os.path.realpath(path), "checksum": 0}
            found[top]["checksum"] = crc32(
                b"%d" % (_checksums.get(file) or 0), found[top]["checksum"]
            )
    found["python"] = {"path": os.path.realpath(STANDARD), "checksum": crc32(sys.version.encode())}
    return found


def versions() -> dict[str, str]:
    """Of Python, and of the packages that state one."""
    found = {"python": ".".join(map(str, sys.version_info[:3]))}
    for name, _ in _loaded_modules():
        version = vars(sys.modules[name]).get("__version__")
        if "." not in name and not name.startswith("_") and isinstance(version, str):
            found[name] = version
    return found


def _loaded_modules() -> Iterator[tuple[str, str]]:
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if name in _at_start or not isinstance(file, str) or file.startswith(HARNESS):
            continue
        if "-packages" in file or not file.startswith(STANDARD):
            yield name, file
