from collections import Counter

import benchctl
from tests.plugins.suites.running import measured, notices, problems, run_suite
from tests.support import benchctl as command
from tests.support import benchctl_json, row

CONFTEST = """
import os, pathlib, pytest

def note(what):
    with open(pathlib.Path(__file__).with_name("events"), "a") as file:
        print(what, os.getpid(), file=file)

@pytest.fixture(scope="session")
def nap():
    note("up")
    yield 0.002
    note("down")
"""
VARIED = """
import time, pytest

def test_plain():
    raise AssertionError("no benchmark")

@pytest.mark.parametrize("times", [1, 2], ids=["a b", "[c]"])
def test_sleep(benchmark, nap, times):
    assert benchmark(lambda n, *, of: time.sleep(n * of) or 7, times, of=nap) == 7
    assert 0 < benchmark.stats.stats.max >= benchmark.stats["mean"]

def test_fails(benchmark):
    benchmark(int, "x")

def test_wrong_result(benchmark):
    assert benchmark(int) == 1

@pytest.mark.skip(reason="not here")
def test_skipped(benchmark): ...

def test_crashes(benchmark):
    import os; os._exit(3)

class TestKinds:
    def test_setup_is_just_before_each_call(self, benchmark):
        stack, ended = [], []
        def take():
            assert stack.pop() and not stack
            return "taken"
        told = benchmark.pedantic(
            take, setup=lambda: stack.append(1), teardown=lambda: ended.append(1), rounds=5
        )
        assert told == "taken" and len(ended) > 1

    def test_once(self, benchmark):
        assert benchmark.pedantic([4].pop, rounds=1, iterations=1) == 4

    def test_decorated(self, codspeed_benchmark):
        @codspeed_benchmark
        def _():
            time.sleep(0.001)

@pytest.mark.benchmark
def test_whole(nap):
    time.sleep(nap)
"""
LIBRARY = "import time\ndef work(): time.sleep({})\n"
WORK = "def test_{}(benchmark):\n    benchmark(shop.{})\n"


def suite(**tests):
    return "import shop\n" + "".join(WORK.format(*pair) for pair in tests.items())


def test_a_suite_runs_as_it_is_and_one_benchmark_stops_no_other(project):
    project.write(
        {
            "pytest.ini": "[pytest]\naddopts = --strict-markers -m 'not benchmark'",
            "tests/conftest.py": CONFTEST,
            "tests/test_varied.py": VARIED,
            "tests/test_broken.py": "import absent\ndef test_it(benchmark): ...",
            "tests/test_ordinary.py": "import absent",
        }
    )
    result = run_suite(project, "suite.pytest", {"path": "tests", "gc": False})
    rows = {name.removeprefix("tests/test_varied.py::"): r for name, r in measured(result).items()}
    assert list(rows) == [
        "test_sleep[a b]",
        "test_sleep[[c]]",
        "TestKinds::test_setup_is_just_before_each_call",
        "TestKinds::test_once",
        "TestKinds::test_decorated",
        "test_whole",
    ]
    assert rows["test_sleep[[c]]"].value >= 0.004 and rows["test_whole"].value >= 0.002
    assert all(len(row.repeats) == 2 for row in rows.values())
    told = {(label or "").partition("::")[2]: text for label, text in problems(result).items()}
    assert told.keys() == {"", "test_fails", "test_wrong_result", "test_crashes"}
    assert "test_broken.py cannot be loaded: ModuleNotFoundError" in told[""]
    assert "ValueError" in told["test_fails"] and "exit code 3" in told["test_crashes"]
    [skipped] = [caveat for caveat in result.caveats if caveat.code == "skipped-benchmark"]
    assert "not here" in skipped.message and "test_skipped" in skipped.message


def test_a_repeat_starts_the_harness_once_an_arm_and_a_resumed_run_goes_on(project):
    many = "import pytest\n@pytest.mark.parametrize('n', range(6))\n"
    many += "def test_it(benchmark, nap, n):\n    if n == 1: pytest.skip()\n"
    many += "    benchmark(sorted, range(n, 99))"
    project.write({"conftest.py": CONFTEST, "test_many.py": many})
    arms = {"a": {}, "b": {"env": {"B": "1"}}}
    budgets = [{"metric": "time", "max": "1 s"}]
    result = run_suite(project, "suite.pytest", {"gc": False}, arms=arms, budgets=budgets)
    events = [line.split() for line in (project.root / "events").read_text().splitlines()]
    assert Counter(what for what, _ in events) == {"up": 4, "down": 4}
    assert len({pid for _, pid in events}) == 4
    assert (result.status, result.verdict, len(result.budgets)) == ("complete", "pass", 10)

    run = benchctl.Store().open(result.id)
    for file in (run.folder / "trials").glob("b0-c[25]-r1-*"):
        file.unlink()
    resumed = benchctl.Execution.resume(run).finish()
    assert [len(row.repeats) for row in resumed.results] == [2] * 10
    assert notices(resumed) == {("skipped", "test_many.py::test_it[1]")}


