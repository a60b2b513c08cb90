"""What a correct cipher and a correct packet loop must give."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from benchctl_worker import Failure

BLOCK = 64
KEYSTREAMS = ("continuous", "no-straddle", "fresh")  # in the order of `enum bench_keystream`

# By rounds and key size: bytes 56 to 71 of the keystream for a key and a nonce of zeros.
# They span two blocks, so the counter is checked too.
ANSWERS = {
    (8, 16): "8aab1fa2c816081b8a26af448a1ba906",
    (8, 32): "387bfdb80e0cfe42d2aefa0deaa5c151",
    (12, 16): "fcef37f85970b4501d43b61a8f7e19fc",
    (12, 32): "610be82f411326be0bd58841203e74fe",
    (20, 16): "e44f34dca05a103f6cd135c2878c832b",
    (20, 32): "c387b669b2ee65869f07e7be5551387a",
}
#: The same for libsodium's seeded generator, which is ChaCha20 with the nonce "LibsodiumDRG".
GENERATOR_ANSWER = "44c2a59d52fae929f2f0c680b013cd9e"


def check_keystream(params: Mapping[str, Any], keystream: bytes, answer: str = "") -> None:
    if keystream[56:72].hex() != (answer or ANSWERS[params["rounds"], params["key_bits"] // 8]):
        raise Failure(
            f"ChaCha{params['rounds']} gave a wrong keystream, so it was not timed.",
            "Try other `flags` or another `compiler`.",
        )


def cycle(params: Mapping[str, Any]) -> tuple[int, int]:
    """The packets after which the use of the keystream repeats, and the blocks that they take."""
    size: int = params["packet"]
    if params["keystream"] == "continuous":
        common = math.gcd(size, BLOCK)
        return BLOCK // common, size // common
    if params["keystream"] == "no-straddle" and size <= BLOCK:
        return BLOCK // size, 1
    return 1, worst_blocks(params)


def worst_blocks(params: Mapping[str, Any]) -> int:
    return math.ceil(int(params["packet"]) / BLOCK)


def check_blocks(made: int, expected: int) -> None:
    if made != expected:
        raise Failure(
            f"The packet loop made {made} blocks of keystream instead of {expected}.",
            "Try other `flags` or another `compiler`.",
        )
