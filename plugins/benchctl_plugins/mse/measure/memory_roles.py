"""Measures `mse.memory`."""

from __future__ import annotations

import ctypes
import gc
import mmap
import os
import sys
from contextlib import suppress
from typing import Callable

from benchctl_worker import Failure, Trial

from .ciphers import decryptor, encryptor
from .connection import socket_errors
from .keys import KeyPair
from .protocol import Handshake, Initiator, Receiver
from .roles import INFO_HASH, ask, endpoint_for, failing_cleanly, find, invite, open_listener

READINGS = 10
SPARE_FILES = 64
PR_SET_THP_DISABLE = 41


def initiator(trial: Trial) -> None:
    if trial.params["item"] != "connection":
        _record(trial, "memory", _offline_item(trial))
        return
    _allow_open_files(trial.params["most"])
    endpoint = endpoint_for(trial)
    address = find(trial.addresses["receiver"], ask(trial, "receiver", "ready"))
    with failing_cleanly():
        _record(trial, "memory", lambda: endpoint.dial(address))


def receiver(trial: Trial) -> None:
    if trial.params["item"] != "connection":
        _record(trial, "receiver_memory", _offline_item(trial))
        return
    _allow_open_files(trial.params["most"])
    endpoint = endpoint_for(trial)
    with failing_cleanly(), socket_errors(endpoint.timeout), open_listener(trial) as listener:
        listener.settimeout(endpoint.timeout)
        invite(trial, listener.getsockname()[1])
        _record(trial, "receiver_memory", lambda: endpoint.answer(listener.accept()[0]))


def bytes_per_item(make: Callable[[], object], fewest: int, most: int) -> float:
    counts = [fewest + (most - fewest) * step // (READINGS - 1) for step in range(READINGS)]
    _refuse_huge_pages()
    held: list[object] = [None] * most
    readings = [_private_memory()] * READINGS
    held[0] = make()
    gc.collect()
    ballast = _fill_free_memory()
    made = 1
    for step, count in enumerate(counts):
        for index in range(made, count):
            held[index] = make()
        made = count
        gc.collect(1)
        readings[step] = _private_memory()
    del ballast
    middle = sum(counts) / READINGS
    rise = sum((count - middle) * reading for count, reading in zip(counts, readings))
    return rise / sum((count - middle) ** 2 for count in counts)


def _private_memory() -> int:
    # The unique set size also counts the pages of libraries, once other processes stop using them.
    with suppress(OSError), open("/proc/self/smaps_rollup", "rb") as file:
        return int(file.read().partition(b"\nAnonymous:")[2].split()[0]) * 1024
    import psutil

    return psutil.Process().memory_full_info().uss


def _refuse_huge_pages() -> None:
    """With them, memory could grow in steps of 2 MiB."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(*map(ctypes.c_ulong, (PR_SET_THP_DISABLE, 1, 0, 0, 0)))


def _fill_free_memory() -> list[bytes]:
    """Imports leave freed memory behind, where the first items would fit without a trace."""
    return [b"x" * size for size in range(2, 1024, 8) for _ in range(2**15 // (size + 32))]


def _record(trial: Trial, metric: str, make: Callable[[], object]) -> None:
    fewest, most = trial.params["fewest"], trial.params["most"]
    slope = bytes_per_item(make, fewest, most)
    trial.record(metric, slope, uncertainty=2 * mmap.PAGESIZE / (most - fewest))


def _offline_item(trial: Trial) -> Callable[[], object]:
    cipher, bits = trial.params["cipher"], trial.params["dh_bits"]
    initiating = trial.role == "initiator"
    if trial.params["item"] == "cipher":
        make = encryptor if initiating else decryptor
        return lambda: make(cipher, os.urandom(20))
    peer_public = KeyPair(bits).public

    def halfway() -> Handshake:
        handshake = (Initiator if initiating else Receiver)(INFO_HASH, [cipher], bits=bits)
        reply = handshake.feed(peer_public)
        while reply:
            reply = handshake.feed()
        return handshake

    return halfway


def _allow_open_files(count: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    needed = count + SPARE_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))
        return
    raise Failure(
        f"this system does not let a process hold {count:,} connections",
        f"Lower `most`, or raise the limit to {needed} open files (ulimit -n).",
    )
