import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchctl.errors import HostLost, MeasureError
from benchctl.hosts import connection
from benchctl.hosts.host import Host
from benchctl.hosts.links import link_between
from benchctl_worker import frames
from benchctl_worker.agent import processes
from tests.core.hosts.rig import (
    Here,
    ThroughShell,
    alive,
    eventually,
    receive,
    start,
    until_the_end,
)
from tests.support import ROOT

PYTHON = sys.executable
FAMILY = """
import os, subprocess, time
say([os.getppid(), os.getpid(), subprocess.Popen(["sleep", "100"]).pid])
"""
STUCK_FAMILY = FAMILY + "time.sleep(100)"


@pytest.fixture(params=[Here("local"), ThroughShell("true")], ids=["local", "remote"])
def host(request):
    with Host(request.param, print) as host:
        yield host


def test_facts_and_calls_come_from_the_agent(host):
    assert host.facts["hostname"] == socket.gethostname()
    with ThreadPoolExecutor(8) as pool:
        addresses = [f"127.0.0.{n}" for n in range(1, 40)]
        assert list(pool.map(lambda a: host.call("links.resolve", a), addresses)) == addresses
    with pytest.raises(MeasureError, match="no_such_thing"):
        host.call("facts.no_such_thing")


def test_frames_go_both_ways_and_printing_goes_to_the_log(host):
    payload = os.urandom(3 << 20)
    code = "import os; print('hi', flush=True); os.system('echo C'); say(os.environ['A'], payload)"
    worker = start(host, PYTHON, code, payload, {"A": "b"})
    worker.send({"code": "raise SystemExit(7)"})
    arrived = [worker.inbox.get(timeout=30)]
    while arrived[-1][1].get("type") != "exit":
        arrived.append(worker.inbox.get(timeout=30))
    assert (worker, {"value": "b"}, payload) in arrived
    assert "".join(header.get("text", "") for _, header, _ in arrived) == "hi\nC\n"
    assert arrived[-1][1] == {"type": "exit", "code": 7, "error": None}


def test_another_python_sees_the_worker_package_and_nothing_beside_it(obedient_package):
    with Host(Here("local"), print) as host:
        path = receive(start(host, sys._base_executable, "import sys; say(sys.path)"))["value"]
    assert not {"", os.getcwd(), str(obedient_package.parent)} & set(path)


def test_a_missing_python_is_reported(host):
    [ending] = until_the_end(start(host, "/no/such/python", ""))
    assert ending["code"] is None
    assert "/no/such/python" in ending["error"]


@pytest.mark.parametrize("how", ["ends", "is killed", "is closed", "loses its agent"])
def test_no_process_outlives_a_worker_that(host, how):
    worker = start(host, PYTHON, FAMILY + "os._exit(0)" if how == "ends" else STUCK_FAMILY)
    agent, *family = receive(worker)["value"]
    # A worker that does not read must not block the agent.
    worker.send({}, bytes(1 << 20))
    if how == "is killed":
        worker.kill()
    elif how == "is closed":
        host.close()
    elif how == "loses its agent":
        os.kill(agent, signal.SIGTERM)
    assert until_the_end(worker)[-1]["type"] in ("exit", "lost")
    eventually(lambda: not any(map(alive, family)))


def test_a_killed_controller_takes_agent_and_workers_with_it(obedient_package):
    script = f"""
import pathlib, sys, time
from benchctl.hosts.host import Host
from benchctl.hosts import bootstrap
from tests.core.hosts.rig import *
bootstrap.WORKER_PACKAGE = pathlib.Path({str(obedient_package)!r})
worker = start(Host(Here("local"), print), sys.executable, {STUCK_FAMILY!r})
print(*receive(worker)["value"], flush=True)
time.sleep(100)
"""
    with subprocess.Popen([PYTHON, "-c", script], stdout=subprocess.PIPE, cwd=ROOT) as controller:
        pids = [int(pid) for pid in controller.stdout.readline().split()]
        # The terminal signals the controller's process group.
        groups = {os.getpgid(pid) for pid in pids}
        controller.kill()
    assert len(groups) == 2
    assert os.getpgid(0) not in groups
    eventually(lambda: not any(map(alive, pids)))


def test_a_lost_host_fails_workers_and_calls(host):
    worker = start(host, PYTHON, "import os; os.kill(os.getppid(), 9)")
    ending = until_the_end(worker)[-1]
    assert ending["type"] == "lost"
    assert "Lost the connection" in ending["message"]
    assert until_the_end(start(host, PYTHON, "")) == [ending]
    with pytest.raises(HostLost):
        host.call("facts.load")


