import importlib.metadata
import os
import subprocess

import pytest

from benchctl import Registry, run
from benchctl.plugins import faults
from benchctl.plugins.measuring_modules import module_path
from tests.plugins.remote.namespaces import eventually
from tests.support import BENCHCTL, benchctl, benchctl_json
from tests.toy import PLUGIN, toy_spec, write_spec


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a module as pip would a stranger's plugin."""
    site = tmp_path / "site"
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)

    def install(name, source):
        metadata = site / f"{name}-1.0.dist-info"
        metadata.mkdir(parents=True)
        (metadata / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text(f"[benchctl]\n{name} = {name}\n")
        (site / f"{name}.py").write_text(source)

    return install


def test_every_entry_point_is_loaded():
    expected = {point.name for point in importlib.metadata.entry_points(group="benchctl")}
    assert {plugin.name for plugin in Registry.installed().plugins if plugin.module} == expected


def test_a_plugin_adds_a_command(install):
    install(
        "greeter",
        "import benchctl, click\n"
        "@benchctl.hookimpl\n"
        "def benchctl_commands():\n"
        "    return [click.Command('greet', callback=lambda: print('hello'), help='Greets.')]\n",
    )
    assert "Greets." in benchctl("--help").stdout
    assert benchctl("greet").stdout == "hello\n"


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("import missing_library", "missing_library"),
        ("print('chatter'); raise SystemExit(1)", "SystemExit"),
        ("BENCHCTL_API = 99", "upgrade benchctl"),
        ("import benchctl\n@benchctl.hookimpl\ndef benchctl_scenarios(): 1 / 0", "ZeroDivision"),
        (
            "import benchctl\n@benchctl.hookimpl\ndef benchctl_scenarios(wrong): ...",
            "given backends",
        ),
        (PLUGIN.replace('"toy"', '"command"'), "claims the name 'command'"),
        ("from benchctl import Later\nBENCHCTL_API = 99", "upgrade benchctl"),
        ("BENCHCTL_API = '1.0'", "whole number"),
        (PLUGIN.replace("@hookimpl", ""), "without @benchctl.hookimpl"),
        (PLUGIN.replace("_scenarios", "_scenario"), "Did you mean 'benchctl_scenarios'"),
        (PLUGIN.replace('"count"', '"ms"'), "the `unit` 'ms'"),
        (PLUGIN + "Toy.metrics = Toy.metrics[0]", "add a comma"),
        (PLUGIN.replace('module = "toy_measure"', ""), "has no `module`"),
    ],
)
def test_a_broken_plugin_is_one_warning(install, source, said):
    install("broken", source)
    done = benchctl("list", "scenarios", "--json")
    [warning] = [line for line in done.stderr.splitlines() if line != "chatter"]
    assert "'broken'" in warning and said in warning
    assert "lsl.stream" in done.stdout and "chatter" not in done.stdout
    assert "Reports the value" not in done.stdout


def test_a_plugin_cannot_take_the_name_of_a_core_command(install):
    install(
        "usurper",
        "import benchctl, click\n"
        "@benchctl.hookimpl\n"
        "def benchctl_commands(): print('chatter'); return [click.Command('run')]\n",
    )
    done = benchctl("--help")
    assert "'usurper' claims the name 'run'" in done.stderr and "chatter" not in done.stdout


def test_a_plugin_that_crashes_the_interpreter_is_named_and_can_be_left_out(install, monkeypatch):
    install(
        "crasher",
        "import os, resource\nresource.setrlimit(resource.RLIMIT_CORE, (0, 0))\nos.abort()",
    )
    done = subprocess.run([*BENCHCTL, "list", "scenarios"], capture_output=True, text=True)
    assert done.returncode and "crasher.py" in done.stderr
    monkeypatch.setenv("BENCHCTL_DISABLE_PLUGINS", "other, crasher")
    assert "lsl.stream" in benchctl("list", "scenarios").stdout


