import subprocess
import sys

import psutil

import benchctl as api
from benchctl_worker.windows.jobs import JobObject
from tests.support import benchctl
from tests.toy import toy_spec, write_spec

DETACH = (
    "import subprocess, sys\n"
    "sleeper = [sys.executable, '-c', 'import time; time.sleep(99)']\n"
    "print(subprocess.Popen(sleeper, creationflags=subprocess.DETACHED_PROCESS).pid)"
)


def test_a_job_ends_a_process_whose_parent_has_gone():
    job = JobObject([sys.executable, "-c", DETACH], stdout=subprocess.PIPE)
    orphan = psutil.Process(int(job.process.stdout.readline()))
    assert job.process.wait() == 0 and orphan.is_running()
    job.close()
    assert psutil.wait_procs([orphan], timeout=10)[1] == []


def test_what_a_worker_prints_reaches_the_log_and_a_pipe(tmp_path):
    benchctl("run", toy_spec(tmp_path, {"repeats": 1, "params": {"act": "print('µ → λ')"}}))
    logs = api.Store().open().logs().values()
    assert any("µ → λ" in log.read_text(encoding="utf-8") for log in logs)


def test_a_batch_file_gets_a_value_whole(tmp_path):
    (tmp_path / "tool.py").write_text("import sys; open('seen', 'w').write(repr(sys.argv[1:]))")
    (tmp_path / "my tool.bat").write_text(f'@"{sys.executable}" tool.py %*\n')
    params = {"run": ["./my tool.bat", "a b", "c&d"], "iterations": 1}
    spec = write_spec(tmp_path, {"scenario": "command", "repeats": 1, "params": params})
    assert api.run(spec).problems == []
    assert (tmp_path / "seen").read_text() == "['a b', 'c&d']"
