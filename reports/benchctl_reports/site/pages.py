"""benchctl's own part of the site: the top of the front page, the runs, and each run's report."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from benchctl import BenchctlError, History, Store
from benchctl_reports.content.report import describe
from benchctl_reports.formats import html
from benchctl_reports.text import wording
from benchctl_reports.text.answers import answers

from .benchmarks import SiteBenchmark
from .changes import SiteChange, by_run
from .places import RunPlace

#: Places in asv's index.html, and the macros of index.html that go before them.
INSERTIONS = {
    "</head>": "head",
    '<li id="nav-li-graphdisplay">': "runs_tab",
    '</div>\n    <div id="summarylist-display"': "front",
}


class Pages:
    """Writes into the folder that asv has published."""

    def __init__(
        self,
        folder: Path,
        project: str,
        benchmarks: Sequence[SiteBenchmark],
        changes: Sequence[SiteChange],
        places: Mapping[str, RunPlace],
        commit_url: str | None,
    ) -> None:
        self._folder, self._places = folder, places
        self._templates = html.environment()
        own = jinja2.PackageLoader(__package__)
        self._templates.loader = jinja2.ChoiceLoader([own, html.TEMPLATES])
        trends = [line.trend for benchmark in benchmarks for line in benchmark.lines]
        self._templates.globals.update(
            project=project,
            places=list(places.values()),
            changes=by_run(changes),
            regressions=by_run(change for change in changes if change.shown.stands),
            others=by_run(change for change in changes if not change.shown.stands),
            states=Counter(trend.state for trend in trends),
            least_runs=History.MIN_RUNS + 1,
            several_specs=len({trend.series.name for trend in trends}) > 1,
            commit_url=commit_url,
            counted=wording.counted,
        )

    def write(self, store: Store) -> None:
        (self._folder / "runs").mkdir()
        told = {id: self._write_run(store, place) for id, place in self._places.items()}
        self._write("runs.html", "runs.html", answers=told)
        self._write("feed.xml", "regressions.xml")
        self._write("site.css", "site.css")
        self._write("site.js", "site.js")
        self._extend_index(told)

    def _write_run(self, store: Store, place: RunPlace) -> list[str]:
        """Returns the run's answers."""
        run = store.open(place.run)
        result = run.result()
        report = describe([result], [run], with_plots=False)
        self._write("run.html", place.page, place=place, result=result, **html.context(report))
        return [answer.text for answer in answers(result)]

    def _write(self, template: str, path: str, **values: Any) -> None:
        text = self._templates.get_template(template).render(values)
        (self._folder / path).write_text(text, "utf-8", "replace")

    def _extend_index(self, told: Mapping[str, list[str]]) -> None:
        index = self._folder / "index.html"
        page = index.read_text("utf-8")
        parts = self._templates.get_template("index.html").make_module({"answers": told})
        for mark, part in INSERTIONS.items():
            if mark not in page:
                raise BenchctlError(
                    "this version of asv has a front page that benchctl does not know",
                    "Install asv 0.6.6.",
                )
            page = page.replace(mark, str(getattr(parts, part)()) + mark, 1)
        index.write_text(page.replace("Benchmark grid", "Overview", 1), "utf-8", "replace")