def test_a_plugin_that_hangs_while_loading_is_named(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(faults, "PATIENCE_SECONDS", 0.01)
    (tmp_path / "slow.py").write_text(
        "import logging, threading\n"
        "warned, log = threading.Event(), logging.getLogger('benchctl')\n"
        "log.addFilter(notice := lambda record: warned.set() or True)\n"
        "warned.wait(5); log.removeFilter(notice)\n"
    )
    Registry().with_files([tmp_path / "slow.py"])
    eventually(lambda: "slow.py' has spent 0.01 s in loading" in caplog.text)


def test_plugin_files_of_one_name_keep_their_own_measuring_modules(tmp_path):
    folders = [tmp_path / "a", tmp_path / "b"]
    for folder in folders:
        folder.mkdir()
        toy_spec(folder)
    toys = [Registry().with_files([f / "toy_plugin.py"]).scenario("toy") for f in folders]
    assert [module_path(toy.module, toy).parent for toy in toys] == folders


def test_plugins_hear_events_and_add_facts_and_caveats(install, tmp_path):
    install(
        "watcher",
        "import benchctl, sys\n"
        "@benchctl.hookimpl\n"
        "def benchctl_event(event):\n"
        "    print('heard', type(event).__name__, file=sys.stderr)\n"
        "    raise ValueError('clumsy')\n"
        "@benchctl.hookimpl\n"
        "def benchctl_environment(role): return {'rack': role}\n"
        "@benchctl.hookimpl\n"
        "def benchctl_caveats(case): yield case.caveat('own', 'Doubt.', 'Remedy.')\n",
    )
    stderr = benchctl("run", toy_spec(tmp_path, {"repeats": 1})).stderr
    heard = [line.split()[1] for line in stderr.splitlines() if line.startswith("heard")]
    assert heard == ["RunStarted", "TrialStarted", "TrialFinished", "RepeatFinished", "RunFinished"]
    assert stderr.count("clumsy") == 1
    result = benchctl_json("show")
    assert result["environment"]["main"]["rack"] == "main"
    assert "own" in [caveat["code"] for caveat in result["caveats"]]


def test_what_a_plugin_prints_stays_out_of_json(install, tmp_path):
    install(
        "chatty",
        "import benchctl\n"
        "@benchctl.hookimpl\n"
        "def benchctl_event(): print('chatter')\n"
        "@benchctl.hookimpl\n"
        "def benchctl_caveats(): print('chatter')\n",
    )
    assert benchctl_json("run", toy_spec(tmp_path, {"repeats": 1}))["status"] == "complete"


def test_listing_specs_runs_none_of_their_code(tmp_path):
    toy_spec(tmp_path)
    (tmp_path / "toy_plugin.py").write_text("open('ran', 'w')")
    assert "spec.yaml" in benchctl("list", "specs", cwd=tmp_path).stdout
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("method", ["seconds", "metrics_for", "check_target"])
def test_a_scenario_that_raises_while_it_is_planned_is_named(install, tmp_path, method):
    spec = toy_spec(tmp_path)
    faulty = f"{PLUGIN}Toy.{method} = lambda *_: 1 / 0\n"
    (tmp_path / "toy_plugin.py").write_text(faulty)
    said = benchctl("check", spec, expect=3).stderr
    assert "the plugin 'toy_plugin.py' raised ZeroDivisionError" in said
    install("clumsy", faulty)
    (tmp_path / "site/toy_measure.py").touch()
    said = benchctl("check", write_spec(tmp_path, {"scenario": "toy"}), expect=3).stderr
    assert "the plugin 'clumsy' raised" in said and f"clumsy.py:{faulty.count(chr(10))})" in said


@pytest.mark.parametrize(("method", "activity"), [("review", "review"), ("files", "planning")])
def test_a_scenario_that_hangs_is_named(tmp_path, monkeypatch, caplog, method, activity):
    monkeypatch.setattr(faults, "PATIENCE_SECONDS", 0.01)
    spec = toy_spec(tmp_path, {"repeats": 1})
    slow = f"import time\nToy.{method} = lambda *_: time.sleep(0.5) or ()\n"
    (tmp_path / "toy_plugin.py").write_text(PLUGIN + slow)
    run(spec)
    eventually(lambda: f"toy_plugin.py' has spent 0.01 s in {activity}" in caplog.text)


@pytest.mark.parametrize(("render", "said"), [("1 / 0", "ZeroDivisionError"), ("None", "not text")])
def test_a_report_format_that_fails_is_named_and_writes_nothing(install, tmp_path, render, said):
    install(
        "printer",
        "import benchctl\n"
        "@benchctl.hookimpl\n"
        "def benchctl_report_formats():\n"
        f"    return [benchctl.ReportFormat('odd', '.odd', '', lambda *_: {render})]\n",
    )
    run(toy_spec(tmp_path, {"repeats": 1}))
    done = benchctl("report", "-o", tmp_path / "out.odd", expect=3)
    assert "the report format odd failed" in done.stderr and said in done.stderr
    assert not (tmp_path / "out.odd").exists()


def test_listing_plugins_shows_a_fault_inside_a_hook(install):
    install("lazy", "import benchctl\n@benchctl.hookimpl\ndef benchctl_scenarios(): Feild()")
    assert "'Feild' is not defined (at lazy.py:3)" in benchctl("list", "plugins").stderr
