"""Which functions the time went to."""

import json

import numpy as np
import pytest

import benchctl as api
from benchctl.analysis.profiles import function_changes
from tests.support import benchctl, benchctl_json
from tests.toy import write_spec

# Waits, since no noise can make a function that is not called take their time.
CODE = """{}import time
def usual(): time.sleep(0.001)
def added(): time.sleep(0.02)
def call():
    usual()
    {}
"""


def test_an_added_function_is_named_in_every_view(project, tmp_path):
    project.commit({"work.py": CODE.format("", "")})
    project.write({"work.py": CODE.format("\n\n", "added()")})
    spec = project.call_spec("work:call", {"project": {"python_path": ["."]}}, gc=False)
    scored = api.run(spec, api.Options(against="HEAD"))
    stacks = tmp_path / "stacks.json"
    first = benchctl_json("explain", "--repeats", 6, "--stacks", stacks)["functions"][0]
    assert (first["name"], first["file"], first["line"]) == ("added", "work.py", 5)
    assert (first["arm"], first["change"]) == ("change", "worse") and first["difference"] > 0.015
    assert api.Store().open().result() == scored

    document = json.loads(stacks.read_text())
    frames = [frame["name"] for frame in document["shared"]["frames"]]
    base, change = (
        {tuple(frames[at] for at in s) for s in p["samples"]} for p in document["profiles"]
    )
    assert ("call", "added") in change - base and ("call", "usual") in change & base
    page = benchctl("report", "--format", "html").stdout
    assert "the largest change is in added" in page and ">+added<" in page


def test_it_says_what_it_cannot_see_and_refuses_changed_code(tmp_path):
    (tmp_path / "work.py").write_text("def call(): pass")
    command = {"scenario": "command", "params": {"run": "true", "iterations": 1}, "repeats": 1}
    call = {"scenario": "python.call", "params": {"call": "work.py:call"}, "repeats": 1}
    api.run(write_spec(tmp_path, command, call))
    assert "command cannot be explained" in benchctl("explain", "--only", "command").stdout
    (tmp_path / "work.py").write_text("def call(): return 1")
    assert "work.py has changed" in benchctl("explain", expect=3).stderr


def profiles(chance, arm, costs):
    functions = [{"name": f"f{n}", "file": "x.py", "line": n} for n in range(len(costs))]
    return [
        api.Profile(
            benchmark="b",
            case={},
            arm=arm,
            functions=functions,
            stacks=[([n], cost * chance.normal(1, 0.1)) for n, cost in enumerate(costs)],
        )
        for _ in range(10)
    ]


def test_noise_among_many_functions_seldom_names_one():
    chance, costs = np.random.default_rng(1), [1.0] * 8

    def changes(other):
        return list(function_changes(profiles(chance, "a", costs), profiles(chance, "b", other)))

    assert sum(bool(changes(costs)) for _ in range(200)) <= 14
    largest = max(changes([*costs[1:], 1.8]), key=lambda change: change.difference)
    assert (largest.name, largest.share) == ("f7", pytest.approx(0.1, abs=0.02))
