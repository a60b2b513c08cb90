"""Runs over time: a quick list of them, their series and steps, and the regression check.

Importing this and calling `list_runs` loads no numerical library. Each function opens the index
for itself, so any thread may call it.
"""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from sqlite3 import Connection

from benchctl.errors import UsageError
from benchctl.store import Run, Store, as_store

from . import index
from .model import MIN_CHANGE, WINDOW, Check, History, HistorySeries, RunEntry
from .reading import Facts, Reader


def list_runs(store: Store | str | Path | None = None) -> list[RunEntry]:
    """Every run, in the order stored. One that cannot be read has the status `damaged`."""
    store = as_store(store)
    query = f"SELECT {index.ENTRY} FROM runs ORDER BY id"
    rows = index.consult(store, lambda db: db.execute(query).fetchall())
    return [_with_live_status(store, index.entry(row)) for row in rows]


def load_history(
    store: Store | str | Path | None = None,
    names: str | Sequence[str] = (),
    *,
    only: str | Sequence[str] = (),
    last: int = WINDOW,
    quick: bool = False,
    unfinished: bool = False,
    secondary: bool = True,
    steps: bool = True,
    min_change: float = MIN_CHANGE,
) -> History:
    """The series in the `last` runs of each named spec (by default, of all), `last` points each.

    `only` holds globs for a benchmark, a metric or `benchmark.metric`. Without `steps`, none are
    looked for, and no numerical library is loaded.
    """
    store = as_store(store)
    names, only = ([given] if isinstance(given, str) else given for given in (names, only))

    def wanted(series: HistorySeries) -> bool:
        labels = (series.benchmark, series.metric, f"{series.benchmark}.{series.metric}")
        matches = any(fnmatchcase(label, glob) for label in labels for glob in only or ["*"])
        return matches and (secondary or not series.secondary)

    def read(db: Connection) -> tuple[History, dict[str, Facts]]:
        reader = Reader(db, store, last, quick, unfinished)
        return reader.history(names, wanted), reader.facts

    history, facts = index.consult(store, read, unfinished=unfinished)
    left_out = tuple(_with_live_status(store, run) for run in history.left_out)
    history = replace(history, left_out=left_out)
    if steps and history.series:
        from .commits import with_commits_checked
        from .judge import with_steps

        series = tuple(with_steps(one, facts, min_change) for one in history.series)
        history = with_commits_checked(replace(history, series=series), store)
    return history


def check_history(
    history: History, *, overhead_only: bool = False, min_change: float = MIN_CHANGE
) -> Check:
    """Tests the newest run of each spec against the runs before it."""
    from .judge import check_newest

    return check_newest(history, overhead_only, min_change)


def _with_live_status(store: Store, run: RunEntry) -> RunEntry:
    """A killed run still says that it is running. Only its lock tells."""
    if run.status != "running":
        return run
    try:
        return replace(run, status=Run(store.runs / run.id).status)
    except UsageError:
        return run
