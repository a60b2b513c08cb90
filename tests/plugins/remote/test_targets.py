import shlex
import subprocess
import sys

import pytest

from benchctl import UsageError
from benchctl_plugins.remote import words
from benchctl_plugins.remote.launcher import Launcher
from benchctl_plugins.remote.slurm import Slurm
from benchctl_plugins.remote.ssh import Ssh
from tests.plugins.remote.runs import write_spec
from tests.support import benchctl, benchctl_json, row


@pytest.fixture(autouse=True)
def private_host(tmp_path, monkeypatch):
    monkeypatch.delenv("BENCHCTL_SSH_COMMAND", raising=False)
    monkeypatch.setenv("BENCHCTL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("BENCHCTL_REMOTE_PYTHON", sys._base_executable)


@pytest.mark.parametrize(
    ("url", "ending"),
    [
        ("ssh://pi", ["ControlMaster=no", "--", "pi"]),
        ("ssh://Lab_Pi.local/", ["--", "Lab_Pi.local"]),
        ("ssh://ann@corp.example@pi:2222", ["-p", "2222", "--", "ann@corp.example@pi"]),
        ("ssh://[fe80::1%en5]:22", ["-p", "22", "--", "fe80::1%en5"]),
    ],
)
def test_ssh_gets_only_what_the_url_says(url, ending):
    command = Ssh(url).command(["true"])
    assert command[0] == "ssh"
    assert command[-len(ending) - 1 :] == [*ending, "true"]
    assert not any("StrictHostKeyChecking" in word for word in command)


@pytest.mark.parametrize(
    "rest",
    [
        "",
        "-v",
        "-v@pi",
        "pi@-v",
        "a b",
        "a;b",
        "$HOME",
        "`a`",
        "a'@pi",
        "pi\n",
        "pi:0",
        "pi:x",
        "pi/tmp",
    ],
)
def test_a_host_name_is_never_an_option_or_shell_code(rest):
    with pytest.raises(UsageError, match="not an SSH target"):
        Ssh(f"ssh://{rest}")


def test_a_password_is_refused_and_not_repeated():
    with pytest.raises(UsageError, match="password") as caught:
        Ssh("ssh://pi:hunter2@pi")
    assert "hunter2" not in str(caught.value)


def test_the_ssh_command_is_read_by_a_shell_and_its_arguments_are_not(monkeypatch):
    monkeypatch.setenv("FORMAT", "%s\n")
    monkeypatch.setenv("BENCHCTL_SSH_COMMAND", 'printf "$FORMAT"')
    printed = subprocess.check_output(Ssh("ssh://pi").command(["echo", "$HOME"]), text=True)
    assert printed.splitlines()[-3:] == ["--", "pi", "echo '$HOME'"]


@pytest.mark.parametrize("word", ["a b; c(1)", "it's", '"$HOME" `x` \\', "/opt/my python/bin", ""])
def test_words_survive_the_remote_shell(word):
    line = words.join(["printf", "%s", word])
    assert subprocess.check_output(["sh", "-c", line], text=True) == word


@pytest.mark.parametrize(
    ("kind", "url"),
    [
        (Launcher, "exec:"),
        (Launcher, "exec:docker 'x"),
        (Slurm, "slurm://-x"),
        (Slurm, "slurm:a b"),
    ],
)
def test_bad_urls_are_usage_errors(kind, url):
    with pytest.raises(UsageError):
        kind(url)


def test_a_spec_runs_natively_and_through_a_launcher_and_the_two_compare(tmp_path):
    printed = {"level": {"regex": r"level (\d+)", "unit": "count", "better": "lower"}}
    params = {"run": "echo level 1$INSIDE", "shell": True, "iterations": 1, "metrics": printed}
    spec = write_spec(tmp_path, "command", params=params, repeats=2)
    targets = ["local", "exec:env INSIDE=0 sh -c {}"]
    runs = [benchctl_json("run", spec, "--target", target)["id"] for target in targets]
    compared = benchctl_json("compare", *runs, expect=1)
    assert [row(compared, run=run, metric="level")["value"] for run in runs] == [1, 10]


@pytest.mark.parametrize(
    ("launcher", "message"),
    [
        ("no-such-launcher -i", "cannot run 'no-such-launcher'"),
        (shlex.join(["sh", "-c", '"$@" </dev/null', "sh"]), "does not pass its input on"),
    ],
)
def test_a_launcher_that_does_not_work_is_explained(launcher, message):
    assert message in benchctl("deploy", f"exec:{launcher}", expect=3).stderr
