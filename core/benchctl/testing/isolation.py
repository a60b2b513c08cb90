"""Checks that a measuring module would work on a host that has no benchctl."""

import ast
import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import benchctl_worker
from benchctl.api.scenario import Scenario
from benchctl.api.suite import SuiteScenario
from benchctl.plugins.measuring_modules import borrowed_modules, module_path

OLDEST_PYTHON = (3, 9)
CONTROLLER_ONLY = ("benchctl", "benchctl_spec")
#: Loads the module as a worker does, and prints its names and what it imported itself.
PROBE = """
import builtins, json, sys
folder, name, paths, barred = json.loads(sys.argv[1])
sys.path.append(folder)
from benchctl_worker import modules
sys.modules.update(dict.fromkeys(barred))
imported, plain_import = set(), builtins.__import__

def noting_import(module, globals=None, locals=None, fromlist=(), level=0):
    loaded = plain_import(module, globals, locals, fromlist, level)
    if not level and str((globals or {}).get("__name__")).startswith(tuple(paths)):
        imported.add(module.partition(".")[0])
    return loaded

builtins.__import__ = noting_import
print("\\n" + json.dumps([dir(modules.load(name, paths)), sorted(imported)]), file=sys.__stdout__)
"""


def faults(scenario: Scenario, every: Sequence[Any]) -> Iterator[str]:
    """`every` holds the parameters of each arm that the scenario is used with."""
    name = scenario.module
    names = {name, *borrowed_modules(scenario, every)}
    paths = {module: module_path(module, scenario) for module in names}
    for path in paths.values():
        for file in sorted(path.rglob("*.py")) if path.is_dir() else [path]:
            yield from _source_faults(file)
    folder = Path(benchctl_worker.__file__).parent.parent
    order = json.dumps([folder, name, paths, CONTROLLER_ONLY], default=str)
    command = [sys.executable, "-P", "-c", PROBE, order]
    probe = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=120)
    if probe.returncode:
        reason = probe.stderr.strip().rpartition("\n")[2] or f"exit code {probe.returncode}"
        yield f"{name} does not load on its own: {reason}"
        return
    defined, imported = json.loads(probe.stdout.splitlines()[-1])
    for params in every:
        timed = ["find", "serve"] if isinstance(scenario, SuiteScenario) else ["operation"]
        for function in timed if scenario.interleaves(params, False) else scenario.roles:
            if function not in defined:
                yield f"{name} has no function `{function}(trial)`"
    present = {*sys.stdlib_module_names, "benchctl_worker", *(n.partition(".")[0] for n in names)}
    present |= {needed.module for params in every for needed in scenario.requirements_for(params)}
    for module in sorted(set(imported) - present):
        yield f"{name} imports {module}, which a remote target lacks; add it to `requirements`"


def _source_faults(file: Path) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes(), str(file), feature_version=OLDEST_PYTHON)
    except SyntaxError as error:
        yield f"{file}:{error.lineno}: a target may have Python 3.9: {error.msg}"
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            source = node.module if isinstance(node, ast.ImportFrom) else None
            modules = [source] if source else [alias.name for alias in node.names]
            if any(module.partition(".")[0] in CONTROLLER_ONLY for module in modules):
                yield f"{file}:{node.lineno}: a target has no benchctl; use benchctl_worker"
