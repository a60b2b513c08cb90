"""Measures `mse.stream`."""

from __future__ import annotations

import os
import socket
from time import perf_counter
from typing import Callable

from benchctl_worker import Failure, Operation, Trial

from .ciphers import decryptor, encryptor
from .connection import listen
from .stream import Stream


def operation(trial: Trial) -> list[Operation]:
    cipher, size = trial.params["cipher"], trial.params["size"]
    data = os.urandom(size)
    near, far = _connection_that_holds(size)
    write: Callable[[bytes], None]
    read: Callable[[int], bytes]
    if cipher == "none":
        write, read = near.sendall, near.recv
    else:
        key = os.urandom(20)
        stream = Stream(near, encryptor(cipher, key), decryptor(cipher, key))
        write, read = stream.write, stream.read

    def writes(count: int) -> float:
        seconds = 0.0
        for _ in range(count):
            started = perf_counter()
            write(data)
            seconds += perf_counter() - started
            _drain(far, size)
        return seconds

    def reads(count: int) -> float:
        seconds = 0.0
        for _ in range(count):
            far.sendall(data)
            missing = size
            started = perf_counter()
            while missing:
                missing -= len(read(missing))
            seconds += perf_counter() - started
        return seconds

    return [Operation(loop=writes, metric="write_time"), Operation(loop=reads, metric="read_time")]


def _connection_that_holds(size: int) -> tuple[socket.socket, socket.socket]:
    """One thread serves both ends, so a write must never have to wait for a read."""
    with listen("127.0.0.1") as listener:
        near = socket.socket()
        for sock in (near, listener):
            for buffer in (socket.SO_SNDBUF, socket.SO_RCVBUF):
                sock.setsockopt(socket.SOL_SOCKET, buffer, max(2 * size, 2**18))
        near.connect(listener.getsockname())
        far, _ = listener.accept()
    for sender in (near, far):
        sender.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # Half of the buffer is kept spare, since the kernel's own accounting varies.
        if sender.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF) < 2 * size:
            raise Failure(
                f"this system's socket buffers do not hold a write of {size:,} bytes",
                "Lower `size`, or use mse.transfer.",
            )
    return near, far


def _drain(sock: socket.socket, missing: int) -> None:
    while missing:
        missing -= len(sock.recv(missing))
