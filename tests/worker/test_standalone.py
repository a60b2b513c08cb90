import ast
import pkgutil
import subprocess
import sys
import typing
from pathlib import Path

import benchctl_worker
from benchctl_worker import Pacer, messages, pacing

PACKAGE = Path(benchctl_worker.__file__).parent


def test_the_worker_is_python_3_9_and_needs_only_the_standard_library():
    for path in PACKAGE.rglob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"), feature_version=(3, 9))
        for node in ast.walk(tree):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
            for name in names:
                assert name.partition(".")[0] in {*sys.stdlib_module_names, "benchctl_worker"}, path


def test_a_worker_starts_with_json_and_no_other_slow_standard_module():
    def loaded(module):
        code = f"import sys, {module}; print(*sys.modules)"
        command = [sys.executable, "-S", "-c", code]
        return set(subprocess.check_output(command, cwd=PACKAGE.parent, text=True).split())

    beyond_json = loaded("benchctl_worker.main") - loaded("json")
    assert not {"re", "collections", "typing", "threading", "dataclasses"} & beyond_json


def test_every_function_that_the_controller_may_call_exists():
    for name in typing.get_args(messages.AgentFunction):
        assert callable(pkgutil.resolve_name(f"benchctl_worker.agent.{name}"))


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
