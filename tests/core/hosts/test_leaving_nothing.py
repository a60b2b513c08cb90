"""No process and no hidden file outlasts a run, however the run ends."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from benchctl.hosts.host import Host
from benchctl_worker.abandoned import clear_abandoned, owner_tag
from benchctl_worker.agent import daemons
from tests.core.hosts.rig import (
    Here,
    ThroughShell,
    alive,
    eventually,
    receive,
    start,
    until_the_end,
)
from tests.support import need_program

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans on")

#: A pipeline, and a daemon that has no parent, session or environment of the worker's left.
FAMILY = """
import os, subprocess, time
def pids(script, **options):
    shell = subprocess.Popen(script, shell=True, stdout=subprocess.PIPE, **options)
    return [int(shell.stdout.readline())]
pipeline = pids("sleep 100 | sleep 100 & echo $!; wait")
daemon = pids("trap '' TERM; sleep 100 >/dev/null & echo $!", start_new_session=True, env={})
say([os.getppid(), os.getpid(), *pipeline, *daemon])
"""


@pytest.fixture(params=[Here("local"), ThroughShell("true")], ids=["local", "remote"])
def host(request):
    with Host(request.param, print) as host:
        yield host


@linux_only
@pytest.mark.parametrize("victim", ["agent", "keeper", "worker"])
def test_a_kill_leaves_no_pipeline_and_no_daemon(host, victim):
    worker = start(host, sys.executable, FAMILY + "time.sleep(100)")
    agent, own, *_ = family = receive(worker)["value"]
    keeper = psutil.Process(agent).ppid()
    os.kill({"agent": agent, "keeper": keeper, "worker": own}[victim], signal.SIGKILL)
    ending = until_the_end(worker)[-1]
    assert not any(map(alive, family[1:]))
    assert ("killed by SIGKILL" in ending.get("message", "")) == (victim == "agent")


@linux_only
def test_pipelines_go_even_if_agent_and_keeper_are_killed_together():
    with Host(Here("local"), print) as host:
        worker = start(host, sys.executable, FAMILY + "time.sleep(100)")
        agent, own, pipeline, daemon = receive(worker)["value"]
        os.kill(daemon, signal.SIGKILL)
        eventually(lambda: not psutil.pid_exists(daemon))  # not even as a zombie
        os.killpg(os.getpgid(agent), signal.SIGKILL)
        eventually(lambda: not (alive(own) or alive(pipeline)))


@linux_only
def test_a_daemon_lasts_until_the_last_role_ends_and_is_then_named():
    with Host(Here("local"), print) as host:
        other_role = start(host, sys.executable, "say(1)")
        receive(other_role)
        worker = start(host, sys.executable, FAMILY + "os._exit(0)")
        daemon = until_the_end(worker)[0]["value"][-1]
        assert alive(daemon)
        other_role.kill()
        *_, seen, _ = until_the_end(other_role)
        assert seen["daemons"] == [{"name": "sleep", "pid": daemon, "ended": True}]
        assert not alive(daemon)


@linux_only
def test_what_the_launcher_started_is_spared(tmp_path):
    tunnel = f"setsid sleep 100 <&- >&- 2>&- & echo $! >{tmp_path}/pid"
    with Host(ThroughShell(tunnel), print) as host:
        until_the_end(start(host, sys.executable, FAMILY + "os._exit(0)"))
    pid = int((tmp_path / "pid").read_text())
    assert alive(pid)
    os.kill(pid, signal.SIGKILL)


def test_where_orphans_are_not_handed_on_a_daemon_is_named_once(monkeypatch):
    need_program("ps")
    monkeypatch.setattr(daemons, "SECONDS_BETWEEN_LISTS", 0)
    monkeypatch.setenv(daemons.MARK, "that of another agent")
    options = {"start_new_session": True}
    stranger = subprocess.Popen(["sleep", "100"], **options)
    marked = daemons.MarkedProcesses()
    worker, daemon = (subprocess.Popen(["sleep", "100"], **options) for _ in range(2))
    try:
        found = eventually(lambda: marked.name({worker.pid}))
        assert found == [{"name": "sleep", "pid": daemon.pid, "ended": False}]
        assert marked.name({worker.pid}) == []
    finally:
        for process in (stranger, worker, daemon):
            process.kill()
            process.wait()


def aged(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2)
    return path


def test_only_what_no_process_owns_is_cleared_away(tmp_path):
    code = "from benchctl_worker.abandoned import owner_tag; print(owner_tag())"
    gone = subprocess.check_output([sys.executable, "-c", code], text=True).strip()
    days = {gone: 0, owner_tag(): 9, "pid1on00000000": 0, "pid2on00000000": 9}
    for name, age in days.items():
        (tmp_path / f".{name}").touch()
        aged(tmp_path / f".{name}", age)
    clear_abandoned(tmp_path, ".pid*")
    assert {path.name for path in tmp_path.glob(".pid*")} == {f".{owner_tag()}", ".pid1on00000000"}


def test_a_host_prunes_unused_venvs_and_what_a_killed_agent_left(tmp_path):
    cache = tmp_path / "host-cache"
    with Host(ThroughShell("true"), print) as killed:
        killed.call("files.check_out", {}, "", None)
        half_made = killed.call("venvs.create")
        worker = start(killed, sys.executable, "import os; os.kill(os.getppid(), 9)")
        until_the_end(worker)
    [scratch] = (cache / "scratch").iterdir()
    with Host(ThroughShell("true"), print) as host:
        folders = [host.call("venvs.create") for _ in range(3)]
        pythons = [host.call("venvs.finish", folder, []) for folder in folders]
        unused, used, recent = map(aged, folders, (31, 31, 29))
        host.call("venvs.use", pythons[1])
        assert os.path.exists(half_made)
        host.call("files.prune")
        left = [os.path.exists(path) for path in (scratch, half_made, unused, used, recent)]
        assert left == [False, False, False, True, True]
