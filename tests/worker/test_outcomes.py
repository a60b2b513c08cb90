"""Results that show that the work was not timed."""

import functools
import io
import itertools
import re
import sqlite3
from concurrent.futures import Future

import pytest

from benchctl_worker.timing.outcomes import lazy_part


async def stream():
    yield 1


@pytest.mark.parametrize(
    "make",
    [
        lambda: map(str, [1]),
        lambda: filter(None, [1]),
        lambda: zip([1], [2], strict=True),
        lambda: reversed([1]),
        lambda: itertools.chain([1]),
        lambda: re.finditer("a", "a"),
        lambda: (item for item in [1]),
        lambda: (200, map(str, [1])),
        lambda: {"rows": iter([1])},
        lambda: sqlite3.connect(":memory:").execute("select 1"),
        stream,
        Future,
    ],
)
def test_lazy_results(make):
    assert lazy_part(make())


@pytest.mark.parametrize(
    "result", [None, [1], "text", {1: 2}, io.StringIO(), sqlite3.connect(":memory:").cursor()]
)
def test_finished_results(result):
    assert lazy_part(result) is None


def test_a_cache_is_told_from_a_slow_first_call(bench):
    def work(microseconds):
        bench.now += microseconds * 1000
        return [microseconds]

    decorated, kept, loaded = functools.cache(lambda: work(500)), {}, []

    def by_decorator():
        work(0.1)
        return decorated()

    def by_hand():
        work(0.1)
        return kept.get(0) or kept.setdefault(0, work(500))

    def loads_once():
        loaded.extend([] if loaded else work(500))
        return work(5)

    bench.measure({"decorator": by_decorator, "hand": by_hand, "loads": loads_once})
    assert [arm for arm, timing in bench.timings.items() if timing["cached"]] == [
        "decorator",
        "hand",
    ]
