"""The manual's examples work, and its references are whole and current."""

import re
import runpy
import shutil
import subprocess
import sys

import pytest
import yaml

import benchctl
import benchctl_worker
from benchctl import Options, Registry, UsageError, make_plan
from benchctl.api import hookspecs
from benchctl.testing import Contract
from tests.authoring.manual import PAGES, anchors, blocks, links
from tests.core.revisions.projects import Project
from tests.hardening import promises
from tests.plugins.devices.standins import need_emulator
from tests.support import ROOT, need_program, unavailable

API = ROOT / "docs" / "api.md"
# The tutorial's specs need its plugin, so test_install.py runs them.
YAML = [
    b for page in PAGES if page.name != "plugins.md" for b in blocks(page) if b.language == "yaml"
]
NAMED_FILE = re.compile(r"[\w./-]+\.(?:py|c)\b")
#: Something of the reader's to connect to or to flash. Such a spec is never run here.
OUTSIDE = re.compile(
    r"(peer|address|host|port|flash)\w*\"?:|(?<!qemu)://|\d+(\.\d+){3}|localhost|serial:|exec:"
)


@pytest.mark.parametrize("block", YAML, ids=lambda block: block.place)
def test_an_example_spec(block, tmp_path):
    """It is run if it needs no file, device or host of the reader's, and else validated."""
    if "benchmarks" not in yaml.safe_load(block.text):
        return  # a fragment or a CI workflow, which had only to be YAML
    spec = tmp_path / "example.yaml"
    spec.write_text(block.text, encoding="utf-8")
    text = re.sub(r"(?m)(^|\s)#.*", "", block.text)
    files = NAMED_FILE.findall(text)
    for name in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    if "project:" in text:
        Project(tmp_path).commit(dict.fromkeys(files, ""))
    try:
        plan = make_plan(spec)
    except UsageError as error:
        assert "serial:PORT" in str(error)
        plan = make_plan(spec, Options(targets=["device=serial:PORT"]))
    urls = {url for benchmark in plan.benchmarks for url in benchmark.targets.values()}
    here = all(url == "local" or url.startswith("qemu://") for url in urls)
    if files or OUTSIDE.search(text) or not here:
        return
    for url in urls - {"local"}:
        need_emulator(url.removeprefix("qemu://"))
    need_program("cc", "gzip")
    cases = (case for benchmark in plan.benchmarks for case in benchmark.cases)
    timed = any("duration" in params for case in cases for params in case.params.values())
    options = Options(quick=True, repeats=1, overrides=["duration=0.2 s"] if timed else [])
    result = benchctl.run(spec, options)
    assert result.status == "complete", result.problems


def test_the_library_example(tmp_path):
    [example] = [block for block in blocks(API) if block.language == "python"]
    command = [sys.executable, "-c", example.text]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert len(benchctl.Store(tmp_path / "runs").ids()) == 1


def test_the_reference_has_every_public_name():
    names = {*benchctl.__all__, *benchctl_worker.__all__}
    names |= {name for name in vars(hookspecs) if name.startswith("benchctl_")}
    offered = [
        getattr(module, name) for module in (benchctl, benchctl_worker) for name in module.__all__
    ]
    for kind in (*offered, *promises.REACHED, Contract):
        # The parts of a result are JSON, which store.md describes.
        if isinstance(kind, type) and kind.__module__ != "benchctl.model.results":
            names |= promises.member_names(kind)
    code = " ".join(re.findall(r"`([^`]+)`", re.sub(r"(?s)```.*?```", "", API.read_text("utf-8"))))
    public = {name for name in names if name[0] != "_"}
    assert public - set(re.findall(r"\w+", code)) == set()


def test_every_public_name_can_be_imported():
    assert all(getattr(benchctl, name) is not None for name in benchctl.__all__)


def test_each_hook_is_used_by_a_built_in():
    modules = [plugin.module for plugin in Registry.installed().plugins if plugin.is_built_in]
    hooks = {name for name in vars(hookspecs) if name.startswith("benchctl_")}
    assert hooks - {name for module in modules for name in dir(module)} == set()


def test_the_scenario_tables_are_current():
    script = runpy.run_path(str(ROOT / "scripts" / "reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run scripts/reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in links(page):
        assert path.exists()
        assert not anchor or anchor in anchors(path), f"{path.name}#{anchor}"


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert set(others) - {path for path, _ in links(readme)} == set()


@pytest.mark.parametrize("block", [b for b in YAML if "runs-on" in b.text], ids=lambda b: b.place)
def test_a_workflow_passes_actionlint(block):
    program = shutil.which("actionlint") or shutil.which(ROOT / ".tools/actionlint/bin/actionlint")
    if program is None:
        unavailable("needs actionlint, which .ci/setup/actionlint.sh installs")
    done = subprocess.run([program, "-"], input=block.text, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
