"""The pages that asv's points lead to: a list of the runs, and a page for each."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2

from benchctl import HistorySeries, Point, RunEntry, Step
from benchctl_reports.content.trends import trends_of
from benchctl_reports.text import numbers

from .benchmarks import safe_name

LAST_TAB = '<li id="nav-li-graphdisplay">'


def write(
    pages: Path,
    all_series: Sequence[HistorySeries],
    runs: Sequence[RunEntry],
    hashes: Mapping[str, str],
    commit_url: str | None,
) -> None:
    values: dict[str, list[tuple[HistorySeries, Point]]] = defaultdict(list)
    steps: dict[str, list[tuple[str, Step]]] = defaultdict(list)
    for series in all_series:
        for point in series.points:
            values[point.run.id].append((series, point))
    for trend in trends_of(all_series):
        for step in trend.steps:
            steps[step.run.id].append((trend.title, step))

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(
        commit_url=commit_url, estimate=numbers.estimate, safe_name=safe_name, steps=steps
    )
    shown = _show_real_commits(pages, runs, hashes)
    listing = templates.get_template("runs.html").render(
        runs=runs[::-1], hashes=hashes, shown=shown
    )
    (pages / "runs.html").write_text(listing, "utf-8")
    (pages / "runs").mkdir()
    for run in runs:
        page = templates.get_template("run.html").render(run=run, values=values[run.id])
        (pages / "runs" / f"{safe_name(run.id)}.html").write_text(page, "utf-8")

    index = pages / "index.html"
    tab = '<li><a href="runs.html">Runs</a></li>'
    index.write_text(index.read_text("utf-8").replace(LAST_TAB, tab + LAST_TAB), "utf-8")


def _show_real_commits(
    pages: Path, runs: Sequence[RunEntry], hashes: Mapping[str, str]
) -> dict[str, str]:
    """Gives the graphs the real id of each backfilled commit. Returns each run's id there."""
    backfilled = [run for run in runs if run.purpose == "backfill"]
    times = Counter(run.commit for run in backfilled)
    real = {hashes[run.id]: str(run.commit) for run in backfilled if times[run.commit] == 1}
    index = json.loads((pages / "index.json").read_bytes())
    revisions = index["revision_to_hash"].items()
    index["revision_to_hash"] = {number: real.get(made, made) for number, made in revisions}
    (pages / "index.json").write_text(json.dumps(index), "utf-8")
    return {run: real.get(made, made) for run, made in hashes.items()}
