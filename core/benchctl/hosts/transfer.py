"""Sends files over a host's connection, unless it has their content already."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from benchctl.errors import MeasureError

if TYPE_CHECKING:
    from benchctl.hosts.host import Host

#: Small enough that heartbeats get through between chunks on a slow link.
CHUNK = 1 << 19
_NEVER_SENT = {"__pycache__", ".git", ".hg", ".benchctl", ".DS_Store"}

#: By relative name: the content's hash (empty for a folder), and whether it is a program.
Manifest = dict[str, tuple[str, bool]]


def walk(path: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """The path and all that is inside it, but for caches, repositories and venvs."""
    yield path
    if path.is_dir() and path.resolve() not in above:
        for child in sorted(path.iterdir()):
            wanted = child.is_file() or (child.is_dir() and not (child / "pyvenv.cfg").exists())
            if wanted and child.name not in _NEVER_SENT:
                yield from walk(child, above | {path.resolve()})


def send(host: "Host", roots: Iterable[Path], base: Path, what: str = "files") -> Manifest:
    """Leaves the content of these files and folders on the host, named relative to `base`."""
    manifest: Manifest = {}
    sources: dict[str, Path] = {}
    try:
        for path in (path for root in roots for path in walk(root)):
            digest = "" if path.is_dir() else _hash(path)
            manifest[path.relative_to(base).as_posix()] = digest, bool(path.stat().st_mode & 0o100)
            sources[digest] = path
        sources.pop("", None)
        absent = host.ask(set[str], "files.missing", list(sources))
        sources = {digest: path for digest, path in sources.items() if digest in absent}
        size = sum(map(os.path.getsize, sources.values()))
        if size > 1e6:
            host.progress(f"Sending {size / 1e6:.0f} MB of {what} to {host.target.url}")
        for pieces, payload in _chunks(sources):
            host.call("files.receive", pieces, payload=payload)
    except OSError as error:
        raise MeasureError(
            f"Cannot send {error.filename}: {error.strerror}.",
            "A relative path names a file beside the spec, which is sent to the host; "
            "an absolute one names a file that is already there.",
        ) from None
    return manifest


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _chunks(sources: Mapping[str, Path]) -> Iterator[tuple[list[tuple[str, int, bool]], bytes]]:
    """Small files share a chunk, so that each does not cost a round trip."""
    pieces: list[tuple[str, int, bool]] = []
    payload = bytearray()
    for digest, path in sources.items():
        with path.open("rb") as file:
            last = False
            while not last:
                room = CHUNK - len(payload)
                block = file.read(room)
                last = len(block) < room
                pieces.append((digest, len(block), last))
                payload += block
                if not last or len(pieces) == 200:
                    yield pieces, bytes(payload)
                    pieces, payload = [], bytearray()
    if pieces:
        yield pieces, bytes(payload)
