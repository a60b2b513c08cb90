"""What tests of every package share."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BENCHCTL = [sys.executable, "-m", "benchctl"]


def unavailable(reason):
    """Skips the test, except in CI, which must have installed everything."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def need_program(*names):
    for name in names:
        if shutil.which(name) is None:
            unavailable(f"needs the program {name}")


def shared_file(relative):
    """A public test vector or sample file, kept beside the checkout."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"needs ../shared/{relative}")
    return path


def benchctl(*arguments, expect=0, prefix=(), **options):
    """Runs the real command line, and checks its exit code and that it shows no traceback."""
    command = [*prefix, *BENCHCTL, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=200, **options)
    expected = expect if isinstance(expect, tuple) else (expect,)
    assert done.returncode in expected, done.stdout + done.stderr
    assert "--debug" in arguments or "Traceback" not in done.stderr, done.stderr
    return done


def benchctl_json(*arguments, **options):
    def refuse(constant):
        raise AssertionError(f"{constant} is not strict JSON")

    return json.loads(benchctl(*arguments, "--json", **options).stdout, parse_constant=refuse)


def row(result, **fields):
    """The one row of a JSON result that has these fields."""
    [match] = [r for r in result["results"] if all(r[k] == v for k, v in fields.items())]
    return match
