"""Suites beside their own harnesses: what is found, how soon, and whether the times agree.

    make peers && .venv/bin/python benchmarks/suites.py planted [--runs 10]    # about 10 minutes
    .venv/bin/python benchmarks/suites.py agreement SPEC [--rounds 9]

`planted` makes a project with a pytest suite of 50, and a commit that gives one 5% more work.
`agreement` takes a spec with one suite, of any project, and runs it and its own harness in turn.
Its `path` is the benchmarks' package for asv, and a program that is built for Google Benchmark.
"""

import argparse
import glob
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from revisions import PYPROJECT, timed

import benchctl
from tests.core.revisions.projects import Project

SIZE, SLOWER = 50, 17
SUITE = f"""
import pytest, shop

@pytest.mark.parametrize("number", range({SIZE}))
def test_work(benchmark, number):
    benchmark(shop.work, number)
"""
WORK = """
def work(number):
    total = 0
    for item in LISTS[number]:
        total ^= item
    return 0
"""


def shop(share):
    """Calls of about 5 µs to 1 ms."""
    counts = [round(200 * 1.11**n * (1 + share * (n == SLOWER))) for n in range(SIZE)]
    lists = f"ITEMS = list(range(200)) * 200\nLISTS = [ITEMS[:count] for count in {counts}]\n"
    return {"shop/__init__.py": lists + WORK}


def planted(folder, runs):
    project = Project(folder / "planted")
    project.commit({"pyproject.toml": PYPROJECT, "tests/test_speed.py": SUITE, **shop(0)})
    project.commit(shop(0.05))
    theirs = 0.0
    for revision in ("main~1", "main"):
        project.git("checkout", "--quiet", revision)
        seconds, text = timed(project, "python", "-m", "pytest", "--benchmark-only")
        assert f"{SIZE} passed" in text, text
        theirs += seconds
    timed(project, "benchctl", "new", "spec", "-o", "bench.yaml")
    ours, found, others = [], 0, 0
    for _ in range(runs):
        command = ["benchctl", "run", "bench.yaml", "--against", "main~1", "--json"]
        seconds, text = timed(project, *command)
        rows = [row for row in json.loads(text)["results"] if row["arm"] == "change"]
        changes = {row["case"]["test"]: row["versus"]["change"] for row in rows}
        assert len(changes) == SIZE
        [slower] = [test for test in changes if test.endswith(f"[{SLOWER}]")]
        found += changes.pop(slower) == "worse"
        others += any(change in ("better", "worse") for change in changes.values())
        ours.append(seconds)
        print(f"  {seconds:.0f} s; so far named in {found}, and another in {others}", flush=True)
    print(
        f"The slower one is named in {found}/{runs} (target 90%), and any other in {others}/{runs} "
        f"(target 10%). A run takes {median(ours):.0f} s, at most {max(ours):.0f} s; "
        f"pytest-benchmark on both revisions {theirs:.0f} s: "
        f"{theirs / median(ours):.1f}× (target 1×)"
    )


def output(*command, **env):
    return subprocess.check_output(
        command, text=True, env=os.environ | env, stdin=subprocess.DEVNULL
    )


def with_pytest(path, names, scratch):
    file = scratch / "pytest.json"
    output(
        sys.executable,
        "-m",
        "pytest",
        *names,
        "--benchmark-enable",
        "--benchmark-quiet",
        "--benchmark-max-time=0.2",
        f"--benchmark-json={file}",
    )
    benchmarks = json.loads(file.read_text())["benchmarks"]
    return {benchmark["fullname"]: benchmark["stats"]["median"] for benchmark in benchmarks}


def with_asv(path, names, scratch):
    """Through the script that asv itself runs in each environment."""
    import asv

    script, file = str(Path(asv.__file__).with_name("benchmark.py")), scratch / "asv.json"
    times = {}
    for name in names:
        output(
            sys.executable,
            script,
            "run",
            path,
            name,
            '{"repeat": 5}',
            "None",
            file,
            ASV_PYTHONPATH=".:src",
        )
        times[name] = median(json.loads(file.read_text())["samples"])
    return times


def with_go(path, names, scratch):
    times = {}
    for name in names:
        pattern = "/".join(f"^{re.escape(part)}$" for part in name.split("/"))
        text = output("go", "test", "-run", "^$", "-bench", pattern, "-benchtime", "0.1s", path)
        times[name] = float(re.search(r"(\S+) ns/op", text)[1]) / 1e9
    return times


def with_google_benchmark(path, names, scratch):
    wanted, units = f"^({'|'.join(names)})$", {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}
    text = output(
        path, f"--benchmark_filter={wanted}", "--benchmark_format=json", "--benchmark_min_time=0.1"
    )
    return {
        b["name"]: b["real_time"] * units[b["time_unit"]] for b in json.loads(text)["benchmarks"]
    }


HARNESSES = {
    "suite.pytest": with_pytest,
    "suite.asv": with_asv,
    "suite.go": with_go,
    "suite.google-benchmark": with_google_benchmark,
}


def measured(spec, *overrides):
    """One repeat of a spec: its scenario, the suite's path, and each benchmark's seconds."""
    result = benchctl.run(spec, benchctl.Options(repeats=1, overrides=list(overrides)))
    assert result.status == "complete", result.problems
    [planned] = benchctl.Store().open(result.id).plan.benchmarks
    [params] = planned.cases[0].params.values()
    by_label = {row.case["test"]: row.value for row in result.rows(metric="time")}
    seconds = {
        case.params[benchctl.DEFAULT_ARM]["test"]: by_label[case.values["test"]]
        for case in planned.cases
    }
    return planned.scenario, params["path"], seconds


def agreement(folder, spec, rounds):
    """Gives the two tools turns on one core, benchmark by benchmark, and compares each pair.

    A shared machine's cores change speed within seconds, by more than the target.
    """
    os.chdir(spec.parent)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    scenario, path, names = measured(spec)
    typical = {}
    for name in names:
        ratios = []
        for _ in range(rounds):
            *_, ours = measured(spec, f"select={json.dumps([glob.escape(name)])}")
            ratios.append(ours[name] / HARNESSES[scenario](path, [name], folder)[name])
        low, typical[name], high = quantiles(ratios)
        print(f"{typical[name]:6.2f}  (quartiles {low:.2f} to {high:.2f})  {name}", flush=True)
    close = sum(abs(ratio - 1) <= 0.1 for ratio in typical.values())
    print(
        f"benchctl's time over the harness's: {median(typical.values()):.2f} in the median; "
        f"{close} of {len(typical)} are within 10% (target: all)"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parts = parser.add_subparsers(required=True)
    part = parts.add_parser("planted")
    part.add_argument("--runs", type=int, default=10)
    part.set_defaults(part=planted)
    part = parts.add_parser("agreement")
    part.add_argument("spec", type=lambda text: Path(text).resolve())
    part.add_argument("--rounds", type=int, default=9)
    part.set_defaults(part=agreement)
    given = vars(parser.parse_args())
    with tempfile.TemporaryDirectory() as name:
        os.environ["BENCHCTL_STORE"] = f"{name}/store"
        given.pop("part")(Path(name), **given)


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    main()
