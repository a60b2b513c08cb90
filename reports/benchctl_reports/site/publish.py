"""Runs `asv publish`, and checks its work: it exits 0 after dropping data."""

import json
import math
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchctl import BenchctlError

from . import programs
from .benchmarks import SiteBenchmark
from .export import graphs_folder

REMEDY = "Check that asv 0.6 is installed beside benchctl (`python -m asv --version`)."


def publish(folder: Path) -> None:
    command = [sys.executable, "-m", "asv", "publish", "--no-pull"]
    programs.call("asv publish", command, folder, REMEDY)


def count_points(
    pages: Path, benchmarks: Sequence[SiteBenchmark], hashes: Mapping[str, str]
) -> int:
    """The number of points published. Raises unless each is there, at its run, with its value."""
    commits = json.loads((pages / "index.json").read_bytes())["revision_to_hash"]
    count = 0
    for benchmark in benchmarks:
        positions = benchmark.positions
        graphs = {}
        for machine in {line.machine for line in benchmark.lines}:
            path = pages / graphs_folder(machine) / f"{benchmark.name}.json"
            graph = json.loads(path.read_bytes()) if path.exists() else []
            graphs[machine] = {commits[str(revision)]: values for revision, values in graph}
        for line in benchmark.lines:
            for point in line.points:
                values = graphs[line.machine].get(hashes[point.run.id])
                shown = values[positions[line.coordinates]] if values else None
                if shown is None or not math.isclose(shown, point.value):
                    raise BenchctlError(
                        f"asv dropped or changed the point of run {point.run.id} in "
                        f"{benchmark.title}, so the site was not written",
                        REMEDY,
                    )
                count += 1
    return count
