"""Writes asv's input: its configuration, its results, and a repository with a commit per run.

asv plots commits. It averages the runs of one commit and drops those off the main branch, so the
user's own repository, if there is one, will not do.
"""

import json
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from benchctl import Point, RunEntry, one_sample_t

from . import programs
from .benchmarks import SiteBenchmark

REPOSITORY = "history.git"
BRANCH = "main"
STATISTICS = ["stats_ci_99_a", "stats_ci_99_b", "stats_q_25", "stats_q_75", "stats_repeat"]
COLUMNS = ["result", "params", "version", "started_at", "duration", *STATISTICS, "samples"]


def write_repository(folder: Path, runs: Sequence[RunEntry]) -> dict[str, str]:
    """Returns the hash of each run's commit. The same runs always give the same hashes."""
    git = programs.find("git", "Install git; asv reads the order of runs from a repository.")
    stream = []
    for mark, run in enumerate(runs, 1):
        message = f"benchctl run {run.id}\n"
        stream.append(
            f"commit refs/heads/{BRANCH}\nmark :{mark}\n"
            f"committer benchctl <> {max(0, int(run.date.timestamp()))} +0000\n"
            f"data {len(message.encode())}\n{message}\nget-mark :{mark}\n"
        )
    remedy = "Check that git works, and that the disk has room."
    create = [git, "init", "--quiet", "--bare", "--template=", "--object-format=sha1"]
    programs.call("git init", [*create, f"--initial-branch={BRANCH}", REPOSITORY], folder, remedy)
    fill = [git, f"--git-dir={REPOSITORY}", "fast-import", "--quiet"]
    output = programs.call("git fast-import", fill, folder, remedy, "".join(stream).encode())
    found = re.findall(r"^[0-9a-f]{40}\b", output, re.MULTILINE)
    hashes = dict(zip((run.id for run in runs), found, strict=True))
    # A ref for each run lets `asv compare` and `asv show` take run ids. Tags would clutter graphs.
    refs = [f"{hashes[id]} refs/heads/{id}\n" for id in hashes if re.fullmatch(r"\w[\w-]*", id)]
    (folder / REPOSITORY / "packed-refs").write_bytes("".join(refs).encode())
    return hashes


def write_results(
    folder: Path, project: str, benchmarks: Sequence[SiteBenchmark], hashes: Mapping[str, str]
) -> None:
    configuration = {
        "version": 1,
        "project": project,
        "project_url": "runs.html",
        "repo": REPOSITORY,
        "branches": [BRANCH],
        "show_commit_url": "runs.html#",
        "environment_type": "existing",
    }
    write_json(folder / "asv.conf.json", configuration)
    descriptions = {benchmark.name: benchmark.description() for benchmark in benchmarks}
    write_json(folder / "results" / "benchmarks.json", {"version": 2, **descriptions})

    files: dict[tuple[str, RunEntry], dict[str, Any]] = defaultdict(dict)
    for benchmark in benchmarks:
        params, positions = benchmark.params, benchmark.positions
        cells: dict[tuple[str, RunEntry], dict[int, Point]] = defaultdict(dict)
        for line in benchmark.lines:
            for point in line.points:
                cells[line.machine, point.run][positions[line.coordinates]] = point
        for (machine, run), points in cells.items():
            filled = [_cell(points.get(place)) for place in range(len(positions))]
            result, *rest = zip(*filled, strict=True)
            files[machine, run][benchmark.name] = [result, params, "1", _date(run), None, *rest]

    for machine in {machine for machine, _ in files}:
        write_json(
            folder / "results" / machine / "machine.json", {"version": 1, "machine": machine}
        )
    for (machine, run), results in files.items():
        content = {
            "version": 2,
            "commit_hash": hashes[run.id],
            "date": _date(run),
            "env_name": "benchctl",
            "python": "",
            "requirements": {},
            "params": {"machine": machine},
            "result_columns": COLUMNS,
            "results": results,
        }
        write_json(folder / "results" / machine / f"{hashes[run.id][:8]}-benchctl.json", content)


def graphs_folder(machine: str) -> str:
    """Where asv publishes a machine's graphs, within its pages."""
    return f"graphs/branch-{BRANCH}/machine-{machine}"


def _cell(point: Point | None) -> list[Any]:
    """The result, statistics and samples of one point. To asv, NaN is skipped and null failed."""
    nothing = [None] * (len(STATISTICS) + 1)
    if point is None:
        return [math.nan, *nothing]
    if not math.isfinite(point.value):
        return [None, *nothing]
    repeats = point.repeats
    ends = one_sample_t(repeats, 0.99).interval
    if ends is None or not all(map(math.isfinite, repeats)):
        return [point.value, *nothing]
    margin = (ends[1] - ends[0]) / 2  # the value is not the repeats' mean where it is a reciprocal
    low, _, high = statistics.quantiles(repeats, method="inclusive")
    interval = (point.value - margin, point.value + margin)
    return [point.value, *interval, low, high, len(repeats), repeats]


def _date(run: RunEntry) -> int:
    return round(run.date.timestamp() * 1000)


def write_json(path: Path, content: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")
