import sys

import pytest

import benchctl as api
from benchctl_plugins.command.measure.printed import read_metric
from benchctl_worker import Failure
from tests.toy import write_spec

posix = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX programs")


@pytest.fixture
def run(tmp_path):
    def run(params, **more):
        once = {"iterations": 1, **params}
        return api.run(
            write_spec(tmp_path, {"scenario": "command", "repeats": 1, "params": once, **more})
        )

    return run


@posix
def test_memory_and_cpu_time_are_those_of_that_one_child(run):
    hog = "import time\nb = b'x' * 100_000_000\nwhile time.process_time() < 0.2: pass"
    arms = {"hog": {"run": [sys.executable, "-c", hog]}, "nap": {"run": "sleep 0.2"}}
    result = run({}, arms=arms)
    assert 100e6 < result.row(arm="hog", metric="max_rss").value < 140e6
    assert result.row(arm="nap", metric="max_rss").value < 6e6  # under any Python's own size
    assert result.row(arm="hog", metric="cpu_time").value >= 0.2
    assert result.row(arm="nap", metric="cpu_time").value < 0.1
    assert result.row(arm="nap", metric="time").value >= 0.2


@posix
def test_prepare_runs_before_every_run_in_the_chosen_folder(run, tmp_path):
    (tmp_path / "sub").mkdir()
    params = {"prepare": "echo p >> log", "run": "echo $WORD >> log", "env": {"WORD": "r"}}
    run({**params, "shell": True, "cwd": "sub", "iterations": 2})
    assert (tmp_path / "sub/log").read_text().split() == ["p", "r"] * 3  # one is the warm-up


@posix
@pytest.mark.parametrize(
    ("command", "shell"),
    [
        ("touch {name}", False),
        (["touch", "{name}"], False),
        ("touch {name}", True),
        ("touch '{name}'", True),
        ('touch "{name}"', True),
    ],
)
def test_a_swept_value_stays_text(run, tmp_path, command, shell):
    name = "a b; touch x '\" $(touch y) `touch z`"
    assert run({"run": command, "shell": shell}, sweep={"name": [name]}).problems == []
    assert {path.name for path in tmp_path.iterdir()} == {name, "spec.yaml", "store"}


@posix
def test_printed_metrics_arrive_in_base_units(run):
    metrics = {
        "speed": {"key": "io.speed", "unit": "MB/s", "better": "higher"},
        "lag": {"regex": r"lag (\S+) ms", "unit": "ms", "better": "lower"},
    }
    result = run({"run": ["printf", 'lag 2.5 ms\\n{"io": {"speed": 3}}'], "metrics": metrics})
    speed, lag = result.row(metric="speed"), result.row(metric="lag")
    assert (speed.value, speed.unit, speed.better, lag.value) == (3e6, "B/s", "higher", 0.0025)
    shown = result.benchmarks[0].settings["metrics"]
    assert "unit: MB/s" in shown and "scale" not in shown


@pytest.mark.parametrize(("text", "value"), [("n=12.5 x", 12.5), ("n=1e3", 1000), ("n=1\nn=2.", 2)])
def test_a_regex_that_catches_part_of_a_number_does_not_misread_it(text, value):
    metric = {"regex": r"n=(\d+)", "scale": 1}
    assert read_metric("n", metric, text, "") == value
    with pytest.raises(Failure, match="1,234"):
        read_metric("n", metric, "n=1,234", "")


@posix
@pytest.mark.parametrize(
    ("params", "said"),
    [
        ({"run": "echo why >&2; exit 3", "shell": True}, "exited with code 3\nwhy"),
        ({"run": "no-such-program"}, "there is no program no-such-program"),
        ({"run": "sleep 100", "timeout": "200 ms"}, "ran for over 0.2 s"),
        ({"run": "true", "prepare": "false"}, "`false` exited"),
        (
            {"run": "echo hi", "metrics": {"n": {"key": "n", "unit": "s", "better": "lower"}}},
            "'n' is not in what the program printed:\nhi",
        ),
    ],
)
def test_a_failure_names_its_cause(run, params, said):
    assert said in run(params).problems[0].message


@posix
def test_shell_syntax_without_a_shell_is_refused(run):
    with pytest.raises(api.UsageError, match="shell: true"):
        run({"run": "yes | head"})
    assert run({"run": "echo 'a | b'"}).problems == []
