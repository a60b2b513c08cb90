import json

import pytest

from tests.support import ROOT, benchctl, benchctl_json, row

OWN = """
import time

def check(guess):
    if not any(guess):
        time.sleep(0.001)
    return not any(guess)

def short():
    return b"x"

def text():
    return "x"

async def later(guess):
    pass
"""


def spec(folder, **params):
    (folder / "own.py").write_text(OWN)
    benchmark = {"name": "own", "scenario": "timing.leakage", "params": params, "repeats": 1}
    (folder / "spec.yaml").write_text(json.dumps({"name": "own", "benchmarks": [benchmark]}))
    return folder / "spec.yaml"


def test_the_shipped_spec_judges_each_subject_with_its_controls():
    result = benchctl_json("run", ROOT / "specs/pqc-leakage.yaml", "--quick", "--repeats", 1)
    assert len(result["budgets"]) == 6
    for budget in result["budgets"]:
        case = budget["case"]
        assert budget["value"] == row(result, case=case, metric="t")["value"]
        assert row(result, case=case, metric="smallest_leak")["value"] > 0
        assert row(result, case=case, metric="leaky_t")["value"] > 10
        assert row(result, case=case, metric="null_t")["value"] < 10
    for said in (json.dumps(result), benchctl("show").stdout):
        assert "constant-time" not in said.lower().replace("constant time", "constant-time")


def test_a_leak_in_the_users_function_fails_the_run(tmp_path):
    # A null control strays past 4.5 once in 25,000 runs, which makes the verdict inconclusive.
    result = benchctl_json("run", spec(tmp_path, call="own.py:check", samples=500), expect=(0, 1))
    quiet = row(result, metric="null_t")["value"] < 4.5
    assert result["verdict"] == ("fail" if quiet else "inconclusive")
    assert row(result, metric="t")["value"] > 10
    assert row(result, metric="difference")["value"] > 0.0009
    assert "classes-differ-in-answer" in {caveat["code"] for caveat in result["caveats"]}


def test_classes_of_different_lengths_get_a_caveat(tmp_path):
    path = spec(tmp_path, call="own.py:check", fixed="own.py:short", samples=100)
    caveats = benchctl_json("run", path, expect=(0, 1))["caveats"]
    assert "classes-differ-in-length" in {caveat["code"] for caveat in caveats}


@pytest.mark.parametrize(
    ("params", "code", "said"),
    [
        ({"subject": "call"}, 2, "needs `call"),
        ({"subject": "x25519", "call": "own.py:check"}, 2, "your own function"),
        ({"call": "own.py:later"}, 3, "plain function"),
        ({"call": "own.py:check", "fixed": "own.py:text"}, 3, "not bytes"),
    ],
)
def test_what_cannot_be_tested_is_refused(tmp_path, params, code, said):
    done = benchctl("run", spec(tmp_path, **params), expect=code)
    assert said in " ".join((done.stdout + done.stderr).split())
