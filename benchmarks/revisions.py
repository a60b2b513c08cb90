"""How soon and how reliably revisions are compared, bisected and explained, beside asv.

    make peers && .venv/bin/python benchmarks/revisions.py [PART...]    # about 30 minutes

Each part makes a repository of its own. Its call takes about 40 µs, in five functions.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from verdicts import load

import benchctl
from tests.core.revisions.projects import Project

ITEMS, PARTS = 400, 5
FUNCTION = """
def part{}():
    total = 0
    for item in ITEMS[:{}]:
        total ^= item
    return 0
"""
PYPROJECT = """
[build-system]
requires = ["flit_core>=3"]
build-backend = "flit_core.buildapi"
[project]
name = "shop"
version = "1"
description = ""
"""
ASV_SUITE = "import shop\n\ndef time_call():\n    shop.call()\n"


def shop(share=0.0, part=0):
    """The package, with so much more work in the whole call, all of it in one function."""
    counts = [round(ITEMS * (1 + PARTS * share * (at == part))) for at in range(PARTS)]
    text = f"ITEMS = [n % 200 for n in range({4 * ITEMS})]\n"
    text += "".join(FUNCTION.format(at, count) for at, count in enumerate(counts))
    calls = " + ".join(f"part{at}()" for at in range(PARTS))
    return {"shop/__init__.py": f"{text}\ndef call():\n    return {calls}\n"}


def new_project(folder, name):
    project = Project(folder / name)
    spec = {"benchmarks": [{"scenario": "python.call", "params": {"call": "shop:call"}}]}
    asv = {"version": 1, "project": "shop", "repo": ".", "branches": ["main"]}
    asv |= {"environment_type": "virtualenv", "build_cache_size": 100}
    files = {"pyproject.toml": PYPROJECT, "bench.yaml": json.dumps(spec), **shop()}
    files |= {"asv.conf.json": json.dumps(asv), "benchmarks/__init__.py": ASV_SUITE}
    project.commit(files | {".gitignore": "env\nresults\n"})
    return project


def timed(project, program, *arguments):
    command = [Path(sys.executable).with_name(program), *arguments]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    return time.perf_counter() - started, done.stdout


def change(project, base, revision):
    options = benchctl.Options(against=base, revision=revision)
    result = benchctl.run(project.root / "bench.yaml", options)
    assert result.status == "complete", result.problems
    return result.row(arm="change").versus


def speed(folder, pairs=9):
    """Each tool has its defaults, with which asv reports no change under 10%."""
    commands = [
        ("benchctl", "run", "bench.yaml", "--against", "HEAD~1"),
        ("asv", "continuous", "HEAD~1", "HEAD"),
    ]
    for share in (0.15, 0.03, 0.0):
        project = new_project(folder, f"speed-{share}")
        project.commit(shop(share))
        timed(project, "asv", "machine", "--yes")
        first, *cached = ([timed(project, *words) for words in commands] for _ in range(1 + pairs))
        assert "time_call" in first[1][1], first[1][1]
        by_tool = list(zip(*cached, strict=True))
        ours, theirs = (median(seconds for seconds, _ in own) for own in by_tool)
        found = [sum(bool(re.search(r"\) worse|DECREASED", t)) for _, t in own) for own in by_tool]
        print(
            f"{share:+.0%}, with builds cached: {ours:.2f} s; asv continuous {theirs:.2f} s: "
            f"{theirs / ours:.1f}× (target 5×). The first time: {first[0][0]:.1f} s and "
            f"{first[1][0]:.1f} s. Called slower in {found[0]} and {found[1]} of {pairs}",
            flush=True,
        )


def alarms(folder, runs=100):
    """An empty commit shares its parent's build, so every other commit adds a file too."""
    project = new_project(folder, "alarms")
    commits = [project.git("rev-parse", "HEAD"), project.commit({}), project.commit({"README": ""})]
    compared = [change(project, commits[0], commits[1 + run % 2]) for run in range(runs)]
    changed = sum(versus.change in ("better", "worse") for versus in compared)
    strict = sum(not v.relative_interval[0] <= 0 <= v.relative_interval[1] for v in compared)
    print(f"No change: {changed}/{runs} called changed (target 5); {strict} intervals exclude zero")


def planted(folder, runs=30):
    project = new_project(folder, "planted")
    project.commit(shop(0.03))
    compared = [change(project, "HEAD~1", "HEAD") for _ in range(runs)]
    found, read = sum(v.change == "worse" for v in compared), median(v.relative for v in compared)
    print(f"3% more work: found in {found}/{runs} (target 90%), and read as {read:+.1%}")


def bisection(folder, tries=20, asv_tries=2):
    """Each try has a history of 64 commits, with its step at a random place."""
    chance, project = random.Random(1), new_project(folder, "bisection")
    root = project.git("rev-parse", "HEAD")
    timed(project, "asv", "machine", "--yes")
    for name, share in (("a 10% step", 0.1), ("no step", 0.0)):
        ours, theirs = [], []
        for attempt in range(tries):
            project.git("reset", "--quiet", "--hard", root)
            step = chance.randrange(64)
            commits = [
                project.commit({"number": n, **shop(share * (n >= step))}) for n in range(64)
            ]
            truth = [commits[step]] if share else []
            with load(os.cpu_count()):
                seconds, text = timed(
                    project, "benchctl", "bisect", "bench.yaml", f"{root}..main", "--json"
                )
                ours.append((seconds, [s["commit"] for s in json.loads(text)["steps"]] == truth))
                if attempt < asv_tries:
                    seconds, text = timed(project, "asv", "find", f"{root}..main", "time_call")
                    blamed = re.findall(r"Greatest regression found: (\w+)", text)
                    theirs.append((seconds, blamed == [commit[:8] for commit in truth]))
        for tool, own in (("bisect", ours), ("asv find", theirs)):
            right, seconds = sum(r for _, r in own), median(s for s, _ in own)
            print(
                f"{name}, under load: {tool} right in {right}/{len(own)}, in {seconds:.0f} s",
                flush=True,
            )


def explanation(folder, tries=20):
    project = new_project(folder, "explanation")
    root, runs = project.git("rev-parse", "HEAD"), []
    for part in range(PARTS + 1):
        commit = project.commit(shop(0.1, part) | {"number": part})
        options = benchctl.Options(against=root, revision=commit, repeats=1)
        runs.append(benchctl.Store().open(benchctl.run(project.root / "bench.yaml", options).id))
    firsts = [benchctl.explain(runs[n % PARTS]).functions[:1] for n in range(tries)]
    right = [f for n, first in enumerate(firsts) for f in first if f.name == f"part{n % PARTS}"]
    named = sum(bool(benchctl.explain(runs[-1]).functions) for _ in range(tries // 2))
    print(
        f"A function that adds 10%: first in {len(right)}/{tries} (target 18), and read as "
        f"{median(f.share for f in right):+.1%}. With none, one is named in {named}/{tries // 2}"
    )


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    parts = {part.__name__: part for part in (speed, alarms, planted, explanation, bisection)}
    with tempfile.TemporaryDirectory() as name:
        # With an empty cache, no build is left from an earlier time.
        os.environ |= {"BENCHCTL_STORE": f"{name}/store", "XDG_CACHE_HOME": f"{name}/cache"}
        for wanted in sys.argv[1:] or parts:
            parts[wanted](Path(name))
            sys.stdout.flush()
