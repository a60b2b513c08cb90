"""Stores that were cut short in copying, or written by a later version."""

import json
import sqlite3
from contextlib import closing, suppress

import pytest

import benchctl as api
from benchctl import history
from benchctl.model.trials import TrialData, TrialHeader
from benchctl.store.trial_file import encode_trial, read_trial
from tests.support import ROOT, benchctl, benchctl_json
from tests.toy import series

TABLE = ROOT / "fuzz/seeds/wide.csv"


@pytest.fixture
def run():
    """The later of two runs."""
    api.import_files([TABLE, TABLE])
    return api.Store().open()


def truncate(path, share=0.5):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])


@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_a_truncated_record_is_named_and_hides_no_other_run(run, share):
    truncate(run.folder / "run.json", share)
    with pytest.raises(api.UsageError, match=f"{run.folder.name} is damaged: its run.json"):
        api.Store().open().result()
    found = history.load_history(api.Store())
    assert len(found.series) == 2
    assert [warning for warning in found.warnings if run.folder.name in warning]


@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_a_truncated_result_is_made_again_from_the_trials(run, share):
    before = run.result()
    truncate(run.folder / "result.json", share)
    assert api.Store().open().result() == before


def test_a_truncated_trial_is_named_and_the_stored_result_stands(run):
    before = run.result()
    truncate(run.folder / "trials/b0-c0-r1-a0.npz")
    assert api.Store().open().result() == before
    said = benchctl("report", "--format", "samples").stderr
    assert said.count("b0-c0-r1-a0.npz is damaged") == 1


def test_figures_that_lack_a_damaged_trial_say_so(run):
    truncate(run.folder / "trials/b0-c0-r1-a0.npz")
    truncate(run.folder / "result.json")
    shown = benchctl_json("show")
    assert [len(row["repeats"]) for row in shown["results"]] == [2, 2]
    assert "damaged" in [caveat["code"] for caveat in shown["caveats"]]


def test_no_damaged_byte_of_a_trials_directory_changes_its_samples(tmp_path):
    trial = TrialData(TrialHeader(arm="a", repeat=0), {"rate": series([1, 2], [3, 4])})
    whole, path = encode_trial(trial), tmp_path / "trial.npz"
    for at in range(whole.index(b"PK\x01\x02"), len(whole)):  # checksums cover what precedes
        for bits in (1, 8, 128):
            path.write_bytes(whole[:at] + bytes([whole[at] ^ bits]) + whole[at + 1 :])
            with suppress(ValueError):
                found = read_trial(path).series["rate"]
                assert (list(found.values), list(found.weights)) == ([1, 2], [3, 4])


def test_a_later_versions_run_and_index_are_met_with_a_message(run):
    store, path = api.Store(), run.folder / "run.json"
    path.write_text(text := json.dumps({"format": 2, "plan": "of another shape"}))
    with closing(sqlite3.connect(store.folder / "index.sqlite")) as index:
        index.executescript("CREATE TABLE runs (other); PRAGMA user_version = 99")
    assert "Upgrade benchctl" in benchctl("report", expect=2).stderr
    done = benchctl("history", "--json")
    assert "Upgrade benchctl" in done.stderr and len(json.loads(done.stdout)["series"]) == 2
    assert path.read_text() == text


def test_an_upgrade_opens_the_runs_that_were_too_new(run, monkeypatch):
    path = run.folder / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    assert [entry for entry in history.list_runs(api.Store()) if entry.problem]
    monkeypatch.setattr("benchctl.store.run.FORMAT", 2)
    monkeypatch.setattr("benchctl.history.index.FORMAT", 2)
    assert [entry.status for entry in history.list_runs(api.Store())] == ["complete"] * 2
