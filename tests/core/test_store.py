import json
import threading
from unittest.mock import Mock

import pytest

from benchctl import Plan, Store, UsageError
from benchctl.store import files
from benchctl.store.writer import Writer
from tests.support import benchctl
from tests.toy import toy_spec


@pytest.fixture
def store():
    store = Store()
    for name in "abc":
        Writer.create(store, Plan(name=name, benchmarks=[])).release()
    return store


def test_a_run_is_found_in_every_way(store):
    first, _, last = store.ids()
    references = ["latest", "latest~0", last, last[:-1], store.runs / last]
    assert {store.open(reference).record.plan.name for reference in references} == {"c"}
    assert store.open("latest~2").id == first


@pytest.mark.parametrize(
    ("reference", "said"),
    [("latest~3", "holds 3"), ("2", "3 runs start with"), ("x", "no run x"), ("", "no run")],
)
def test_a_reference_that_finds_no_one_run_says_why(store, reference, said):
    with pytest.raises(UsageError, match=said):
        store.open(reference)


def test_a_run_from_a_later_version_is_refused_and_left_alone(store):
    path = store.open().folder / "run.json"
    path.write_text(text := json.dumps({"format": 99}))
    assert "Upgrade benchctl" in benchctl("show", expect=2).stderr
    assert "Upgrade benchctl" in benchctl("run", "--resume", "latest", expect=2).stderr
    assert path.read_text() == text


def test_a_truncated_run_hides_no_other(store):
    (store.open().folder / "run.json").write_text('{"format": 1, "id')
    assert "damaged" in benchctl("show", expect=2).stderr
    listed = benchctl("list", "runs", "--json")
    assert [run["name"] for run in json.loads(listed.stdout)][:2] == ["a", "b"]
    assert "warning" in listed.stderr


def test_a_store_that_cannot_be_written_says_what_to_do(tmp_path):
    (tmp_path / "file").touch()
    done = benchctl("run", toy_spec(tmp_path), "--store", tmp_path / "file/store", expect=3)
    assert "cannot write" in done.stderr and "--store" in done.stderr


def test_a_record_is_replaced_while_a_reader_has_it_open(store):
    """Windows denies that until the reader lets go."""
    path = store.open().folder / "run.json"
    with path.open("rb") as reader:
        threading.Timer(0.1, reader.close).start()
        files.write_atomically(path, b"new")
    assert files.read(path) == b"new"


def test_a_denial_that_passes_is_waited_out_and_one_that_stays_is_raised(monkeypatch):
    monkeypatch.setattr(files, "PATIENCE", 10.0)
    assert files.patiently(Mock(side_effect=[PermissionError, PermissionError, "done"])) == "done"
    with pytest.raises(PermissionError):
        files.patiently(Mock(side_effect=PermissionError), share=0.002)
