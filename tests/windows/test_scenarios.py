"""A quick run of each scenario that measures on a host."""

import pytest

import benchctl as api
from tests.authoring.test_built_ins import BENCHMARKS, SUITES
from tests.support import benchctl, benchctl_json
from tests.toy import write_spec

#: These need a board, QEMU, or a program that is not set up under Wine.
ELSEWHERE = ("device.", "suite.go", "suite.google-benchmark")
OWN = {"command": {"params": {"run": "echo hi", "shell": True}}}


@pytest.mark.parametrize("name", [name for name in BENCHMARKS if not name.startswith(ELSEWHERE)])
def test_a_quick_run(tmp_path, name):
    for file, text in SUITES.items() if name.startswith("suite.") else ():
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(text)
    benchmark = {"scenario": name, "repeats": 1, **(BENCHMARKS | OWN)[name]}
    result = api.run(write_spec(tmp_path, benchmark), api.Options(quick=True))
    assert (result.problems, result.status) == ([], "complete")
    assert result.results[0].value is not None


def test_the_shipped_libsodium_arm_runs():
    result = benchctl_json("run", "chacha", "--quick", "--only", "bulk", "--repeats", "1")
    assert "libsodium" in {row["arm"] for row in result["results"]}
    assert "libsodium-generator" in {caveat["code"] for caveat in result["caveats"]}


def test_the_demo_then_its_history_and_the_doctor():
    result = benchctl_json("run", "ethernet", "--quick", "--repeats", "1", expect=(0, 1))
    assert "coarse-cpu-clock" in {caveat["code"] for caveat in result["caveats"]}
    assert "latency" in benchctl("history", "--quick").stdout
    assert "python.call" in benchctl("doctor").stdout
