"""The spec that `benchctl new spec` writes for the suites of a project."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from benchctl.api.suite import SuiteScenario
from benchctl.errors import UsageError
from benchctl.plugins.registry import Registry
from benchctl.revisions.repository import describe_checkout

HEADER = """\
# `benchctl run FILE` measures these benchmarks, and `--against main` compares two revisions.
# `benchctl describe {scenario}` lists the parameters, such as `select`.
"""


def detected_spec(folder: Path, spec_folder: Path, registry: Registry) -> str:
    """`folder` is the project's. Raises UsageError if it has no suite."""
    suites = {n: s for n, s in registry.scenarios.items() if isinstance(s, SuiteScenario)}
    found = [(name, own) for name, scenario in suites.items() for own in scenario.detect(folder)]
    if not found:
        raise UsageError(
            f"found no benchmarks in {folder} for {', '.join(suites)}",
            "Run this in a project's folder, or name a scenario: benchctl new spec python.call",
        )
    way_back = Path(os.path.relpath(folder, spec_folder)).as_posix()
    benchmarks, seen = [], Counter[str]()
    project: dict[str, Any] = {}
    for scenario, suite in found:
        seen[name := scenario.removeprefix("suite.")] += 1
        params = dict(suite.params) | ({} if way_back == "." else {"folder": way_back})
        if "python" in params:
            params["python"] = f"{way_back}/{params['python']}".removeprefix("./")
        name += f"-{seen[name]}" if seen[name] > 1 else ""
        benchmarks.append({"name": name, "scenario": scenario, "params": params})
        for key, value in suite.project.items():
            is_list = isinstance(value, list)
            project[key] = [*dict.fromkeys([*project.get(key, ()), *value])] if is_list else value
    document: dict[str, Any] = {"name": folder.name or "suite"}
    if project and describe_checkout(folder).commit:
        document["project"] = project
    text = yaml.safe_dump(
        document | {"benchmarks": benchmarks},
        sort_keys=False,
        default_flow_style=None,
        allow_unicode=True,
        width=100,
    )
    return HEADER.format(scenario=found[0][0]) + text
