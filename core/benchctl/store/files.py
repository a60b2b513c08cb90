"""Writing files so that a kill never leaves half of one, and knowing who is writing."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

from benchctl.errors import StoreError
from benchctl_worker.abandoned import owner_tag

Outcome = TypeVar("Outcome")

#: Windows denies replacing a file that another process has open, and opening one that is being
#: replaced. Either is tried again for so many seconds.
PATIENCE = 10.0 if sys.platform == "win32" else 0.0


def patiently(action: Callable[[], Outcome], share: float = 1.0) -> Outcome:
    """Does something to a file that a reader, a writer or a virus scanner may hold for a moment."""
    ends = time.monotonic() + share * PATIENCE
    while time.monotonic() < ends:
        with suppress(PermissionError):
            return action()
        time.sleep(0.005)
    return action()


def read(path: Path) -> bytes:
    return patiently(path.read_bytes, share=0.05)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "Make room or allow writing there, or choose another store with --store DIR."
        if PATIENCE and isinstance(error, PermissionError):
            remedy = f"Close any program that has it open. {remedy}"
        raise StoreError(f"cannot write {path}: {error.strerror or error}", remedy) from error


def write_atomically(
    path: Path, data: bytes, *, durable: bool = False, private: bool = False
) -> None:
    draft = path.with_name(f".{path.name}.{owner_tag()}.part")
    with writing(path):
        try:
            if private:
                draft.touch(0o600)
            with draft.open("wb") as file:
                file.write(data)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            patiently(lambda: draft.replace(path))
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise


def acquire(path: Path) -> IO[bytes] | None:
    """Locks the file until it is closed or this process dies. None if another holds it."""
    with writing(path):
        file = path.open("ab")
    for _ in range(20):  # `is_held` takes the lock too, for an instant
        if _try_lock(file, shared=False):
            return file
        time.sleep(0.01)
    file.close()
    return None


def is_held(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return not _try_lock(file, shared=True)
    except OSError:
        return False


def _try_lock(file: IO[bytes], *, shared: bool) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:
        return True  # a file system without locks
    return True
