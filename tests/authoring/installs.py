"""Clean virtual environments, and a user's shell in them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import ROOT, unavailable


def uv(*arguments, cwd=ROOT, check=True, stream="stdout"):
    program = shutil.which("uv", path=ROOT / ".tools" / "bin") or shutil.which("uv")
    if program is None:
        unavailable("needs uv, which `make install` fetches")
    done = subprocess.run([program, *map(str, arguments)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0 or not check, done.stderr
    return getattr(done, stream)


class Venv:
    def __init__(self, folder, python=sys.executable):
        self.folder = folder
        self.python = folder / "venv" / "bin" / "python"
        self.work = folder / "my wörk"
        self.work.mkdir()
        uv("venv", "--no-config", "--python", python, folder / "venv", cwd=folder)

    def install(self, *arguments):
        """With the locked versions, which uv has in its cache."""
        pins = self.folder / "pins.txt"
        uv("export", "--frozen", "--all-extras", "--no-hashes", "--no-emit-project", "-o", pins)
        options = ["--no-config", "--python", self.python, "--constraint", pins]
        uv("pip", "install", *options, *arguments, cwd=self.folder)

    def sh(self, script, *, cwd=None, expect=0, env=None, prefix=()):
        variables = dict(env or os.environ)
        for name in ("PYTHONPATH", "BENCHCTL_STORE", "VIRTUAL_ENV", "PYTEST_ADDOPTS"):
            variables.pop(name, None)
        variables["PATH"] = f"{self.python.parent}{os.pathsep}{variables['PATH']}"
        done = subprocess.run(
            [*prefix, "bash", "-ec", script],
            cwd=cwd or self.work,
            env=variables,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == expect, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, script, **options):
        return json.loads(self.sh(f"{script} --json", **options).stdout)


def python314():
    """Where .ci/setup/python314.sh looks, or puts one."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    places = [*ROOT.glob(".tools/python3.14/bin/python"), *pyenv.glob("versions/3.14*/bin/python")]
    found = (places or uv("python", "find", "--no-project", "3.14", check=False).splitlines())[:1]
    return found[0] if found else unavailable("needs Python 3.14")
