"""Every later version must read this store, which 0.1.0 wrote. Never make it again."""

import json
import shutil

import pytest

import benchctl as api
from tests.support import ROOT, benchctl, benchctl_json


@pytest.fixture
def store():
    """An import, two complete runs and a killed one."""
    store = api.Store()
    shutil.copytree(ROOT / "tests/fixtures/store-1", store.folder)
    return store


def figures(document):
    found = []
    for row in document["results"]:
        found += [row["value"], *row["interval"], *row["repeats"], row["samples"]["n"]]
        found += [row["versus"][key] for key in ("relative", "p") if row["versus"]]
    return found + [budget["value"] for budget in document["budgets"]]


def test_it_opens_and_has_a_history(store):
    assert [(run["name"], run["status"]) for run in benchctl_json("list", "runs")] == [
        ("wide", "complete"),
        ("sorting", "complete"),
        ("sorting", "complete"),
        ("sorting", "interrupted"),
    ]
    run = store.open("latest~1")
    row = run.result().row(arm="sorted", metric="time")
    assert [len(series.values) for series in run.series(row)] == [20] * 4
    assert {series["name"] for series in benchctl_json("history")["series"]} == {"wide", "sorting"}


def test_its_trials_give_the_stored_figures(store):
    for run in map(store.open, store.ids()[:3]):
        stored = json.loads((run.folder / "result.json").read_bytes())
        assert figures(run.result().model_dump(mode="json")) == figures(stored) != []
        (run.folder / "result.json").unlink()
        assert figures(run.result().model_dump(mode="json")) == pytest.approx(
            figures(stored), abs=0, rel=1e-6
        )


def test_it_is_reported(store):
    report = benchctl("report", "latest~2", "latest~1").stdout
    assert "sorted" in report and all(id in report for id in store.ids()[1:3])


def test_its_killed_run_resumes(store, tmp_path):
    path = store.open().folder / "run.json"
    record = json.loads(path.read_bytes())
    record["settings"] = {}  # or it would rightly refuse to go on on another machine
    record["plan"]["spec_path"] = str(tmp_path / "sorting.yaml")
    path.write_text(json.dumps(record))
    before = store.open().result().row(arm="min", metric="time").repeats
    result = api.Execution.resume(store.open()).finish()
    after = result.row(arm="min", metric="time").repeats
    assert (result.status, len(before), len(after), after[:2]) == ("complete", 2, 4, before)
