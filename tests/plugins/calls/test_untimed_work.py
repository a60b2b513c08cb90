"""Calls that seem quick because their work is done later, once, or never."""

import sys

import pytest

import benchctl as api
from tests.toy import write_spec

WORK = """
import asyncio, csv, io, subprocess, sys, time
from concurrent.futures import ThreadPoolExecutor

POOL, SEEN, TASKS, CHILDREN = ThreadPoolExecutor(1), {}, set(), []

def work(items=20000): return sum(range(items))

async def save(): work()
async def awaited(): await save()
async def forgotten(): work(100); save()
async def spawned(): TASKS.add(asyncio.create_task(asyncio.sleep(60)))
async def postponed(): asyncio.get_running_loop().call_later(60, work)
def waited(): return POOL.submit(work).result()
def detached():
    CHILDREN[:] = CHILDREN or [subprocess.Popen([sys.executable, "-c", "while True: pass"])]

def partly_cached():
    if "key" not in SEEN:
        for _ in range(9):
            SEEN["key"] = work()
    return work()

def importing():
    import fractions
    return work()

def failing():
    try: return work(itmes=1)
    except Exception: return None

class Query:
    def __iter__(self): return iter([work()])

def stream(): return io.StringIO("1,2\\n" * 50)
def rewinding(file): file.seek(0); return work(), list(csv.reader(file))
def consuming(file): return work(), list(csv.reader(file))
"""
ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists children")


def compare(folder, old, new, **params):
    (folder / "w.py").write_text(WORK)
    benchmark = {
        "scenario": "python.call",
        "params": {"sustain": "10 ms", **params},
        "arms": {"old": {"call": f"w.py:{old}"}, "new": {"call": f"w.py:{new}"}},
        "budgets": [{"metric": "time", "max": "10 s"}],
        "repeats": 2,
    }
    result = api.run(write_spec(folder, benchmark))
    assert result.problems == []
    found = {c.code: c for c in result.caveats if c.arm == "new"}
    return found, result.budgets[1].verdict


@pytest.mark.parametrize(
    ("old", "new", "code", "said"),
    [
        ("awaited", "forgotten", "unfinished-work", "never awaited"),
        ("awaited", "spawned", "unfinished-work", "asyncio tasks"),
        ("awaited", "postponed", "unfinished-work", "asyncio tasks or timers"),
        pytest.param("work", "detached", "unfinished-work", "Child processes", marks=ON_LINUX),
        ("work", "failing", "result-differs", "returns None where old returns int"),
        ("work", "Query", "result-differs", "returns Query"),
    ],
)
def test_work_that_is_left_undone_does_not_pass(tmp_path, old, new, code, said):
    found, verdict = compare(tmp_path, old, new)
    assert said in found[code].message and verdict == "inconclusive"


def test_a_used_up_stream_does_not_pass_unless_that_is_intended(tmp_path):
    found, verdict = compare(tmp_path, "rewinding", "consuming", setup="w.py:stream")
    assert "uses up" in found["input-changed"].message and verdict == "inconclusive"
    params = {"setup": "w.py:stream", "intended": ["input-changed"]}
    assert "input-changed" not in compare(tmp_path, "rewinding", "consuming", **params)[0]


def test_a_cache_on_part_of_a_call_is_named(tmp_path):
    assert "first-call" in compare(tmp_path, "work", "partly_cached")[0]


@pytest.mark.parametrize("new", ["importing", "waited"])
def test_a_local_import_or_a_pool_that_is_waited_for_is_no_such_work(tmp_path, new):
    found, _ = compare(tmp_path, "work", new)
    assert not found.keys() & {"first-call", "cache-hits", "unfinished-work", "result-differs"}
