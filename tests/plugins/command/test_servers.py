"""`serve`, of `command` and `python.call`."""

import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

import benchctl as api
from tests.support import BENCHCTL
from tests.toy import write_spec

posix = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and programs")
SERVER = """
import os, signal, socket, sys, time

def log(word):
    with open("log", "a") as file: print(word, os.getpid(), file=file)

def ask(port, expected):
    with socket.create_connection(("127.0.0.1", port)) as line:
        line.send(b"?")
        assert line.recv(99).decode() == expected

if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(log("stopped")))
    log("started")
    time.sleep(0.05)
    listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
    print("listening")
    open("ready", "w")
    while True:
        with listener.accept()[0] as line:
            if line.recv(1):
                if sys.argv[2] == "crash": os._exit(1)
                line.send(sys.argv[2].encode())
"""
START = [sys.executable, "-S", "server.py", "{port}", "{word}"]
PYTHON = [sys.executable, "-Sc"]
CHECK = [*PYTHON, "open('ready')"]
ASK = {"call": "server.py:ask", "args": ["{port}", "{word}"], "iterations": 2}


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "server.py").write_text(SERVER)

    def spec(params, scenario="python.call", **more):
        return write_spec(tmp_path, {"scenario": scenario, "repeats": 1, "params": params, **more})

    return spec


@pytest.fixture
def log(tmp_path):
    def log():
        """What the servers did, all of which must have gone."""
        lines = [line.split() for line in (tmp_path / "log").read_text().splitlines()]
        assert not any(psutil.pid_exists(int(pid)) for _, pid in lines)
        return [word for word, _ in lines]

    return log


@posix
def test_arms_share_one_server_in_every_repeat_even_from_processes_of_their_own(spec, log):
    params = {**ASK, "serve": {"run": START}, "word": "hi", "sustain": "5 ms", "isolate": True}
    assert api.run(spec(params, arms={"a": {}, "b": {}})).problems == []
    assert len(log()) >= 4 and log() == ["started", "stopped"] * (len(log()) // 2)


@posix
def test_different_servers_run_side_by_side_each_on_its_port(spec, log):
    run = [sys.executable, "-Sc", "import server; server.ask({port}, '{word}')"]
    params = {"run": run, "iterations": 1, "serve": {"run": START}}
    result = api.run(spec(params, "command", arms={"a": {"word": "a"}, "b": {"word": "b"}}))
    assert result.problems == [] and log()[:4] == ["started", "started", "stopped", "stopped"]


@pytest.mark.parametrize("ready", [{"prints": "^listening"}, {"check": CHECK}])
def test_other_signs_that_it_is_ready(spec, ready):
    params = {**ASK, "serve": {"run": START, **ready}, "word": "hi", "gc": False}
    assert api.run(spec(params)).problems == []


@pytest.mark.parametrize(
    ("serve", "word", "said"),
    [
        ({}, "crash", "exited with code 1 while it was in use"),
        ({"prints": "never", "timeout": "0.5 s"}, "hi", "has not printed 'never'"),
        (
            {"run": [*PYTHON, "print('no {port}'); raise SystemExit(3)"]},
            "hi",
            "3 before it was ready\nno ",
        ),
        ({"run": [*PYTHON, "{port}"]}, "hi", "ended before it was ready"),
        ({"run": "absent {port}"}, "hi", "no program absent"),
    ],
)
def test_a_server_that_fails_is_named(spec, serve, word, said):
    [problem] = api.run(spec({**ASK, "serve": {"run": START, **serve}, "word": word})).problems
    assert said in problem.message


@posix
def test_it_is_stopped_when_a_call_fails(spec, log):
    params = {**ASK, "args": ["{port}", "other"], "serve": {"run": START}, "word": "hi"}
    assert "AssertionError" in api.run(spec(params)).problems[0].message
    assert log() == ["started", "stopped"]


def test_a_port_in_use_is_not_taken_for_the_server(spec):
    with socket.create_server(("127.0.0.1", 0)) as other:
        serve = {"run": START, "port": other.getsockname()[1]}
        [problem] = api.run(spec({**ASK, "serve": serve, "word": "hi"})).problems
    assert "is in use" in problem.message


@posix
def test_it_is_stopped_after_ctrl_c(spec, tmp_path, log):
    serve = {"run": START, "stop": "touch stop-ran"}
    params = {"run": ["sh", "-c", "touch busy; sleep 60"], "serve": serve, "word": "hi"}
    with subprocess.Popen([*BENCHCTL, "run", spec(params, "command")]) as controller:
        while not (tmp_path / "busy").exists() and controller.poll() is None:
            time.sleep(0.01)
        controller.send_signal(signal.SIGINT)
    assert controller.returncode == 130 and log() == ["started"]
    assert (tmp_path / "stop-ran").exists()


@pytest.mark.parametrize(
    ("serve", "said"), [({"run": "sleep 9"}, "that it is ready"), ({"run": "a {port} &"}, "shell")]
)
def test_what_cannot_work_is_refused(spec, serve, said):
    with pytest.raises(api.UsageError, match=said):
        api.run(spec({"run": "true", "serve": serve}, "command"))
