"""How workers are started and placed, so that no arm is favoured."""

import os

import psutil
import pytest

import benchctl as api
from tests.toy import write_spec


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="only Linux can choose a core")
def test_arms_in_processes_of_their_own_start_every_turn_on_one_core(tmp_path):
    """Cores differ in speed, which would otherwise pass for a difference between the arms."""
    (tmp_path / "work.py").write_text(
        "import os\n"
        "def note(_, cores, log=open('cores.log', 'a', buffering=1)):\n"
        "    if len(cores) == 1: print(*cores, file=log)\n"
        "os.sched_getaffinity, os.sched_setaffinity = lambda _: set(range(64)), note\n"
        "def call(): pass\n"
    )
    params = {"call": "work.py:call", "isolate": True, "gc": False}
    arms = {"a": {}, "b": {}}
    benchmark = {"scenario": "python.call", "params": params, "arms": arms, "repeats": 1}
    assert api.run(write_spec(tmp_path, benchmark)).status == "complete"
    cores = (tmp_path / "cores.log").read_text().split()
    assert len(cores) >= 2 and len(set(cores)) == 1


def test_every_repeat_has_a_fresh_process_and_no_spare_one_outlives_the_run(tmp_path):
    (tmp_path / "work.py").write_text(
        "import os, psutil\n"
        "with open('workers.log', 'a') as log:\n"
        "    print(os.getpid(), *(p.pid for p in psutil.Process().parent().children()), file=log)\n"
        "def call(): pass\n"
    )
    params = {"call": "work.py:call", "gc": False}
    api.run(write_spec(tmp_path, {"scenario": "python.call", "params": params, "repeats": 3}))
    lines = [line.split() for line in (tmp_path / "workers.log").read_text().splitlines()]
    assert len({own for own, *_ in lines}) == 3 and [len(line) - 1 for line in lines] == [2, 1, 2]
    assert not any(psutil.pid_exists(int(pid)) for line in lines for pid in line)
