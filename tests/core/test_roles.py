"""Roles that talk to each other, and measuring modules of several files."""

import venv

import pytest

import benchctl as api
from benchctl.running import supervisor
from tests.support import benchctl
from tests.toy import write_spec

PLUGIN = """
from benchctl import Metric, Scenario, hookimpl

class Pair(Scenario):
    name = "pair"
    roles = ("client", "server")
    metrics = (Metric("size", "count"),)
    module = "{module}"

@hookimpl
def benchctl_scenarios():
    return [Pair()]
"""
RECORD = "trial.record('size', 1)"


def pair_spec(folder, client, server, module="talk"):
    (folder / "pair.py").write_text(PLUGIN.format(module=module))
    source = folder / f"{module.replace('.', '/')}.py"
    source.parent.mkdir(exist_ok=True)
    source.write_text(f"def client(trial): {client}\ndef server(trial): {server}\n")
    return write_spec(folder, {"scenario": "pair", "repeats": 1}, plugins=["pair.py"])


def test_roles_that_wait_for_each_other_are_told_so(tmp_path):
    spec = pair_spec(tmp_path, "trial.receive('server')", "trial.receive('client')")
    [problem] = api.run(spec).problems
    assert problem.message == (
        "pair is stuck: the client waits for the server (at talk.py:1), "
        "and the server waits for the client (at talk.py:2)"
    )


def test_a_role_that_waits_for_one_that_has_finished_is_told_so(tmp_path):
    twice = "trial.receive('server'); trial.receive('server')"
    [problem] = api.run(pair_spec(tmp_path, twice, "trial.send('client', 1)")).problems
    assert problem.message.endswith("waits for the server (at talk.py:1), which has finished")


def test_a_role_that_waits_for_a_stuck_one_is_reported_before_the_deadline(tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "WORRY_SECONDS", 0)
    spec = pair_spec(tmp_path, "trial.receive('server')", "import time; time.sleep(100)")
    with (tmp_path / "pair.py").open("a") as plugin:
        plugin.write("Pair.deadline = lambda *_: 4\n")
    events = []
    [problem] = api.run(spec, listeners=[events.append]).problems
    waiting = "the client waits for the server (at talk.py:1)"
    assert any(f"taking long: {waiting}" in getattr(event, "text", "") for event in events)
    assert problem.message == (
        f"the server of pair (at talk.py:2, in server) did not finish within 4 s; {waiting}"
    )


def test_a_role_may_be_async(tmp_path):
    spec = pair_spec(tmp_path, RECORD, "pass")
    (tmp_path / "talk.py").write_text(f"async def client(trial): {RECORD}\nserver = client")
    assert api.run(spec).row().samples.n == 2


def test_a_message_on_its_way_is_no_deadlock(tmp_path):
    client = f"[(trial.send('server', n), trial.receive('server')) for n in range(500)]; {RECORD}"
    server = "[trial.send('client', trial.receive('client')) for _ in range(500)]"
    assert api.run(pair_spec(tmp_path, client, server)).status == "complete"


def test_a_message_that_a_thread_has_yet_to_send_is_no_deadlock(tmp_path):
    later = "import threading; threading.Timer(0.3, trial.send, ['server', 1]).start()"
    client = f"{later}; trial.receive('server'); {RECORD}"
    server = "trial.send('client', trial.receive('client'))"
    assert api.run(pair_spec(tmp_path, client, server)).status == "complete"


def test_a_role_without_a_function_is_named(tmp_path):
    spec = pair_spec(tmp_path, RECORD, "pass")
    (tmp_path / "talk.py").write_text(f"def client(trial): {RECORD}")
    [problem] = api.run(spec).problems
    assert problem.message == "the measuring module talk has no function 'server'"


@pytest.mark.parametrize("target", ["local", "exec:env"])
@pytest.mark.parametrize("has_init", [True, False])
def test_a_folder_named_measure_travels_whole(tmp_path, target, has_init):
    client = "from .shared import SIZE; trial.record('size', SIZE)"
    spec = pair_spec(tmp_path, client, "pass", "measure.talk")
    (tmp_path / "measure/shared.py").write_text("SIZE = 7")
    if has_init:
        (tmp_path / "measure/__init__.py").touch()
    result = api.run(spec, api.Options(targets=target))
    assert not result.problems and result.row().value == 7


def test_a_module_that_was_left_behind_says_how_to_bring_it(tmp_path):
    spec = pair_spec(tmp_path, "from .shared import SIZE", "pass", "work.talk")
    (tmp_path / "work/shared.py").write_text("SIZE = 7")
    assert "a folder named `measure`" in benchctl("run", spec, expect=3).stderr


def test_a_shared_module_that_was_not_borrowed_says_so(tmp_path, monkeypatch):
    bare = tmp_path / "bare"
    venv.create(bare, symlinks=True)
    monkeypatch.setenv("BENCHCTL_REMOTE_PYTHON", str(bare / "bin/python"))
    spec = pair_spec(tmp_path, "import benchctl_plugins.shared.native", "pass")
    [problem] = api.run(spec, api.Options(targets="exec:env")).problems
    assert "`borrows`" in problem.remedy and "`requirements`" not in problem.remedy
