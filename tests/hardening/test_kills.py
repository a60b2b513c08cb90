import runpy

from benchctl import Store
from tests.support import ROOT


def test_killed_runs_keep_their_repeats_and_resume(tmp_path):
    kills = runpy.run_path(str(ROOT / "benchmarks/kills.py"))
    repeats, levels = kills["REPEATS"], kills["LEVELS"]
    kinds = [("controller", False), ("controller", True), ("agent", True), ("worker", True)]
    states = kills["kill_runs"](tmp_path, kills=4, seed=1, kinds=kinds)
    assert states.total() == 4
    # Kills that all came before the first repeat or after the last would show nothing.
    assert any(f", {kept} of " in state for *_, state in states for kept in range(1, repeats))

    store = Store(tmp_path / "store")
    assert len(store.ids()) > states.total()
    undisturbed = {arm: [level + n for n in range(repeats)] for arm, level in levels.items()}
    for run in map(store.open, store.ids()):
        assert run.status == "complete"
        assert {row.arm: list(row.repeats) for row in run.result().results} == undisturbed
