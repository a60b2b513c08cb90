"""Two functions with the same code, each at its own place in memory as real rivals would be."""

from __future__ import annotations

from types import FunctionType


def numbers() -> list[int]:
    return list(range(1000))


def total(items: list[int]) -> int:
    result = 0
    for item in items:
        result += item
    return result


total_copy = FunctionType(total.__code__.replace(), globals())
