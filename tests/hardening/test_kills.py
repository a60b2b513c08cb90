import runpy

from tests.support import ROOT


def test_killed_runs_keep_their_repeats_and_resume(tmp_path):
    kill_runs = runpy.run_path(str(ROOT / "benchmarks/kills.py"))["kill_runs"]
    assert kill_runs(tmp_path, kills=4, seed=1).total() == 4
