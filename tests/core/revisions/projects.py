"""Small git repositories, and specs that measure them."""

import os
import subprocess
import zipfile
from pathlib import Path

from tests.toy import write_spec

IDENTITY = {
    **{f"GIT_{who}_NAME": "Tester" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "tester@example.invalid" for who in ("AUTHOR", "COMMITTER")},
    "GIT_CONFIG_GLOBAL": os.devnull,
}
# A scenario whose figures noise cannot change: each is a number in a file of the checkout.
PLUGIN = """
from benchctl import Metric, Params, Scenario, hookimpl

class StatedParams(Params):
    file: str = "{checkout}/cost"
    factor: float = 1.0

class Stated(Scenario):
    name = "stated"
    params = StatedParams
    metrics = (Metric("time", "s"),)
    module = "stated_measure"

@hookimpl
def benchctl_scenarios():
    return [Stated()]
"""
MEASURE = """
import os, random

def main(trial):
    trial.note("hash_seed", os.environ["PYTHONHASHSEED"])
    mood = float(os.environ.get("MOOD", 1))
    wobble = 1 + 0.002 * random.Random(f"{trial.arm} {trial.repeat}").random()
    with open(trial.params["file"]) as file:
        trial.record("time", float(file.read()) * trial.params["factor"] * mood * wobble)
"""
# A build back end that needs no package index.
BACKEND = """
import os, pathlib, tomllib, zipfile

def build_wheel(folder, config_settings=None, metadata_directory=None):
    needs = tomllib.loads(pathlib.Path("pyproject.toml").read_text())["project"]["dependencies"]
    version = os.environ["SETUPTOOLS_SCM_PRETEND_VERSION"]
    name, info = f"shop-{version}-py3-none-any.whl", f"shop-{version}.dist-info"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        for path in pathlib.Path("shop").rglob("*.py"):
            wheel.write(path)
        fields = ["Metadata-Version: 2.1", "Name: shop", f"Version: {version}"]
        fields += [f"Requires-Dist: {need}" for need in needs]
        wheel.writestr(f"{info}/METADATA", "\\n".join(fields))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
        wheel.writestr(f"{info}/RECORD", "")
    return name
"""


class Project:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        if not (self.root / ".git").exists():
            self.git("init", "--quiet", "--initial-branch=main")

    def git(self, *arguments, **env):
        command = ["git", "-c", "protocol.file.allow=always", *map(str, arguments)]
        env = {**os.environ, **IDENTITY, **env}
        return subprocess.check_output(command, cwd=self.root, env=env, text=True).strip()

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(str(text))

    def commit(self, files, subject="A change", **env):
        self.write(files)
        if files:
            self.git("add", "--", *files)
        self.git("commit", "--quiet", "--allow-empty", "--message", subject, **env)
        return self.git("rev-parse", "HEAD")

    def history(self, costs):
        return [self.commit({"cost": c, "number": n}, f"Commit {n}") for n, c in enumerate(costs)]

    def stated_spec(self, *benchmarks, **project):
        self.write({"stated_plugin.py": PLUGIN, "stated_measure.py": MEASURE})
        filled = [{"scenario": "stated", "repeats": 3, **b} for b in benchmarks or [{}]]
        filled = [{"params": {"file": "{checkout}/cost"}} | b for b in filled]
        return write_spec(self.root, *filled, plugins=["stated_plugin.py"], project=project)

    def call_spec(self, call, top=None, **params):
        benchmark = {"scenario": "python.call", "params": {"call": call, **params}, "repeats": 2}
        return write_spec(self.root, benchmark, **(top or {}))

    def state(self):
        """Every file, those of .git too."""
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}


def python_project(*dependencies):
    return {
        "backend.py": BACKEND,
        "pyproject.toml": f"""
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
name = "shop"
dynamic = ["version"]
dependencies = {list(dependencies)!r}
""",
    }


def write_wheel(folder, name, version):
    folder.mkdir(exist_ok=True)
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"__version__ = '{version}'")
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"
        )
        wheel.writestr(
            f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"
        )
        wheel.writestr(f"{info}/RECORD", "")


def codes(result):
    return {caveat.code for caveat in result.caveats}


def relative(result, **fields):
    assert result.status == "complete", result.problems
    return result.row(arm="change", **fields).versus.relative
