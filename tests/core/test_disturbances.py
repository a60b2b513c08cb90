"""What disturbs a run, or is left by one, is told."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import benchctl as api
from tests.core.hosts.rig import alive, eventually
from tests.toy import toy_spec, trials_logged, write_spec


def caveat(result, code):
    return next((caveat for caveat in result.caveats if caveat.code == code), None)


def test_a_short_run_within_a_long_trial_gives_both_a_caveat(tmp_path):
    (tmp_path / "long").mkdir()
    waits = f"while not os.path.exists({str(tmp_path / 'go')!r}): time.sleep(0.01)"
    long_spec = toy_spec(tmp_path / "long", {"params": {"act": waits}, "repeats": 2})
    short_spec = toy_spec(tmp_path, {"repeats": 1})
    with ThreadPoolExecutor() as pool:
        long = pool.submit(api.run, long_spec, store=tmp_path / "another-store")
        try:
            eventually(lambda: trials_logged(tmp_path / "long"))
            short = api.run(short_spec)
        finally:
            (tmp_path / "go").touch()
    assert "during 100% of the trials" in caveat(short, "other-run").message
    assert "during 50% of the trials" in caveat(long.result(), "other-run").message
    assert os.listdir(os.environ["BENCHCTL_MEASURING"]) == []


def test_neither_its_own_workers_nor_a_killed_run_count_as_another(tmp_path):
    with open(os.path.join(os.environ["BENCHCTL_MEASURING"], "killed-0.run"), "w"):
        pass
    params = {"call": "time:monotonic", "isolate": True}
    benchmark = {"scenario": "python.call", "params": params, "arms": {"a": {}, "b": {}}}
    result = api.run(write_spec(tmp_path, benchmark | {"repeats": 1}))
    assert result.status == "complete" and not caveat(result, "other-run")
    assert os.listdir(os.environ["BENCHCTL_MEASURING"]) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans on")
def test_a_detached_daemon_is_ended_and_named(tmp_path):
    detach = "setsid sh -c 'echo $$ >>pids; exec sleep 100' & until [ -s pids ]; do :; done"
    benchmarks = [
        {"name": name, "scenario": "command", "repeats": 1}
        | {"params": {"shell": True, "run": run, "iterations": 1, "warmup": 0}}
        for name, run in {"detaches": detach, "background": "sleep 100 & true"}.items()
    ]
    result = api.run(write_spec(tmp_path, *benchmarks))
    assert [c.benchmark for c in result.caveats if c.code == "daemon-ended"] == ["detaches"]
    assert not alive(int((tmp_path / "pids").read_text()))


def test_a_hang_is_told_by_the_users_own_timeout(tmp_path):
    params = {"call": "time:sleep", "args": [100], "timeout": "0.3 s"}
    benchmark = {"scenario": "python.call", "params": params, "arms": {"a": {}, "b": {}}}
    [problem] = api.run(write_spec(tmp_path, benchmark)).problems
    assert problem.message.endswith("within 300 ms (its `timeout`, for each of 2 arms)")
    assert problem.remedy.endswith("raise `timeout`, as in --set timeout=1.5s.")


def test_the_next_run_clears_a_killed_ones_drafts_away(tmp_path):
    spec, store = toy_spec(tmp_path, {"repeats": 1}), api.Store()
    earlier = api.run(spec).id
    killed_while_writing = f"""
import os, pathlib, benchctl
from benchctl.store.writer import Writer
pathlib.Path.replace = lambda *_: os._exit(9)
run = benchctl.Store().open({earlier!r})
run.accept() if os.fork() and os.wait() else Writer.create(benchctl.Store(), run.plan)
"""
    assert subprocess.call([sys.executable, "-c", killed_while_writing]) == 9
    assert len(list(store.runs.rglob(".*"))) == 3
    api.run(spec)
    assert list(store.runs.rglob(".*")) == []
