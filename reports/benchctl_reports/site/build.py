"""From a store to a finished site."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchctl import BenchctlError, Store, UsageError, check_history, load_history, missing_extra
from benchctl_reports.content.trends import trends_of

from . import export, folder, publish
from . import offline as scripts
from .amending import amend
from .benchmarks import arrange
from .changes import changes_of
from .pages import Pages
from .places import places_of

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
    benchmarks = arrange(trends_of(history.series, check_history(history).findings))
    places = places_of(runs)
    changes = changes_of(benchmarks, places)
    specs = list(dict.fromkeys(series.name for series in history.series))
    project = specs[0] if len(specs) == 1 else "benchmarks"
    try:
        folder.check_usable(output)
        cache = scripts.fetch() if offline else None
        with folder.replacing(output) as staging:
            hashes = export.write_repository(staging, runs)
            export.write_results(staging, project, benchmarks, hashes)
            publish.publish(staging)
            html = staging / "html"
            points = publish.count_points(html, benchmarks, hashes)
            if cache:
                scripts.vendor(html, cache)
            amend(html, benchmarks, changes, places, hashes)
            Pages(html, project, benchmarks, changes, places, commit_url).write(store)
            if any(benchmark.better == "higher" for benchmark in benchmarks):
                comparable = [benchmark.for_comparing() for benchmark in benchmarks]
                export.write_results(staging, project, comparable, hashes)
    except OSError as error:
        raise BenchctlError(
            f"cannot write {error.filename or output}: {error.strerror or error}",
            "Make room or allow writing there, or give -o another folder.",
        ) from error
    return Site(output / "html", len(runs), points, history.warnings)