def test_a_silent_host_is_given_up(monkeypatch):
    monkeypatch.setattr(connection, "HEARTBEAT", 0.4)
    with Host(ThroughShell("true"), print) as host:
        worker = start(host, PYTHON, "import os; say(os.getppid())")
        agent = receive(worker)["value"]
        os.kill(agent, signal.SIGSTOP)
        assert "has not answered" in until_the_end(worker)[-1]["message"]


def test_an_agent_that_hears_nothing_ends_its_workers(monkeypatch):
    monkeypatch.setattr(connection, "HEARTBEAT", 0.4)
    with Host(ThroughShell("true"), print) as remote, Host(Here("local"), print) as local:
        spared = receive(start(local, PYTHON, STUCK_FAMILY))["value"]
        doomed = receive(start(remote, PYTHON, STUCK_FAMILY))["value"]
        # From now on nothing that the controller sends arrives, and it never gives up by itself.
        monkeypatch.setattr(connection, "MISSES", 10_000)
        monkeypatch.setattr(connection.Connection, "send", lambda *_: None)
        eventually(lambda: not any(map(alive, doomed)))
        assert all(map(alive, spared))


def test_chatter_before_and_during_the_session_is_only_logged(tmp_path):
    log, go = [], tmp_path / "go"
    os.mkfifo(go)
    chatter = f"printf 'Hello\\033[2J'; echo banner >&2; (read x <{go}; echo late; >{go}.done) &"
    with Host(ThroughShell(chatter), log.append) as host:
        go.write_text("\n")
        eventually(tmp_path.joinpath("go.done").exists)
        assert receive(start(host, PYTHON, "say(1)")) == {"value": 1}
    assert {"Hello", "banner\n", "late\n"} <= set(log)


def test_a_flood_of_output_is_cut_short(host):
    code = "print('x' * 20_000_000, 'the end'); raise SystemExit"
    text = "".join(h.get("text", "") for h in until_the_end(start(host, PYTHON, code)))
    assert len(text) < 2 * processes.LOG_LIMIT
    assert text.endswith("the end\n")


def test_a_worker_that_writes_garbage_is_ended(host):
    worker = start(host, PYTHON, "writer.write(b'garbage'); writer.flush()")
    assert "broke the protocol" in until_the_end(worker)[-1]["error"]


def test_an_agent_that_talks_nonsense_is_dropped(tmp_path):
    nonsense = tmp_path / "nonsense"
    nonsense.write_bytes(frames.START + frames.encode_frame({"type": "reply", "id": [1]}))
    with pytest.raises(HostLost, match="makes no sense"):
        Host(ThroughShell(f"cat {nonsense}; cat >/dev/null; exit"), print)


@pytest.mark.parametrize(
    ("shell", "message"),
    [
        ("echo out of order >&2; exit 9", "exit code 9.\nout of order"),
        ("mkdir -m 777 $BENCHCTL_CACHE", "written by another user"),
        ("echo 'benchctl-agent old-python: 3.7.3' >&2; exit 1", "has Python 3.7.3"),
        ("exec yes", "instead of a message"),
    ],
)
def test_a_failed_start_is_explained(shell, message):
    with pytest.raises(MeasureError, match=message):
        Host(ThroughShell(shell), lambda text: None)


def test_a_host_without_python_says_so(monkeypatch):
    monkeypatch.setenv("BENCHCTL_REMOTE_PYTHON", "python3-absent")
    with pytest.raises(MeasureError, match="has no Python"):
        Host(ThroughShell("true"), print)


def test_a_silent_start_times_out_or_is_cancelled():
    target = ThroughShell("sleep 100")
    target.connect_timeout = 0.2
    with pytest.raises(MeasureError, match="gave no answer"):
        Host(target, print)
    target.connect_timeout, cancelled = None, threading.Event()
    cancelled.set()
    with pytest.raises(HostLost, match="Stopped waiting"):
        Host(target, print, cancelled=cancelled)


def test_hosts_that_share_a_network_stack_are_linked_by_loopback(host):
    with Host(ThroughShell("true"), print) as other:
        for peer in (host, other):
            link = link_between(host, peer, (None, None))
            assert (link.kind, link.addresses) == ("loopback", ("127.0.0.1", "127.0.0.1"))
