import signal
import subprocess
import time

import psutil
import pytest

import benchctl as api
from benchctl.store.writer import Writer
from tests.support import BENCHCTL, benchctl, benchctl_json
from tests.toy import toy_spec, trials_logged

# The second trial of the third repeat starts a child and hangs in C, until the file `go` exists.
HANG = """
seen = open(trial.path('trials.log')).read().splitlines()
if len(seen) == 6 and not os.path.exists(trial.path('go')):
    subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(200)'])
    open(trial.path('hanging'), 'w').close()
    __import__('ctypes').PyDLL(None).sleep(200)
"""


def wait_for(condition):
    ends = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < ends
        time.sleep(0.02)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_leaves_no_process_and_resumes_to_a_whole_one(tmp_path, how):
    arms = {"a": {"value": 1}, "b": {"value": 2}}
    spec = toy_spec(tmp_path, {"params": {"act": HANG}, "arms": arms, "repeats": 4})
    controller = subprocess.Popen(
        [*BENCHCTL, "run", spec],
        stdout=subprocess.DEVNULL,
    )
    wait_for((tmp_path / "hanging").exists)
    family = psutil.Process(controller.pid).children(recursive=True)
    assert len(family) >= 3
    assert api.Store().open().status == "running"
    assert "still running" in benchctl("run", "--resume", "latest", expect=2).stderr

    controller.send_signal(how)
    assert controller.wait(60) == (-9 if how == signal.SIGKILL else 130)
    wait_for(lambda: all(map(is_gone, family)))
    stopped = benchctl_json("show")
    assert stopped["status"] == "interrupted"
    assert [len(row["repeats"]) for row in stopped["results"]] == [2, 2]
    assert "unfinished" in [caveat["code"] for caveat in stopped["caveats"]]

    (tmp_path / "go").touch()
    resumed = benchctl_json("run", "--resume", stopped["id"])
    assert (resumed["id"], resumed["status"]) == (stopped["id"], "complete")
    assert [row["repeats"] for row in resumed["results"]] == [[1, 1.001] * 2, [2, 2.001] * 2]
    log = [entry[:2] for entry in trials_logged(tmp_path)]
    assert log[6:8] == log[4:6], "the broken repeat is taken again whole, in the same order"
    assert len(log) == 10


def test_a_failed_run_resumes_once_its_cause_is_mended(tmp_path):
    spec = toy_spec(tmp_path, {"params": {"act": "trial.repeat and open(trial.path('needed'))"}})
    assert api.run(spec).status == "failed"
    (tmp_path / "needed").touch()
    result = api.Execution.resume(api.Store().open()).finish()
    assert (result.status, result.problems, len(result.row().repeats)) == ("complete", [], 3)


def test_a_damaged_trial_is_measured_again(tmp_path, caplog):
    api.run(toy_spec(tmp_path))
    damaged = api.Store().open().folder / "trials/b0-c0-r1-a0.npz"
    damaged.write_bytes(damaged.read_bytes()[:100])
    result = api.Execution.resume(api.Store().open()).finish()
    assert "damaged" in caplog.text
    assert result.row().repeats == [1, 1.001, 1]
    assert [repeat for repeat, *_ in trials_logged(tmp_path)] == [0, 1, 2, 1]


def test_a_run_does_not_go_on_on_another_machine(tmp_path):
    api.run(toy_spec(tmp_path, {"params": {"act": "1 / (trial.repeat - 1)"}}))
    run = Writer(api.Store().open().folder)
    run.record.settings["toy"].facts["main"]["hostname"] = "elsewhere"
    run.save_record()
    run.release()
    [problem] = api.Execution.resume(api.Store().open()).finish().problems
    assert "must not mix machines" in problem.message


def test_resuming_a_complete_run_says_so_and_clears_what_a_kill_left(tmp_path):
    api.run(toy_spec(tmp_path))
    draft = api.Store().open().folder / "trials/.b0-c0-r3-a0.npz.1.part"
    draft.touch()
    assert "Nothing was left to measure" in benchctl("run", "--resume", "latest").stderr
    assert len(trials_logged(tmp_path)) == 3 and not draft.exists()
