"""The C library on a host: built, loaded and checked."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from ctypes import c_char_p, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any

from benchctl_plugins.shared.native.compiler import CHACHA_SOURCES, Compiler
from benchctl_plugins.shared.native.library import load_library

from . import known


class Library:
    """The portable ChaCha, compiled for this host and loaded."""

    def __init__(self, compiler: Compiler, flags: str, cache: Path) -> None:
        files = [Path(__file__).with_name("host.c"), *sorted(CHACHA_SOURCES.glob("bench_chacha.*"))]
        self.c = c = load_library(compiler, flags, files, cache / "chacha")
        buffer: list[Any] = [c_char_p, c_uint32]
        c.host_keystream.argtypes = [c_uint32, *buffer, *buffer, *buffer]
        c.host_link_size.restype = c_size_t
        c.host_link_init.argtypes = [c_void_p, c_uint32, c_uint32, c_uint32, *buffer]
        for loop in (c.host_sodium_packets, c.host_sodium_streams):
            loop.argtypes = [c_void_p, *buffer, c_uint32]
        for loop in (c.host_packets, c.host_worst_packets):
            loop.argtypes, loop.restype = [c_void_p, c_uint32], c_uint32

    def keystream(self, rounds: int, key: bytes, nonce: bytes, size: int = 128) -> bytes:
        zeros = ctypes.create_string_buffer(size)
        self.c.host_keystream(rounds, key, len(key), nonce, len(nonce), zeros, size)
        return zeros.raw


class PacketLoop:
    """Encrypts packets with the portable code. Both loops return the blocks that they made."""

    def __init__(self, library: Library, params: Mapping[str, Any]) -> None:
        rounds, key_size, size = params["rounds"], params["key_bits"] // 8, params["packet"]
        known.check_keystream(params, library.keystream(rounds, bytes(key_size), bytes(8)))
        self.packet = ctypes.create_string_buffer(size)
        self._c = library.c
        self._state = ctypes.create_string_buffer(self._c.host_link_size())
        keystream = known.KEYSTREAMS.index(params["keystream"])
        self._c.host_link_init(self._state, rounds, key_size, keystream, self.packet, size)

    def packets(self, count: int) -> int:
        return int(self._c.host_packets(self._state, count))

    def worst_packets(self, count: int) -> int:
        return int(self._c.host_worst_packets(self._state, count))


class SodiumPacketLoop:
    """Encrypts packets with the libsodium inside PyNaCl, called from the same kind of C loop."""

    def __init__(self, library: Library, params: Mapping[str, Any]) -> None:
        from nacl import _sodium

        sodium = _load_sodium(_sodium.__file__)
        #: Whether the cipher is reached through libsodium's seeded generator, for want of it.
        self.is_generator = sodium is None
        if sodium is None:
            ffi, wrapped = _sodium.ffi, _sodium.lib
            wrapped.sodium_init()
            function = ffi.addressof(wrapped, "randombytes_buf_deterministic")
            self.file, self._encrypt = _sodium.__file__, c_void_p(int(ffi.cast("size_t", function)))
            self._loop, answer = library.c.host_sodium_streams, known.GENERATOR_ANSWER
        else:
            sodium.sodium_init()  # picks the code for this CPU
            self.file = sodium._name
            self._encrypt = ctypes.cast(sodium.crypto_stream_chacha20_xor_ic, c_void_p)
            self._loop, answer = library.c.host_sodium_packets, ""
        zeros = ctypes.create_string_buffer(128)
        self._loop(self._encrypt, zeros, len(zeros), 1)
        known.check_keystream(params, zeros.raw, answer)
        self.packet = ctypes.create_string_buffer(params["packet"])

    def packets(self, count: int) -> None:
        self._loop(self._encrypt, self.packet, len(self.packet), count)


def _load_sodium(extension: str) -> ctypes.CDLL | None:
    """PyNaCl does not wrap the bare cipher, but except on Windows its extension exports it."""
    from ctypes.util import find_library

    sodium = ctypes.CDLL(extension)
    if hasattr(sodium, "crypto_stream_chacha20_xor_ic"):
        return sodium
    path = find_library("sodium") or find_library("libsodium")
    return ctypes.CDLL(path) if path else None
