"""A history of past commits follows the code, and not the machine."""

import json
import re
from datetime import datetime

import pytest

import benchctl as api
from tests.support import benchctl, benchctl_json

ONE_REPEAT = {"repeats": 1}


def test_commits_are_dated_ordered_and_measured_once_whatever_the_machines_mood(
    project, monkeypatch, tmp_path
):
    dated = {"GIT_COMMITTER_DATE": "2020-02-02T02:02:02+01:00"}
    commits = [project.commit({"cost": 1 + (n > 5)}, f"Commit {n}", **dated) for n in range(11)]
    spec, span = project.stated_spec(ONE_REPEAT), f"{commits[0]}..{commits[-1]}"
    assert "5 measured" in benchctl("backfill", spec, span, "--every", 2).stdout
    monkeypatch.setenv("MOOD", "3")
    later = api.backfill(spec, f"{commits[0]}..{commits[-2]}")
    assert (later.anchor.commit, later.stored) == (commits[-1], commits[2:9:2])

    history = api.load_history()
    [series] = history.series
    assert [point.run.commit for point in series.points] == commits[1:]
    assert {point.run.date for point in series.points} == {datetime.fromisoformat(*dated.values())}
    first = series.points[0].value
    assert [point.value / first for point in series.points] == pytest.approx(
        [1] * 5 + [2] * 5, 0.01
    )
    assert not history.warnings and [step.bisect for step in series.steps] == [None]
    assert f"commit: {commits[6][:10]} Commit 6" in benchctl("history").stdout

    benchctl("site", "-o", tmp_path / "site")
    index = json.loads((tmp_path / "site/html/index.json").read_text())
    assert [index["revision_to_hash"][str(n)] for n in range(10)] == commits[1:]
    listed = (tmp_path / "site/html/runs.html").read_text()
    assert re.findall(r"</code>\s+Commit (\d+)", listed) == [str(n) for n in range(10, 0, -1)]
    assert f"he commit {commits[1][:10]}" in listed and "the base" not in listed
    assert f"the fixed commit {commits[-1][:10]}" in listed


def test_a_commit_that_fails_stops_no_other(project):
    commits = project.history([1, "crashes", 1])
    spec = project.stated_spec(ONE_REPEAT)
    done = benchctl("backfill", spec, f"{commits[0]}..main")
    assert (
        "1 measured, 1 could not be measured" in done.stdout
        and "Commit 1: not measured" in done.stderr
    )
    said = benchctl(
        "backfill", spec, f"{commits[0]}..main", "--against", commits[1], expect=3
    ).stderr
    assert "the fixed revision cannot be measured" in said
    assert "side by side" in benchctl("backfill", spec, "HEAD~1..", "--jobs", 2, expect=2).stderr


def test_history_gives_the_bisect_command_and_notices_commits_that_go_backwards(project):
    commits = project.history([1] * 4 + [1, 2] + [2] * 4)
    spec = project.stated_spec(ONE_REPEAT)
    for commit in (*commits[:4], *commits[6:]):
        api.run(spec, api.Options(revision=commit))
    [step] = benchctl_json("history")["series"][0]["steps"]
    assert step["bisect"] == api.quote(
        "benchctl", "bisect", str(spec), f"{commits[3][:10]}..{commits[6][:10]}"
    )
    shown = benchctl("history")
    assert step["bisect"] in shown.stdout and "backwards" not in shown.stderr
    api.run(spec, api.Options(revision=commits[0]))
    assert "go backwards" in benchctl("history").stderr
