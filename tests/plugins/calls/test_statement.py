import dis
import timeit

import pytest

import benchctl as api
from benchctl_plugins.calls.measure.inlining import InlinedStatement
from benchctl_plugins.calls.measure.statements import DECLARED
from benchctl_plugins.calls.params import StatementParams
from tests.toy import write_spec


@pytest.fixture
def run(tmp_path):
    def run(statement, setup="", sweep=None, **params):
        params = {"statement": statement, "setup": setup, "gc": False, **params}
        benchmark = {"scenario": "python.statement", "repeats": 1, "params": params}
        return api.run(write_spec(tmp_path, benchmark | ({"sweep": sweep} if sweep else {})))

    return run


def codes(result):
    assert result.problems == []
    return {caveat.code for caveat in result.caveats}


def loop_of(code):
    names = [instruction.opname for instruction in dis.get_instructions(code)]
    body = names[names.index("FOR_ITER") :]
    return body[: next(at for at, name in enumerate(body) if name.startswith("JUMP"))]


@pytest.mark.parametrize("statement", ["sorted(x)", "y = x[0]; x.count(y)"])
def test_the_loop_runs_the_very_instructions_of_timeit(statement):
    ours = InlinedStatement("x = [1]", statement).start().gi_code
    assert loop_of(ours) == loop_of(timeit.Timer(statement, "x = [1]").inner.__code__)


def test_the_statement_runs_once_for_each_item_and_keeps_its_variables():
    loop = InlinedStatement("from math import *\nn = floor(0.5)", "n += 1; n").start()
    next(loop)
    loop.send(range(5))
    assert loop.send(None) == 6


def test_only_swept_names_are_filled_in(run):
    statement = "assert f'{env}' == 'e' and {n} == 7 and '''a\n b''' == 'a\\n b'"
    assert run(statement, "env = 'e'", sweep={"n": [7]}).problems == []
    assert set(StatementParams.model_fields) == DECLARED


def test_it_may_await(run):
    # asyncio's own sleep may end early on Windows, whose loop has a coarse clock.
    setup = "import asyncio, time\nasync def work():\n await asyncio.sleep(0)\n time.sleep(0.003)"
    assert run("await work()", setup).row().samples.min >= 0.003
    assert "`await`" in run("asyncio.sleep(1)", "import asyncio").problems[0].remedy


@pytest.mark.parametrize(
    ("statement", "setup", "code"),
    [
        ("x.sort()", "x = [2, 1]; import os", "input-changed"),
        ("list(x)", "x = iter([2, 1])", "input-changed"),
        ("y = map(abs, x)", "x = [1]", "lazy-call"),
        (
            "f(1)",
            "import functools, time; f = functools.cache(lambda _: time.sleep(0.01) or [])",
            "cache-hits",
        ),
    ],
)
def test_it_has_the_caveats_of_a_call(run, statement, setup, code):
    assert code in codes(run(statement, setup))


def test_its_own_variables_are_no_input(run):
    assert "input-changed" not in codes(run("t = 0\nfor i in x: t += i", "x = [1]; t = i = 5"))


@pytest.mark.parametrize("more", [{}, {"iterations": 3}])
def test_fresh_runs_the_setup_before_each_execution_untimed(run, more):
    result = run("x.pop()", "import time; time.sleep(0.01); x = [1]", fresh=True, **more)
    assert "input-changed" not in codes(result) and result.row().samples.min < 0.01


@pytest.mark.parametrize("statement", ["1 +", "return", "yield", "break", " "])
def test_what_is_no_statement_is_refused(run, statement):
    with pytest.raises(api.UsageError, match="the statement is"):
        run(statement)


def test_an_error_is_not_placed_in_benchctl(run):
    assert run("y + 1").problems[0].message.endswith("NameError: name 'y' is not defined")
