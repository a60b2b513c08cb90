"""The SQLite index of a store. It is only a cache: every use first compares it with the folders."""

import json
import logging
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

from benchctl.model.base import FORMAT
from benchctl.store import Store

from .digest import Digest, digest
from .model import RunEntry

Answer = TypeVar("Answer")

FILE = "index.sqlite"
VERSION = 4
BATCH = 200
#: So many new runs take seconds to read, which the user is told.
MANY = 1000
TABLES = {
    "runs": """(id TEXT PRIMARY KEY, name TEXT, status TEXT, time REAL, verdict TEXT, quick INT,
        label TEXT, source TEXT, git_commit TEXT, dirty INT, problem TEXT, stamp TEXT,
        facts INT, subject TEXT, purpose TEXT, depth INT)""",
    # Series, headings and environments repeat from run to run, so each is kept once, as JSON.
    "texts": "(id INTEGER PRIMARY KEY, text TEXT UNIQUE)",
    "points": """(run TEXT, place INT, series INT, time REAL, heading INT,
        estimate TEXT, baseline INT, ratio TEXT, PRIMARY KEY (run, series)) WITHOUT ROWID""",
}
INDEXES = ("runs_by_name ON runs (name, time, id)", "points_by_series ON points (series, time)")
ENTRY = """id, name, status, runs.time, verdict, quick, label, source, git_commit, dirty, problem,
    subject, purpose, depth"""

log = logging.getLogger("benchctl")


def consult(
    store: Store, question: Callable[[sqlite3.Connection], Answer], *, unfinished: bool = False
) -> Answer:
    """Asks an up-to-date index. `unfinished` also analyses the runs that have no result yet."""

    def ask(location: str) -> Answer:
        with closing(sqlite3.connect(location, timeout=30, isolation_level=None)) as db:
            _create(db)
            _update(db, store, unfinished)
            db.execute("BEGIN")  # so that another process cannot change it between two queries
            return question(db)

    path = store.folder / FILE
    for _ in range(2 if os.path.isdir(store.runs) else 0):
        try:
            return ask(str(path.absolute()))
        except sqlite3.DatabaseError as error:
            log.debug("cannot use %s: %s", path, error)
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                break
            with suppress(OSError):
                path.unlink()
    # A store that is read-only, full or locked is slower to read, but still readable.
    return ask(":memory:")


def entry(row: tuple[Any, ...]) -> RunEntry:
    """From the columns that `ENTRY` names."""
    id, name, status, time, verdict, quick, label, source, commit, dirty, *rest = row
    date = datetime.fromtimestamp(time, UTC)
    return RunEntry(
        id, name, status, date, verdict, bool(quick), label, source, commit, bool(dirty), *rest
    )


@contextmanager
def _writing(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def _create(db: sqlite3.Connection) -> None:
    def current() -> bool:
        return bool(db.execute("PRAGMA user_version").fetchone()[0] == VERSION)

    if current():
        return
    with _writing(db):
        if current():  # another process was quicker
            return
        for table, columns in TABLES.items():
            db.execute(f"DROP TABLE IF EXISTS {table}")
            db.execute(f"CREATE TABLE {table} {columns}")
        for index in INDEXES:
            db.execute(f"CREATE INDEX {index}")
        db.execute(f"PRAGMA user_version = {VERSION}")


def _update(db: sqlite3.Connection, store: Store, unfinished: bool) -> None:
    # Read before the folder is listed, so that a run that another process adds is not "gone".
    known = dict(db.execute("SELECT id, stamp FROM runs"))
    if unfinished:
        known |= dict(db.execute("SELECT id, '' FROM runs WHERE status = 'running'"))
    runs = os.fspath(store.runs)
    stamps = {
        id: stamp for id in store.ids() if id.isprintable() and (stamp := _stamp(f"{runs}/{id}"))
    }
    if gone := known.keys() - stamps.keys():
        with _writing(db):
            for id in gone:
                _forget(db, id)
    stale = [id for id, stamp in stamps.items() if known.get(id) != stamp]
    if len(stale) >= MANY:
        log.warning("indexing %s runs, which takes a while", f"{len(stale):,}")
    for start in range(0, len(stale), BATCH):
        digests = [digest(store.runs / id, unfinished) for id in stale[start : start + BATCH]]
        with _writing(db):
            for run in digests:
                _remember(db, run, stamps[run.entry.id])


def _stamp(folder: str) -> str | None:
    """Changes whenever the run does. None if this is not even a folder."""
    stamp = f"{FORMAT} "  # a run that was too new must be read again after an upgrade
    for name in ("/run.json", "/result.json"):
        try:
            status = os.stat(folder + name)
            stamp += f"{status.st_size}@{status.st_mtime_ns} "
        except NotADirectoryError:
            return None
        except OSError:
            stamp += "- "
    return stamp


def _forget(db: sqlite3.Connection, id: str) -> None:
    db.execute("DELETE FROM runs WHERE id = ?", (id,))
    db.execute("DELETE FROM points WHERE run = ?", (id,))


def _remember(db: sqlite3.Connection, digest: Digest, stamp: str) -> None:
    def intern(text: str) -> int | None:
        found = db.execute("SELECT id FROM texts WHERE text = ?", (text,)).fetchone()
        return found[0] if found else db.execute(insert_text, (text,)).lastrowid

    insert_text = "INSERT INTO texts (text) VALUES (?)"
    run = digest.entry
    time = run.date.timestamp()
    _forget(db, run.id)
    db.execute(
        f"INSERT INTO runs VALUES ({', '.join('?' * 16)})",
        (
            *(run.id, run.name, run.status, time, run.verdict, run.quick, run.label, run.source),
            *(run.commit, run.dirty, run.problem, stamp, intern(json.dumps(digest.facts))),
            *(run.subject, run.purpose, run.depth),
        ),
    )
    rows = [
        (
            *(run.id, place, intern(point.series), time, intern(point.heading)),
            json.dumps(point.estimate),
            point.baseline and intern(point.baseline),
            point.ratio and json.dumps(point.ratio),
        )
        for place, point in enumerate(digest.points)
    ]
    db.executemany(f"INSERT OR REPLACE INTO points VALUES ({', '.join('?' * 8)})", rows)
