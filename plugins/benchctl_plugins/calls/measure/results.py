"""A call's result in a form that can be compared with that of another process."""

from __future__ import annotations

import hashlib
import re
import reprlib
import sys
from collections.abc import Iterator, Mapping, Set
from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

#: Two ways to the same float differ in their last bits.
DIGITS = 10
MOST_ITEMS = 1_000_000


def describe(result: Any) -> dict[str, str]:
    """A digest that is equal for equal results, and the result's beginning for people."""
    if isinstance(result, Iterator):
        result = list(islice(result, MOST_ITEMS))
    digest = hashlib.sha256(_canonical(result, ()).encode(errors="backslashreplace"))
    return {"digest": digest.hexdigest()[:16], "text": reprlib.repr(result)}


def _canonical(value: Any, above: tuple[int, ...]) -> str:
    """Text that follows `==`, and depends on no address, hash seed or order of insertion."""
    if id(value) in above:
        return "..."
    if isinstance(value, (bytes, bytearray, memoryview)):
        return repr(bytes(value))
    if isinstance(value, str):
        return repr(str.__str__(value))
    # A Decimal can only come from a process that has imported it already.
    decimal = getattr(sys.modules.get("decimal"), "Decimal", float)
    if isinstance(value, (int, float, complex, decimal)):
        return _number(value)
    return _compound(value, (*above, id(value)))


def _number(value: Any) -> str:
    if isinstance(value, complex):
        return f"{_number(value.real)}+{_number(value.imag)}j"
    if isinstance(value, int):
        return f"{value:d}" if abs(value) < 10**100 else hex(value)
    rounded = float(f"{value:.{DIGITS}g}")
    if float(value).is_integer():
        return _number(int(value))
    return _number(int(rounded)) if rounded.is_integer() else repr(rounded)


def _compound(value: Any, above: tuple[int, ...]) -> str:
    def each(items: Any) -> list[str]:
        return [_canonical(item, above) for item in items]

    if isinstance(value, Mapping):
        return "{" + ",".join(sorted(each(value.items()))) + "}"
    if isinstance(value, Set):
        return "<" + ",".join(sorted(each(value))) + ">"
    if isinstance(value, tuple):
        return "(" + ",".join(each(value)) + ")"
    if isinstance(value, (list, range, Iterator)):
        items = islice(value, MOST_ITEMS) if isinstance(value, Iterator) else value
        return "[" + ",".join(each(items)) + "]"
    for method in ("tolist", "to_dict"):  # arrays and data frames, whose repr leaves items out
        if hasattr(type(value), method):
            return _canonical(getattr(value, method)(), above)
    return f"{type(value).__name__} {_state(value, above)}"


def _state(value: Any, above: tuple[int, ...]) -> str:
    """What pickle would keep of an object, or else how it prints."""
    try:
        reduced = value.__reduce_ex__(2)
    except Exception:  # any class may refuse in its own way
        reduced = ""
    if isinstance(reduced, str):
        return re.sub(r" (at|@) 0x\w+", "", repr(value))
    arguments = [argument for argument in reduced[1] if not isinstance(argument, type)]
    return _canonical([arguments, *reduced[2:]], above)
