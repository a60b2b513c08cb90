"""From a store to a finished site."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchctl import BenchctlError, Store, UsageError, load_history, missing_extra

from . import export, folder, pages, publish
from . import offline as scripts
from .benchmarks import SiteBenchmark, arrange

WINDOW = 1000


@dataclass(frozen=True)
class Site:
    """A site that was built."""

    #: The folder to put on a web server.
    pages: Path
    runs: int
    points: int
    warnings: tuple[str, ...]


def build(
    store: Store,
    output: Path,
    names: Sequence[str] = (),
    *,
    offline: bool = False,
    commit_url: str | None = None,
    last: int = WINDOW,
    quick: bool = False,
    unfinished: bool = False,
) -> Site:
    """Takes seconds, and prints nothing. If it raises, an earlier site in `output` is intact."""
    if command := missing_extra("site"):
        raise UsageError("the site needs asv, from the extra `site`", f"Install it with: {command}")
    if commit_url and not commit_url.startswith(("http://", "https://")):
        raise UsageError(f"{commit_url} is not a web address", "Start --commit-url with https://.")
    history = load_history(store, names, last=last, quick=quick, unfinished=unfinished)
    if not history.series:
        raise UsageError(
            f"the store {store.folder} has no complete, full-length run to show",
            "Make one with `benchctl run SPEC`, or add --quick or --unfinished.",
        )
    runs = sorted(
        {point.run for series in history.series for point in series.points},
        key=lambda run: run.order,
    )
    benchmarks = arrange(history.series)
    specs = list(dict.fromkeys(series.name for series in history.series))
    try:
        folder.check_usable(output)
        cache = scripts.fetch() if offline else None
        with folder.replacing(output) as staging:
            hashes = export.write_repository(staging, runs)
            project = specs[0] if len(specs) == 1 else "benchctl"
            export.write_results(staging, project, benchmarks, hashes)
            publish.publish(staging, benchmarks)
            points = publish.count_points(staging / "html", benchmarks, hashes)
            pages.write(staging / "html", history.series, runs, hashes, commit_url)
            if cache:
                scripts.vendor(staging / "html", cache)
    except OSError as error:
        raise BenchctlError(
            f"cannot write {error.filename or output}: {error.strerror or error}",
            "Make room or allow writing there, or give -o another folder.",
        ) from error
    return Site(output / "html", len(runs), points, (*history.warnings, *_gaps(benchmarks)))


def _gaps(benchmarks: Sequence[SiteBenchmark]) -> Iterator[str]:
    for benchmark in benchmarks:
        points = [point for line in benchmark.lines for point in line.points]
        if gaps := sum(not math.isfinite(point.value) for point in points):
            yield (
                f"{benchmark.name} has gaps for {gaps} of its {len(points)} points: they are zero "
                "or less, and have no reciprocal. `benchctl history` shows them."
            )