def test_from_a_project_to_a_verdict_in_two_commands(project):
    fast = {"shop/__init__.py": LIBRARY.format(0.001), "tests/__init__.py": ""}
    project.commit(fast | {"tests/test_it.py": suite(kept="work", dropped="work")})
    slow = LIBRARY.format(0.05) + "def novel(): pass"
    project.write({"shop/__init__.py": slow, "tests/test_it.py": suite(kept="work", added="novel")})
    command("new", "spec", "-o", "bench.yaml", cwd=project.root)
    before = project.state()
    options = ["--against", "HEAD", "--repeats", 2, "--set", "gc=false"]
    result = benchctl_json("run", "bench.yaml", *options, cwd=project.root)
    assert project.state() == before
    assert row(result, arm="change", case={"test": "tests/test_it.py::test_kept"})["value"] >= 0.05
    assert row(result, arm="base")["value"] < 0.05 and not result["problems"]
    told = {caveat["code"]: caveat["message"] for caveat in result["caveats"]}
    assert "test_added" in told["new-benchmark"] and "test_dropped" in told["gone-benchmark"]
    assert not {"own-copy", "shared-code", "revision-unused"} & told.keys()


def test_revisions_share_the_benchmark_code_or_else_its_change_is_a_doubt(project):
    napping = "import time, shop\ndef test_nap(benchmark): benchmark(time.sleep, {})\n"
    files = {"shop.py": LIBRARY.format(0), "test_nap.py": napping.format(0)}
    project.commit(files | {"test_own.py": suite(same="work", edited="work")})
    own = "from shop import novel\n" + suite(same="work", edited="novel")
    project.write({"shop.py": LIBRARY.format(0) + "def novel(): pass"})
    project.write({"test_nap.py": napping.format(0.003), "test_own.py": own})
    top = {"project": {"python_path": ["."]}}
    result = run_suite(project, "suite.pytest", {"gc": False}, against="HEAD", top=top)
    assert result.status == "complete", result.problems
    assert measured(result, arm="base")["test_nap.py::test_nap"].value >= 0.003
    assert notices(result) == {
        ("own-copy", "test_own.py::test_same"),
        ("rewritten", "test_own.py::test_edited"),
    }
    edited = measured(result, arm="change")["test_own.py::test_edited"]
    assert edited.doubt and edited.versus.change == "unclear"


def test_each_benchmark_is_checked_against_a_stretch_and_can_be_explained(project):
    project.write(
        {"test_it.py": "def spin(): sum(range(999))\ndef test_it(benchmark): benchmark(spin)"}
    )
    result = run_suite(project, "suite.pytest", repeats=1)
    assert result.row(metric="time").basis.stretch_calls > 0
    [profile] = benchctl.explain(benchctl.Store().open(result.id), repeats=2).profiles
    assert "spin" in str(profile.functions)


def test_a_filter_that_matches_nothing_and_a_suite_that_cannot_start_are_errors(project):
    project.write({"test_it.py": "def test_sort(benchmark): benchmark(int)"})
    result = run_suite(project, "suite.pytest", {"select": ["sort", "srot"]})
    assert result.status == "failed" and "select: srot matches no" in problems(result)[None]
    project.write({"conftest.py": "import absent"})
    assert "No module named 'absent'" in problems(run_suite(project, "suite.pytest"))[None]


def test_a_secret_reaches_the_benchmarks_that_are_found_but_not_their_plan(project):
    secret = "hunter2-is-the-word"
    test = "import os\ndef test_it(benchmark):\n    benchmark(int)\n"
    project.write({"test_it.py": f"{test}    assert os.environ['API_TOKEN'] == {secret!r}"})
    result = run_suite(project, "suite.pytest", {"env": {"API_TOKEN": secret}}, repeats=1)
    assert (result.status, len(measured(result))) == ("complete", 1)
    assert secret not in (benchctl.Store().open(result.id).folder / "run.json").read_text()
    assert secret not in result.model_dump_json()
