"""Torrents: reading the user's, and making one of benchctl's content."""

from __future__ import annotations

import math
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import TYPE_CHECKING, Any, NamedTuple

from benchctl_worker import Failure

from .keys import sha1
from .wire import PIECE_BYTES

if TYPE_CHECKING:
    from .pieces import Content

_FILE_NAME = "content"
_FOLDER_PREFIX = "benchctl-mse-"
_HASH_BYTES = 20
#: What decoding raises on bytes that are not the bencoding that was expected.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Torrent(NamedTuple):
    """What a download needs to know. Several files count as one, end to end."""

    info_hash: bytes
    length: int
    piece_length: int
    hashes: bytes

    @classmethod
    def of(cls, info: bytes) -> Torrent:
        """From its info dictionary, as it is encoded."""
        fields = decode(info)[0]
        length = sum(file[b"length"] for file in fields.get(b"files", [fields]))
        torrent = cls(sha1(info), length, fields[b"piece length"], fields[b"pieces"])
        if length < 1 or torrent.pieces != math.ceil(length / max(1, torrent.piece_length)):
            raise ValueError("its hashes do not cover its length")
        return torrent

    @property
    def pieces(self) -> int:
        return len(self.hashes) // _HASH_BYTES

    def size(self, piece: int) -> int:
        return min(self.piece_length, self.length - piece * self.piece_length)

    def hash(self, piece: int) -> bytes:
        return self.hashes[piece * _HASH_BYTES : (piece + 1) * _HASH_BYTES]


def read_torrent(path: str) -> Torrent:
    try:
        data, at = Path(path).read_bytes(), 1
        # The info hash is that of the very bytes, so they are cut out and not encoded anew.
        while True:
            key, start = decode(data, at)
            at = decode(data, start)[1]
            if key == b"info":
                return Torrent.of(data[start:at])
    except OSError as error:
        raise Failure(f"cannot read {path}: {error.strerror}", "Correct `torrent`.") from None
    except MALFORMED:
        raise Failure(
            f"{path} is not a torrent with SHA-1 piece hashes",
            "Name the .torrent file, of version 1 or hybrid, that the client seeds.",
        ) from None


def info_of(content: Content) -> dict[bytes, Any]:
    """Private, so that no client looks for other peers."""
    return {
        b"name": _FILE_NAME.encode(),
        b"length": content.pieces * PIECE_BYTES,
        b"piece length": PIECE_BYTES,
        b"pieces": b"".join(map(content.hash, range(content.pieces))),
        b"private": 1,
    }


@contextmanager
def content_folder(content: Content | None) -> Iterator[str]:
    """A temporary folder, which holds the content if there is some."""
    _remove_abandoned_folders()
    with TemporaryDirectory(prefix=f"{_FOLDER_PREFIX}{os.getpid()}-") as folder:
        if content:
            with Path(folder, _FILE_NAME).open("wb") as file:
                file.writelines(map(content.piece, range(content.pieces)))
        yield folder


def _remove_abandoned_folders() -> None:
    """An interrupted run kills its workers, which then leave a whole torrent behind."""
    import psutil

    for folder in Path(gettempdir()).glob(f"{_FOLDER_PREFIX}*"):
        owner = folder.name.removeprefix(_FOLDER_PREFIX).partition("-")[0]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)


def encode(value: int | bytes | dict[bytes, Any]) -> bytes:
    if isinstance(value, int):
        return b"i%de" % value
    if isinstance(value, bytes):
        return b"%d:%s" % (len(value), value)
    return b"d%se" % b"".join(encode(key) + encode(value[key]) for key in sorted(value))


def decode(data: bytes, at: int = 0) -> tuple[Any, int]:
    """The bencoded value that starts there, and where it ends."""
    kind = data[at : at + 1]
    if kind == b"i":
        end = data.index(b"e", at)
        return int(data[at + 1 : end]), end + 1
    if kind in (b"l", b"d"):
        items, at = [], at + 1
        while data[at] != ord("e"):
            item, at = decode(data, at)
            items.append(item)
        return items if kind == b"l" else dict(zip(items[::2], items[1::2])), at + 1
    start = data.index(b":", at) + 1
    end = start + int(data[at : start - 1])
    if not start <= end <= len(data):
        raise ValueError("a string runs past the end")
    return data[start:end], end
