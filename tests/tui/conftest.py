from pathlib import Path

import pytest

from benchctl.planning.specs import find_spec

WORK = """
import hashlib, os, time

def digest(times):
    for _ in range(times):
        hashlib.sha256(bytes(2000)).digest()

def announce(times):
    print("warming [/] up \\x1b[31mnow", flush=True)
    # While the file `gate` says how many more processes may pass, the next one waits.
    while os.path.exists(GATE) and os.path.getsize(GATE) == 0:
        time.sleep(0.02)
    if os.path.exists(GATE):
        os.truncate(GATE, os.path.getsize(GATE) - 1)

GATE = {gate!r}
"""
SPEC = """
name: hashing
description: What [bold]more[/] rounds cost.
benchmarks:
  - name: kem[rounds=12]
    scenario: python.call
    params: {call: "work.py:digest", setup: "work.py:announce"}
    arms:
      once: {args: [1]}
      "[/]": {args: [20]}
    repeats: 4
    budgets: [{metric: time, max_overhead: 10%}]
    quick: {repeats: 2}
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A folder with one spec. Only one shipped spec is on offer, since each takes time to plan."""
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "work.py").write_text(WORK.format(gate=str(folder / "gate")))
    (folder / "hashing.yaml").write_text(SPEC)
    monkeypatch.chdir(folder)
    shipped = [find_spec("local")]
    monkeypatch.setattr("benchctl.planning.specs.shipped_specs", lambda: shipped)
    monkeypatch.setattr("benchctl_tui.app.TICK", 0.1)
    for name in ("VISUAL", "NO_COLOR", "COLORFGBG", "BENCHCTL_THEME"):
        monkeypatch.delenv(name, raising=False)
    return Path()
