"""What a call's result shows of the work that was timed."""

from __future__ import annotations

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

#: A first call may have filled a cache if it took so many times the later ones, and so long.
DEARER, NOTICEABLE = 20, 20e-6
#: A call that returns a shared constant is taken for a cache only if it does next to nothing.
BARE_LOOKUP = 6


def lazy_part(outcome: Any, depth: int = 1) -> str | None:
    """The type's name, if this or one of a few values in it has work still to do."""
    kind = type(outcome)
    if kind in (tuple, list, dict) and depth and len(outcome) <= 8:
        parts = outcome.values() if kind is dict else outcome
        return next(filter(None, (lazy_part(part, depth - 1) for part in parts)), None)
    if hasattr(kind, "add_done_callback") and hasattr(kind, "done"):
        return None if outcome.done() else kind.__name__
    if hasattr(kind, "write") or (hasattr(kind, "fetchone") and _has_no_rows(outcome)):
        return None  # files and cursors can be iterated, but need not be
    is_lazy = any(hasattr(kind, method) for method in ("__next__", "__anext__", "cr_await"))
    return kind.__name__ if is_lazy else None


def describe(outcome: Any) -> dict[str, Any]:
    """The fields of a timing that tell of its first result."""
    kind = type(outcome)
    is_unsized = hasattr(kind, "__iter__") and not hasattr(kind, "__len__")
    return {
        "lazy": lazy_part(outcome),
        "returns": "None" if outcome is None else kind.__name__,
        "hollow": outcome is None or is_unsized,
    }


def hits_a_cache(
    function: Any, call: Callable[[], Any], first: Any, seconds: tuple[float, float, float]
) -> bool:
    """Whether calls only look up what the first one worked out. It may make one more call.

    `seconds` are those of the first call, of a later one, and of an empty function.
    """
    first_seconds, later, empty = seconds
    caches = [function] if hasattr(type(function), "cache_info") else []
    was_dearer = first_seconds > max(DEARER * later, NOTICEABLE)
    if was_dearer and not caches:
        caches = _users_caches()
    if not (was_dearer or caches):
        return False
    before = _hits_and_misses(caches)
    again = call()
    hits, misses = _hits_and_misses(caches)
    if hits > before[0] and misses == before[1]:
        return True
    if not was_dearer or again is not first or first is None:
        return False
    return not _is_shared_constant(first) or later < BARE_LOOKUP * empty


def _has_no_rows(cursor: Any) -> bool:
    return getattr(cursor, "description", None) is None


def _is_shared_constant(value: Any) -> bool:
    """Calls that do all their work also return the very same True, 0 or "ok"."""
    if isinstance(value, int):
        return -5 <= value <= 256
    is_enum = hasattr(type(value), "__members__")
    return (
        is_enum
        or (isinstance(value, (str, bytes, tuple)) and len(value) <= 2)
        or (isinstance(value, str) and value.isidentifier())
    )


def _users_caches() -> list[Any]:
    """The functools caches of code that is neither installed nor the standard library's."""
    from functools import lru_cache

    wrapper, standard = type(lru_cache(len)), os.path.dirname(os.__file__)
    caches = []
    for cache in (each for each in gc.get_objects() if type(each) is wrapper):
        file = getattr(sys.modules.get(cache.__module__), "__file__", None) or standard
        if not file.startswith(standard) and "-packages" not in file:
            caches.append(cache)
    return caches


def _hits_and_misses(caches: list[Any]) -> tuple[int, int]:
    counts = [cache.cache_info() for cache in caches]
    return sum(count.hits for count in counts), sum(count.misses for count in counts)
