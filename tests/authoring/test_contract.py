"""Each test of the contract suite fails on the fault that it is for."""

import re

import pytest

from benchctl import Execution, testing
from tests.plugins.remote.namespaces import eventually
from tests.toy import write_spec

PLUGIN = '''
from benchctl import Metric, Params, Scenario, hookimpl

class FaultyParams(Params):
    vague: int = 0

class Faulty(Scenario):
    """Does one thing wrong."""
    name = "faulty"
    module = "faulty_measure"
    params = FaultyParams
    metrics = (Metric("time", "s", description="A time."),)
'''
HOOK = "\n@hookimpl\ndef benchctl_scenarios():\n    return [Faulty()]\n"
SOUND = "def main(trial):\n    trial.record('time', 1e-6)\n"
DAEMON = SOUND + (
    "    import subprocess, sys, time\n"
    "    quiet = dict.fromkeys(['stdin', 'stdout', 'stderr'], subprocess.DEVNULL)\n"
    "    code = 'import time; time.sleep(60)'\n"
    "    child = subprocess.Popen([sys.executable, '-c', code], start_new_session=True, **quiet)\n"
)
UNITS = "test_declared_metrics_arrive_in_their_units"
LOADS = "test_the_measuring_module_loads_without_benchctl"


@pytest.mark.parametrize(
    ("test", "declared", "measure", "said"),
    [
        ("test_the_declaration_explains_itself", "", SOUND, "'vague' of faulty has no description"),
        (UNITS, "metrics += (Metric('more', 'B'),)", SOUND, "'more' of faulty"),
        (UNITS, "", SOUND.replace("1e-6", "1e6"), "record seconds"),
        (UNITS, "metrics = (Metric('time', 'B'),)", SOUND, "record bytes"),
        (UNITS, "metrics = (Metric('time', 'ratio', summary='proportion'),)", SOUND, "trial.count"),
        (UNITS, "", SOUND.replace("1e-6", "float('nan')"), "faulty recorded NaN"),
        ("test_quick_mode_is_quick", "def seconds(self, params): return 99", SOUND, "99.0 s"),
        ("test_a_run_leaves_no_process", "", DAEMON, "time.sleep(60)"),
        (LOADS, "", SOUND + "    from benchctl import stats\n", "faulty_measure.py:3"),
        (LOADS, "", "import yaml\n" + SOUND, "imports yaml"),
        (LOADS, "", "import absent\n" + SOUND, "No module named 'absent'"),
        (LOADS, "", SOUND + "    match 1:\n        case 1: pass\n", "Python 3.9"),
        (LOADS, "roles = ('main', 'other')", SOUND, "`other(trial)`"),
    ],
)
def test_a_fault_is_found(contract, test, declared, measure, said):
    with pytest.raises(AssertionError, match=re.escape(said)):
        getattr(contract(declared, measure), test)()


def test_a_child_that_only_a_finished_trial_stops_is_found(contract, monkeypatch, tmp_path):
    started = tmp_path / "started"
    # The second trial is the cancelled one. It waits for that, however slow the machine is.
    suite = contract(
        "",
        DAEMON + f"    with open({str(started)!r}, 'a') as file: print(file=file)\n"
        f"    time.sleep(60 * (len(open({str(started)!r}).read()) - 1))\n"
        "    child.kill(); child.wait()\n",
    )

    def late_cancel(execution, cancel=Execution.cancel):
        eventually(lambda: len(started.read_text()) == 2)
        cancel(execution)

    suite.test_a_run_leaves_no_process()
    monkeypatch.setattr(Execution, "cancel", late_cancel)
    with pytest.raises(AssertionError, match="outlived the cancelled faulty"):
        suite.test_cancelling_cleans_up()


@pytest.fixture
def contract(tmp_path, monkeypatch):
    class Suite(testing.Contract):
        benchmark = {"scenario": "faulty", "repeats": 1}
        spec = write_spec(tmp_path, benchmark, plugins=["faulty.py"])

    def make(declared, measure):
        (tmp_path / "faulty.py").write_text(f"{PLUGIN}    {declared}\n{HOOK}")
        (tmp_path / "faulty_measure.py").write_text(measure)
        return Suite()

    monkeypatch.setattr(testing.processes, "GRACE_SECONDS", 0.5)
    Suite.setup_class()
    yield make
    Suite.teardown_class()
