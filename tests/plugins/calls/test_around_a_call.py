"""Teardown, a setup that yields, and peak memory."""

import re
import sys

import pytest

import benchctl as api
from tests.toy import write_spec

WORK = """
import hashlib, os, time, tracemalloc

def log(letter):
    with open("log", "a") as file: file.write(letter)

def make(name="scratch"): os.mkdir(name)
def remove(): os.rmdir("scratch")
def remove_slowly(name): os.rmdir(name); time.sleep(0.02)
def remove_two(first, second): pass
def made(): make(); return "scratch"
def use(value): assert value == "scratch"; log("c")
def broken(*_): raise KeyError("lost")
def undo(value): log("t")

def fixture():
    log("(")
    yield "scratch"
    log(")")

async def async_fixture():
    log("(")
    yield "scratch"
    log(")")

def twice():
    yield "scratch"
    yield "scratch"

def stream():
    for number in range(3):
        yield number

def total(numbers): assert sum(numbers) == 3
def large(): return bytearray(5_000_000)
def transient(_): assert len(bytearray(2_000_000))
def native(_): hashlib.scrypt(b"", salt=b"", n=2**13, r=8, p=1)
def slow_if_traced(_): time.sleep(0.05 * tracemalloc.is_tracing())
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "work.py").write_text(WORK)

    def run(call=None, arms=None, **params):
        params |= {"call": call} if call else {}
        for name in {"call", "setup", "teardown"} & set(params):
            params[name] = f"work.py:{params[name]}"
        benchmark = {"scenario": "python.call", "repeats": 1, "params": {"gc": False} | params}
        return api.run(write_spec(tmp_path, benchmark | ({"arms": arms} if arms else {})))

    return run


def test_teardown_follows_every_call(run, tmp_path):
    result = run("make", teardown="remove", gc=True, sustain="10 ms", arms={"a": {}, "b": {}})
    assert result.problems == [] and not (tmp_path / "scratch").exists()


def test_teardown_gets_the_arguments_and_is_not_timed(run):
    assert run("make", teardown="remove_slowly", args=["x"]).row().samples.min < 0.02


def test_each_fresh_setup_has_its_teardown(run, tmp_path):
    result = run("use", setup="made", teardown="remove", fresh=True, arms={"a": {}, "b": {}})
    assert result.problems == [] and not (tmp_path / "scratch").exists()


@pytest.mark.parametrize("setup", ["fixture", "async_fixture"])
@pytest.mark.parametrize(("fresh", "order"), [(False, r"\((ct)+\)"), (True, r"(\(ct\))+")])
def test_a_setup_that_yields_surrounds_the_calls(run, tmp_path, setup, fresh, order):
    assert run("use", setup=setup, teardown="undo", fresh=fresh).problems == []
    assert re.fullmatch(order, (tmp_path / "log").read_text())


@pytest.mark.parametrize("fresh", [False, True])
def test_a_failed_call_is_cleaned_up_after_and_stays_the_cause(run, tmp_path, fresh):
    [problem] = run("broken", setup="fixture", teardown="remove", fresh=fresh).problems
    assert "KeyError: 'lost'" in problem.message and (tmp_path / "log").read_text() == "()"


def test_a_setup_that_yields_in_a_loop_is_the_argument(run):
    assert run("total", setup="stream", fresh=True).problems == []


@pytest.mark.parametrize(
    ("params", "said"),
    [
        ({"setup": "twice"}, "yields more than once"),
        ({"setup": "fixture", "teardown": "remove_two"}, "cannot be given the call's arguments"),
        ({"setup": "fixture", "teardown": "broken"}, "KeyError: 'lost' (at work.py:"),
    ],
)
def test_a_faulty_clean_up_is_named(run, params, said):
    assert said in run("use", **params).problems[0].message


def test_peak_memory_is_that_of_the_call_alone_and_costs_no_time(run):
    arms = {name: {"call": f"work.py:{name}"} for name in ("transient", "slow_if_traced")}
    result = run(setup="large", memory=True, arms=arms)
    assert result.row(arm="transient", metric="peak_memory").value == pytest.approx(2e6, abs=2000)
    assert result.row(arm="slow_if_traced", metric="peak_memory").value < 2000
    assert result.row(arm="slow_if_traced", metric="peak_memory").versus.change == "better"
    assert result.row(arm="slow_if_traced", metric="time").samples.min < 0.05


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a call's resident memory")
def test_peak_memory_holds_that_of_native_code(run):
    result = run("native", args=[0], memory=True)
    assert result.row(metric="peak_memory").value == pytest.approx(128 * 8 * 2**13, rel=0.1)
    assert "native-memory" in {caveat.code for caveat in result.caveats}
