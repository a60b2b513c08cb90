"""The manual's adapter works, and with it what all suites share."""

import sys

import benchctl
from tests.authoring.manual import blocks
from tests.plugins.suites.running import measured, run_suite
from tests.support import ROOT

#: It answers as a criterion program does, with the nanoseconds that the file `costs` states.
STAND_IN = f"""#!{sys.executable} -S
import json, os, pathlib, random, sys, time
costs = dict(line.split() for line in open("costs"))
if "--list" in sys.argv:
    sys.exit(print(*(f"{{name}}: benchmark" for name in costs), sep="\\n"))
cost = float(costs[sys.argv[sys.argv.index("--exact") + 1]]) * random.uniform(1, 1.001)
folder = pathlib.Path(os.environ["CRITERION_HOME"], "it", "new")
folder.mkdir(parents=True)
(folder / "sample.json").write_text(json.dumps({{"iters": [1, 2], "times": [cost, 2 * cost]}}))
"""
PARAMS = {"path": "bench", "iterations": 1}
TOP = {"plugins": ["criterion_plugin.py"]}


def criterion_project(project, costs):
    examples = [b.text for b in blocks(ROOT / "docs" / "suites.md") if b.language == "python"]
    files = {text.split()[1]: text for text in examples} | {"bench": STAND_IN}
    project.write(files)
    (project.root / "bench").chmod(0o755)
    return project.commit(files | {"costs": costs})


def test_each_benchmark_stops_once_it_is_decided(project):
    criterion_project(project, "steady 100\nworse 100")
    project.write({"costs": "steady 100\nworse 150"})
    result = run_suite(project, "suite.criterion", PARAMS, against="HEAD", top=TOP, repeats=None)
    steady, worse = measured(result, arm="change").values()
    assert (steady.versus.change, worse.versus.change) == ("same", "worse")
    assert 149e-9 < worse.value < 151e-9
    # Only the change has to outlast the correction over the suite.
    assert (len(steady.repeats), len(worse.repeats)) == (5, 6)


def test_bisect_follows_the_benchmark_that_changed(project):
    first = criterion_project(project, "worse 100")
    culprit = project.commit({"costs": "worse 150\nadded 1"})
    run_suite(project, "suite.criterion", PARAMS, top=TOP, repeats=3)
    found = benchctl.bisect(project.root / "spec.yaml", f"{first}..main")
    assert [(step.commit, step.case) for step in found.steps] == [(culprit, {"test": "worse"})]
