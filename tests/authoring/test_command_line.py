import os
import shlex
import subprocess
import sys

import click
import pytest

from benchctl.cli import cli
from benchctl.plugins.registry import CORE_COMMANDS
from tests.support import benchctl, need_program


def every_command(command=cli, context=None, path=("benchctl",)):
    context = click.Context(command, parent=context)
    yield path, command
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from every_command(command.get_command(context, name), context, (*path, name))


def test_every_command_has_an_example_with_options_that_exist():
    commands = dict(every_command())
    for path, command in commands.items():
        example = (command.epilog or "").partition("Example")[2]
        assert " ".join(path) in example, path
        words = shlex.split(example[example.index("benchctl") :].splitlines()[0])
        shown = commands[max((p for p in commands if tuple(words[: len(p)]) == p), key=len)]
        options = {option for parameter in shown.params for option in parameter.opts}
        assert {word for word in words if word.startswith("-")} <= options, path


def test_the_registry_knows_the_names_of_the_core_commands():
    assert set(cli.commands) == CORE_COMMANDS


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("benchctl rep", "report"),
        ("benchctl run --qui", "--quick"),
        ("benchctl describe lsl.", "lsl.stream"),
        ("benchctl check ether", "ethernet"),
    ],
)
def test_completion_in_bash(typed, offered, tmp_path):
    need_program("bash")
    script = f"""
        eval "$(_BENCHCTL_COMPLETE=bash_source benchctl)"
        COMP_WORDS=({typed}); COMP_CWORD={typed.count(" ")}
        _benchctl_completion benchctl; echo "${{COMPREPLY[@]}}"
    """
    env = os.environ | {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=env, capture_output=True)
    assert offered in done.stdout.decode().split(), done.stderr


@pytest.mark.parametrize(
    ("name", "said"),
    [("2 fast", "cannot name a plugin"), ("command", "is taken"), ("mine", "already exists")],
)
def test_new_plugin_refuses_and_writes_nothing(name, said, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "README.md").write_text("Mine.")
    assert said in benchctl("new", "plugin", name, cwd=tmp_path, expect=2).stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["mine", "README.md"]


def test_new_plugin_makes_a_package_name_of_the_folder(tmp_path):
    benchctl("new", "plugin", tmp_path / "a b" / "benchctl-My-Codec")
    folder = tmp_path / "a b" / "benchctl-My-Codec"
    assert 'my-codec = "benchctl_my_codec"' in (folder / "pyproject.toml").read_text()
    assert 'name = "my-codec"' in (folder / "benchctl_my_codec" / "scenario.py").read_text()
