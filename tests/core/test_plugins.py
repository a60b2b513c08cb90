import importlib.metadata
import os

import pytest

from benchctl.entry_points import entry_points
from tests.support import benchctl, benchctl_json
from tests.toy import PLUGIN, toy_spec


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a module as pip would a stranger's plugin."""
    site = tmp_path / "site"
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)

    def install(name, source):
        metadata = site / f"{name}-1.0.dist-info"
        metadata.mkdir(parents=True)
        (metadata / "entry_points.txt").write_text(f"[benchctl]\n{name} = {name}\n")
        (site / f"{name}.py").write_text(source)

    return install


def test_entry_points_agree_with_importlib():
    expected = {(e.name, e.value) for e in importlib.metadata.entry_points(group="benchctl")}
    assert {entry[:2] for entry in entry_points()} == expected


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
        ("import benchctl\n@benchctl.hookimpl\ndef benchctl_scenarios(wrong): ...", "wrong"),
        (PLUGIN.replace('"toy"', '"command"'), "claims the name 'command'"),
    ],
)
def test_a_broken_plugin_is_one_warning(install, source, said):
    install("broken", source)
    done = benchctl("list", "scenarios", "--json")
    [warning] = [line for line in done.stderr.splitlines() if line != "chatter"]
    assert "'broken'" in warning and said in warning
    assert "lsl.stream" in done.stdout and "chatter" not in done.stdout
    assert "Reports the value" not in done.stdout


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


def test_listing_specs_runs_none_of_their_code(tmp_path):
    toy_spec(tmp_path)
    (tmp_path / "toy_plugin.py").write_text("open('ran', 'w')")
    assert "spec.yaml" in benchctl("list", "specs", cwd=tmp_path).stdout
    assert not (tmp_path / "ran").exists()
