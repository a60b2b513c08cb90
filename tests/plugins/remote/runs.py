"""Specs, and runs that are left going while a test interferes."""

import json
import subprocess
from contextlib import contextmanager

from tests.support import BENCHCTL


def write_spec(folder, scenario, **fields):
    path = folder / "spec.yaml"
    benchmark = {"name": "test", "scenario": scenario, **fields}
    path.write_text(json.dumps({"name": "test", "benchmarks": [benchmark]}))
    return path


@contextmanager
def running(*arguments, prefix=(), env=None):
    command = [*prefix, *BENCHCTL, "run", *map(str, arguments), "--json"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env=env, stdout=pipe, stderr=pipe, text=True) as controller:
        try:
            yield controller
        finally:
            controller.kill()
