import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from benchctl import Store, history
from benchctl.history import index
from benchctl.store.writer import Writer
from tests.core.history.stores import add_run
from tests.support import BENCHCTL


@pytest.fixture
def store():
    store = Store()
    for day in range(3):
        add_run(store, day, {"a": {"time": day + 1}})
    return store


def values(store):
    return [
        round(point.value) for point in history.load_history(store, steps=False).series[0].points
    ]


def test_the_index_follows_the_folders_and_reads_only_what_changed(store, tmp_path, monkeypatch):
    first = store.ids()[0]
    assert values(store) == [1, 2, 3]
    read, digest = [], index.digest
    monkeypatch.setattr(index, "digest", lambda *args: read.append(args[0].name) or digest(*args))
    shutil.move(store.runs / first, tmp_path / first)
    assert values(store) == [2, 3]
    shutil.move(tmp_path / first, store.runs / first)
    assert values(store) == [1, 2, 3]
    assert read == [first]


@pytest.mark.parametrize("harm", ["garbage", "truncated", "other version", "a folder"])
def test_a_ruined_index_loses_nothing(store, harm):
    history.list_runs(store)
    path = store.folder / index.FILE
    if harm == "other version":
        with closing(sqlite3.connect(path)) as db:
            db.executescript("DROP TABLE points; PRAGMA user_version = 99")
    elif harm == "a folder":
        path.unlink()
        path.mkdir()
    else:
        path.write_bytes(b"x" * 9000 if harm == "garbage" else path.read_bytes()[:5000])
    assert values(store) == [1, 2, 3]
    assert path.is_dir() or path.stat().st_size > 9000


@pytest.mark.parametrize("harm", ["truncated", "missing", "list", "date", "future"])
def test_a_damaged_run_warns_and_hides_no_other_until_it_is_restored(store, harm):
    history.list_runs(store)
    damaged = store.ids()[1]
    path = store.runs / damaged / "run.json"
    good = path.read_text()
    path.unlink()
    texts = {
        "truncated": good[:50],
        "list": "[]",
        "date": json.dumps(json.loads(good) | {"date": "soon"}),
        "future": json.dumps(json.loads(good) | {"format": 99}),
    }
    if harm in texts:
        path.write_text(texts[harm])
    assert values(store) == [1, 3]
    [warning] = history.load_history(store, steps=False).warnings
    assert damaged in warning
    assert [run.status for run in history.list_runs(store)] == ["complete", "damaged", "complete"]
    path.write_text(good)
    assert values(store) == [1, 2, 3]


def test_a_damaged_result_is_analysed_again(store):
    (store.runs / store.ids()[1] / "result.json").write_text("{")
    assert values(store) == [1, 2, 3]
    assert "result.json" in history.load_history(store, steps=False).warnings[0]


def test_a_run_is_running_only_while_its_process_lives(store):
    run = store.open(add_run(store, 9, {"a": {"time": 1}}, status="running"))
    writer = Writer(run.folder)
    assert history.list_runs(store)[-1].status == "running"
    writer.release()
    assert history.list_runs(store)[-1].status == "interrupted"


def test_looking_at_a_missing_store_makes_none(tmp_path):
    assert history.list_runs(Store(tmp_path / "none")) == []
    assert not (tmp_path / "none").exists()


def test_processes_share_a_store(store):
    original = store.runs / store.ids()[0]
    for copy in range(index.BATCH + 50):
        shutil.copytree(original, store.runs / f"copy-{copy}", ignore=lambda *_: ["trials"])
    command = [*BENCHCTL, "list", "runs", "--json", "--debug"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    for reader in [subprocess.Popen(command, **pipes) for _ in range(3)]:
        output, errors = reader.communicate()
        assert [run["id"] for run in json.loads(output)] == store.ids()
        assert b"cannot use" not in errors


def test_listing_indexed_runs_loads_no_numerical_library(store):
    history.list_runs(store)
    code = (
        "import sys, benchctl, benchctl.history as h; print(len(h.list_runs(benchctl.Store())), "
        "{'numpy', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "3 set()"


def test_indexing_many_runs_is_announced_once(store, monkeypatch, caplog):
    monkeypatch.setattr(index, "MANY", 3)
    for _ in range(2):
        history.list_runs(store)
    assert caplog.text.count("indexing 3 runs") == 1
