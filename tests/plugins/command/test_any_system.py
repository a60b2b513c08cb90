"""`command` with Python as the program, so that these also run on Windows."""

import json
import sys

import psutil
import pytest

import benchctl as api
from tests.toy import write_spec

PYTHON = f'"{sys.executable}" -S'
VALUES = ["a b", 'say "hi"', "it's", 'odd " & echo no', "dir name\\", "100%", "a^b|c", "µ→"]
NOTE = "import json, sys\nprint(json.dumps(sys.argv[1:]), file=open('seen', 'a'), flush=True)"


@pytest.fixture
def run(tmp_path):
    def run(script, params, **more):
        (tmp_path / "tool.py").write_text(script, encoding="utf-8")
        params = {"run": f"{PYTHON} tool.py", "iterations": 1, "warmup": 0, **params}
        benchmark = {"scenario": "command", "repeats": 1, "params": params, **more}
        return api.run(write_spec(tmp_path, benchmark))

    return run


def seen(folder):
    return [json.loads(line) for line in (folder / "seen").read_text().splitlines()]


@pytest.mark.parametrize("shell", [True, False])
def test_a_swept_value_arrives_whole(run, tmp_path, shell):
    command = PYTHON + ' tool.py {value} "{value}" --x={value}'
    assert run(NOTE, {"run": command, "shell": shell}, sweep={"value": VALUES}).problems == []
    assert set(map(tuple, seen(tmp_path))) == {(v, v, f"--x={v}") for v in VALUES}


def test_a_shell_runs_lists_and_redirections(run, tmp_path):
    command = f"{PYTHON} tool.py one && {PYTHON} tool.py two > out"
    assert run(NOTE + "\nprint('hi')", {"run": command, "shell": True}).problems == []
    assert seen(tmp_path)[:2] == [["one"], ["two"]] and (tmp_path / "out").read_text() == "hi\n"


def test_input_exit_codes_and_printed_metrics(run, tmp_path):
    (tmp_path / "in put").write_text("12")
    metrics = {"n": {"regex": r"→ (\d+)\n", "unit": "count", "better": "lower"}}
    params = {"stdin": "in put", "exit_codes": [4], "metrics": metrics}
    assert run("print('→', input()); raise SystemExit(4)", params).row(metric="n").value == 12


def test_a_failure_shows_what_was_printed_in_any_script(run):
    [problem] = run("raise SystemExit('µ → λ')", {}).problems
    assert problem.message.endswith("exited with code 1\nµ → λ")


def test_a_timeout_ends_what_the_shell_started(run, tmp_path):
    script = "import os, time\nwith open('seen', 'a') as f: print(os.getpid(), file=f)\n"
    script += "time.sleep(99)"
    params = {"run": f"{PYTHON} tool.py && echo done", "shell": True, "timeout": "2 s"}
    assert "ran for over 2 s" in run(script, params).problems[0].message
    left = [psutil.Process(pid) for pid in seen(tmp_path) if psutil.pid_exists(pid)]
    assert psutil.wait_procs(left, timeout=10)[1] == []
