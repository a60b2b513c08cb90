import json

import pytest
from click.testing import CliRunner

from benchctl import Context, Store, UsageError
from benchctl.cli import cli
from tests.core.history.stores import add_run, commit
from tests.support import benchctl, benchctl_json


def history(*arguments):
    """In this process, which has loaded numpy already."""
    options = {"obj": Context(), "standalone_mode": False, "catch_exceptions": False}
    return CliRunner().invoke(cli, ["history", *arguments], **options)


@pytest.fixture
def ids():
    return [
        add_run(
            Store(),
            day,
            {"[red]a\x1b[2J": {"time": 1.2 if day >= 8 else 1}},
            facts={"kernel": "6.5" if day >= 8 else "6.1"},
            params={"level": 3},
        )
        for day in range(11)
    ]


def test_a_regression_exits_1_until_it_is_accepted(ids):
    output = benchctl("history", "--check", expect=1).stdout
    assert "1 s → 1.2 s (+20.0%)" in output
    assert f"step was at run {ids[8]}" in output
    assert ids[8] in benchctl("history", "--accept", ids[8]).stderr
    assert "No regression in 1 series" in benchctl("history", "--check").stdout
    assert history("--revoke", ids[8], "--check").return_value == 1
    assert history("--check", "--threshold", "25%").return_value == 0


def test_json_holds_the_series_and_their_steps(ids):
    [series] = benchctl_json("history")["series"]
    assert (series["name"], series["benchmark"], series["case"]) == ("nightly", "zip", {})
    assert (series["metric"], series["machine"], series["params"]) == ("time", "box", {"level": 3})
    [step] = series["steps"]
    assert (step["run"], step["change"], step["commit"]) == (ids[8], "worse", commit(8))
    assert step["relative"] == pytest.approx(0.2)
    checked = history("--check", "--json")
    assert checked.return_value == json.loads(checked.stdout)["check"]["regressions"] == 1


def test_the_text_names_the_run_commit_and_environment(ids):
    shown = history()
    assert shown.return_value == 0
    for text in ("▁▁▁▁▁▁▁▁███", ids[8], commit(8)[:10], "kernel 6.1 → 6.5", "[red]a [2J"):
        assert text in shown.stdout


def test_a_short_history_says_so_and_passes():
    assert "no history yet" in history().stdout
    assert "too short to tell" in history("--check").stdout
    for day, time in enumerate([1, 1, 9]):
        add_run(Store(), day, {"a": {"time": time}})
    checked = history("--check")
    assert checked.return_value == 0
    assert "too short to tell" in checked.stdout
    assert "No regression" not in checked.stdout


def test_only_quick_runs_get_one_line(caplog):
    add_run(Store(), 0, {"a": {"time": 1}}, quick=True)
    [line] = history().stdout.splitlines()
    assert "only quick runs" in line and "--quick" in line and not caplog.text


def test_a_newest_run_that_is_left_out_is_named_and_cannot_be_accepted(ids, caplog):
    quick = add_run(Store(), 20, {"a": {"time": 1}}, quick=True)
    history("--check")
    assert f"{quick}, is left out (quick)" in caplog.text
    with pytest.raises(UsageError, match="--quick"):
        history("--accept", "latest")


@pytest.mark.parametrize(
    "arguments", [["weekly"], ["--only", "memory"], ["--check", "--overhead-only"], ["--accept=x"]]
)
def test_asking_for_what_is_not_there_is_an_error(ids, arguments):
    with pytest.raises(UsageError):
        history(*arguments)


def test_list_runs_warns_of_a_damaged_run_and_shows_the_rest(ids):
    (Store().runs / ids[3] / "run.json").write_text("")
    listed = benchctl("list", "runs")
    assert ids.pop(3) in listed.stderr
    assert [line.split()[0] for line in listed.stdout.splitlines()[1:]] == ids
