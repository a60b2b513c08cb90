import json
import subprocess
import sys

import jsonschema
import pytest
import yaml

import benchctl as api
from benchctl.planning.specs import shipped_specs
from tests.support import benchctl, benchctl_json
from tests.toy import write_spec

REGISTRY = api.Registry.installed()


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "benchctl", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"pydantic", "numpy", "scipy", "textual", "rich", "yaml", "matplotlib"}


def test_without_a_terminal_the_bare_command_prints_help():
    assert "Usage: benchctl" in benchctl(stdin=subprocess.DEVNULL).stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["rnu"], "Did you mean 'run'?"),
        (["run", "ethernte"], "Did you mean 'ethernet'?"),
        (["describe", "lsl.strem"], "Did you mean 'lsl.stream'?"),
        (["show"], "benchctl run"),
    ],
)
def test_a_slip_gets_a_hint(arguments, said):
    assert said in benchctl(*arguments, expect=2).stderr


def test_every_built_in_plugin_loads():
    assert [plugin for plugin in REGISTRY.plugins if plugin.error] == []


def test_every_public_name_resolves():
    assert all(getattr(api, name) is not None for name in api.__all__)


def test_shipped_specs_are_valid_short_and_local():
    schema = json.loads(benchctl("schema").stdout)
    assert len(shipped_specs()) >= 4
    for path in shipped_specs():
        jsonschema.validate(yaml.safe_load(path.read_text(encoding="utf-8")), schema)
        plan = api.make_plan(path, registry=REGISTRY)
        assert plan.seconds < 600, path
        assert api.make_plan(path, api.Options(quick=True), REGISTRY).seconds <= plan.seconds
        urls = {url for benchmark in plan.benchmarks for url in benchmark.targets.values()}
        assert all(url == "local" or url.startswith("qemu://") for url in urls)


def test_check_prints_the_plan_and_measures_nothing(tmp_path):
    whole_trials = ["--turns", "off", "--repeats", "5", "--set", "duration=10s"]
    text = benchctl("check", "ethernet", *whole_trials, cwd=tmp_path).stdout
    assert "plain, padded, sealed" in text and "about 3 min" in text
    assert api.Store().ids() == []


def test_check_reports_every_spec_at_once(tmp_path):
    for name in ("one", "two"):
        (tmp_path / f"{name}.yaml").write_text("benchmarks:\n  - scenario: lsl.strem\n")
    stderr = benchctl("check", "one.yaml", "two.yaml", cwd=tmp_path, expect=2).stderr
    assert "one.yaml:2:15" in stderr and "two.yaml:2:15" in stderr


@pytest.mark.parametrize("name", sorted(REGISTRY.scenarios))
def test_every_scenario_describes_itself(name):
    scenario = REGISTRY.scenarios[name]
    assert scenario.description and scenario.method
    assert all(parameter.description for parameter in scenario.describe_params())


def test_a_new_spec_runs_and_overwrites_nothing(tmp_path):
    benchctl("new", "spec", "python.call", "-o", "mine.yaml", cwd=tmp_path)
    assert benchctl_json("run", "mine.yaml", "--quick", cwd=tmp_path)["status"] == "complete"
    benchctl("new", "spec", "command", "-o", "mine.yaml", cwd=tmp_path, expect=2)
    assert "python.call" in (tmp_path / "mine.yaml").read_text()


def test_doctor_says_how_to_get_what_is_missing(monkeypatch):
    scenarios = {entry["name"]: entry for entry in benchctl_json("doctor")["scenarios"]}
    assert scenarios["lsl.stream"]["ok"]
    needs = (api.Requirement("absent-package>=2", "absent_package"),)
    monkeypatch.setattr(REGISTRY.scenarios["lsl.stream"], "requirements", needs)
    [lack] = api.diagnose_plan(api.make_plan("local", registry=REGISTRY), REGISTRY)
    assert lack.remedy == "pip install 'absent-package>=2'"


def test_calibrate_reports_a_resolution_and_stores_nothing():
    found = benchctl_json("calibrate", "--runs", 3, "--repeats", 3)
    assert 0 < found["half_width"] < found["resolves"] and found["time"] > 0
    assert api.Store().ids() == []


@pytest.mark.parametrize(
    ("params", "said"),
    [
        ({"cmd": "true"}, "did you mean 'run', which it needs?"),
        ({"run": "true", "cmd": "."}, "did you mean 'cwd'?"),
        ({"timeot": "1 s"}, "did you mean 'timeout'?"),
    ],
)
def test_a_mistyped_parameter_is_taken_for_the_likeliest_one(tmp_path, params, said):
    spec = write_spec(tmp_path, {"scenario": "command", "params": params})
    assert said in benchctl("check", spec, expect=2).stderr
