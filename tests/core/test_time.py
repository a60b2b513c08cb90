"""`benchctl time`."""

import shlex
import sys

import pytest

import benchctl as api
from benchctl import store as stores
from benchctl.planning.one_line import OneLine, plan_one_line
from tests.support import benchctl, benchctl_json, row

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="moves the cache by XDG_CACHE_HOME")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "here"


def plan(*sources, options=None, **line):
    return plan_one_line(
        OneLine(sources, **line), options or api.Options(), api.Registry.installed()
    )


def params(plan):
    return plan.benchmarks[0].cases[0].params


@linux_only
def test_it_leaves_nothing_here_yet_its_run_can_be_used_from_anywhere(here, monkeypatch):
    monkeypatch.delenv("BENCHCTL_STORE")
    (here / "mine.py").write_text("import time\ndef nap(): time.sleep(0.002)")
    arguments = "--python", "-s", "import mine", "pass", "mine.nap()", "--set", "gc=false"
    result = benchctl_json("time", *arguments, "--repeats", 2)
    assert row(result, arm="mine.nap()")["value"] >= 0.002
    assert benchctl_json("show", "time")["id"] == result["id"]
    assert "benchctl time pass 'mine.nap()' --python" in benchctl("report", result["id"]).stdout
    assert benchctl_json("explain", "time", "--repeats", 3)["functions"][0]["name"] == "nap"
    assert [path.name for path in here.iterdir()] == ["mine.py"]


@linux_only
def test_commands_take_the_options_of_run_and_a_named_store(tmp_path):
    arguments = "true", "sleep 0.2", "--set", "iterations=1", "--threshold", "5%", "--repeats", 3
    result = benchctl_json("time", *arguments, "--label", "nap", expect=(0, 1))
    assert (result["label"], result["budgets"][0]["arm"]) == ("nap", "sleep 0.2")
    assert api.Store().open("time").id == api.Store().open("latest").id == result["id"]
    with pytest.raises(api.UsageError, match="no run time~1"):
        api.Store().open("time~1")


@linux_only
def test_only_the_latest_runs_are_kept(monkeypatch):
    monkeypatch.setattr(stores, "MOST_ONE_LINERS", 2)
    for name in "abc":
        (stores.one_line_store().runs / name).mkdir(parents=True)
    stores.forget_old_one_liners()
    assert stores.one_line_store().ids() == ["b", "c"]


def test_the_printed_spec_plans_the_same_run(here):
    sources = "echo {n} 'a: #b' “c”\u00a0", "true", "true", "-x\ty"
    options = api.Options(overrides=["timeout=5 s", "env={A: '010'}", "cwd=a, b"], repeats=3)
    direct = plan(*sources, sweeps=["n=1,1.10"], options=options)
    printed = benchctl(
        *shlex.split(direct.command)[1:2], "--print-spec", *shlex.split(direct.command)[2:]
    )
    (here / "saved.yaml").write_text(printed.stdout)
    assert api.make_plan("saved.yaml").benchmarks == direct.benchmarks
    assert [(arm["run"], arm["env"]) for arm in params(direct).values()] == [
        (source, {"A": "010"}) for source in sources
    ]
    assert [case.label for case in direct.benchmarks[0].cases] == ["n=1", "n=1.10"]


@pytest.mark.parametrize(
    "command", ["a | b", "a <f", "a *.c", "A=1 b", "a ~/f", 'a "$HOME"', "a\nb", "a f?", "a # b"]
)
def test_shell_syntax_gives_every_arm_a_shell(command):
    assert [arm["shell"] for arm in params(plan("true", command)).values()] == [True, True]


@pytest.mark.parametrize(
    "command", ["a '|' b", r"a \*", "a --b=c d~", "awk '{print $1}'", 'a "\'"']
)
def test_other_commands_get_none(command):
    assert [arm["shell"] for arm in params(plan(command)).values()] == [False]


def test_the_files_that_it_names_travel_to_a_remote_target(here):
    for name in ("data", "other", "mine.py", "../outside"):
        (here / name).touch()
    remote = api.Options(targets=["exec:env"])
    [command] = params(plan("cat ./data ../outside . <other", options=remote)).values()
    [statement] = params(
        plan("open('data')", python=True, setup=["import mine, os"], options=remote)
    ).values()
    assert (command["files"], statement["files"]) == (["data", "other"], ["data", "mine.py"])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["gzip", "-1", "f"], "in quotes"),
        (["--setup", "x = 1", "x"], "Add --python"),
        (["--python", "1 +"], "error: the statement is not valid Python"),
        (["true", "--set", "timeot=1s"], "did you mean 'timeout'"),
    ],
)
def test_a_slip_gets_its_remedy(arguments, said):
    assert said in benchctl("time", *arguments, expect=2).stderr


def test_a_slow_command_gets_ten_repeats_unless_more_is_asked():
    rule = plan("a", "b").benchmarks[0].stopping
    assert [rule.is_spent(*spent) for spent in [(9, 99), (10, 99), (19, 1), (20, 1)]] == [
        0,
        1,
        0,
        1,
    ]
    assert rule.carried_on(None, 0.01, spent=5).time_limit == 65
    assert plan("a", "b", options=api.Options(precision="1%")).benchmarks[0].time_limit == 60
