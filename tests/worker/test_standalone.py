import ast
import subprocess
import sys
from pathlib import Path

import benchctl_worker
from benchctl_worker import Pacer, pacing

PACKAGE = Path(benchctl_worker.__file__).parent


def test_the_worker_is_python_3_9_and_needs_only_the_standard_library():
    for path in PACKAGE.rglob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 9))
        for node in ast.walk(tree):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
            for name in names:
                assert name.partition(".")[0] in {*sys.stdlib_module_names, "benchctl_worker"}, path


def test_a_worker_starts_without_the_slow_standard_modules():
    code = "import sys, benchctl_worker.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=PACKAGE.parent)
    assert not {b"re", b"collections", b"typing", b"threading", b"dataclasses"} & set(
        loaded.split()
    )


def test_lateness_does_not_lower_the_rate(monkeypatch):
    now = [0.0]

    def clock():
        now[0] += 1e-5
        return now[0]

    monkeypatch.setattr(pacing, "perf_counter", clock)
    monkeypatch.setattr(pacing, "sleep", lambda s: now.__setitem__(0, now[0] + s + 0.0004))
    times = [now[0] for _ in Pacer(1000).ticks(1001)]
    assert 1.0 <= times[-1] < 1.001
    assert all(time >= tick / 1000 for tick, time in enumerate(times))
