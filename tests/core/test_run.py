import json
import shutil
import subprocess

import numpy as np
import pytest

import benchctl as api
from tests.support import benchctl, benchctl_json, need_program, row
from tests.toy import toy_spec, trials_logged

ARMS = {"a": {"value": 1}, "b": {"value": 2}, "c": {"value": 3}}


def test_the_result_has_the_promised_shape(tmp_path):
    budgets = [{"metric": "size", "max_overhead": "500%"}]
    spec = toy_spec(tmp_path, {"arms": ARMS, "against": {"c": "b"}, "budgets": budgets})
    result = benchctl_json("run", spec, "--label", "first", "--seed", 5)
    assert (result["format"], result["status"], result["verdict"]) == (1, "complete", "pass")
    assert (result["label"], result["seed"], result["quick"]) == ("first", 5, False)
    assert {"cpu", "os", "python", "governor", "load"} <= set(result["environment"]["main"])
    last = row(result, arm="c")
    assert last["repeats"] == [3, 3.001, 3] and last["samples"]["n"] == 9
    assert (last["versus"]["baseline"], last["versus"]["difference"]) == ("a", pytest.approx(2))
    assert [(c["baseline"], round(c["difference"])) for c in last["contrasts"]] == [("b", 1)]
    assert [budget["arm"] for budget in result["budgets"]] == ["b", "c"]
    assert benchctl_json("show") == result


def test_arms_run_in_fresh_processes_in_an_order_that_the_seed_fixes(tmp_path):
    spec = toy_spec(tmp_path, {"arms": ARMS, "repeats": 4})
    for seed in (1, 1, 2):
        api.run(spec, api.Options(seed=seed))
    log = trials_logged(tmp_path)
    first, again, other = ([entry[:2] for entry in log[at : at + 12]] for at in (0, 12, 24))
    assert first == again != other
    assert [repeat for repeat, _ in first] == sorted([0, 1, 2, 3] * 3)
    assert len({tuple(arm for _, arm in first[at : at + 3]) for at in (0, 3, 6, 9)}) > 1
    assert len({pid for *_, pid in log}) == 36


@pytest.mark.parametrize(
    ("budget", "flags", "code"),
    [
        ({"max": 0.5}, [], 1),
        ({"max": 0.5}, ["--quick"], 0),
        ({"max": 0.5}, ["--quick", "--strict"], 1),
        ({"max": 0.5, "advisory": True}, ["--strict"], 0),
        ({"max": 1.0003}, [], 0),
        ({"max": 1.0003}, ["--strict"], 1),
    ],
)
def test_exit_codes(tmp_path, budget, flags, code):
    spec = toy_spec(tmp_path, {"budgets": [{"metric": "size", **budget}]})
    result = benchctl_json("run", spec, *flags, expect=code)
    assert ("quick" in [caveat["code"] for caveat in result["caveats"]]) == ("--quick" in flags)


@pytest.mark.parametrize(
    ("act", "said"),
    [
        ("1 / 0", "toy raised ZeroDivisionError"),
        (
            "os.kill(os.getpid(), 11)",
            "SIGSEGV before it had finished (at toy_measure.py:8, in main)",
        ),
        ("sys.exit(4)", "toy raised SystemExit"),
        ("print('last words', flush=True); os._exit(7)", "last words"),
        ("trial.record('size', float('nan'))", "toy recorded NaN or infinity as 'size' (at toy_me"),
        ("trial.record('sise', 1)", "Did you mean 'size'?"),
        ("trial.send('nobody', 1)", "no role 'nobody'; choose from main (at toy_measure.py:8,"),
        ("trial.receive('nobody')", "no role 'nobody'"),
    ],
)
def test_a_failed_benchmark_is_explained_and_stops_no_other(tmp_path, act, said):
    budgets = [{"metric": "size", "max": 5}]
    spec = toy_spec(tmp_path, {"name": "bad", "params": {"act": act}, "budgets": budgets}, {})
    result = api.run(spec)
    [problem] = result.problems
    assert said in problem.message and problem.benchmark == "bad"
    assert (result.status, result.verdict) == ("failed", "inconclusive")
    assert len(result.row(benchmark="toy").repeats) == 3


def test_not_measuring_outranks_a_failed_budget(tmp_path):
    failing = {"budgets": [{"metric": "size", "max": 0.5}]}
    spec = toy_spec(tmp_path, failing, {"name": "bad", "params": {"act": "1 / 0"}})
    assert "ZeroDivisionError" in benchctl("run", spec, expect=3).stderr
    assert "Traceback" in benchctl("run", spec, "--only", "b*", "--debug", expect=3).stderr


def test_a_budget_on_what_was_never_recorded_does_not_pass(tmp_path):
    result = api.run(toy_spec(tmp_path, {"budgets": [{"metric": "absent", "max": "1 s"}]}))
    assert result.verdict == "inconclusive"
    assert "not-measured" in [caveat.code for caveat in result.caveats]


def test_a_trial_that_hangs_meets_its_deadline(tmp_path):
    result = api.run(toy_spec(tmp_path, {"params": {"pause": "100 s", "limit": "1 s"}}))
    assert (
        "toy (at toy_measure.py:7, in main) did not finish within 1 s" in result.problems[0].message
    )


def test_a_sweep_that_keeps_failing_is_given_up(tmp_path):
    spec = toy_spec(tmp_path, {"params": {"act": "1 / 0"}, "sweep": {"value": list(range(10))}})
    assert "7 more cases were not tried" in api.run(spec).problems[-1].message


def test_what_a_worker_prints_goes_to_the_log(tmp_path):
    spec = toy_spec(tmp_path, {"params": {"act": "print('noise'); os.write(1, b'raw')"}})
    assert benchctl_json("run", spec)["status"] == "complete"
    assert api.Store().open().logs()["main"].read_text().count("noise") == 3


def test_without_repeats_a_decided_budget_stops_the_case(tmp_path):
    spec = toy_spec(tmp_path, {"name": "all"}, {"budgets": [{"metric": "size", "max": 5}]})
    spec.write_text(spec.read_text().replace("  repeats: 3\n", ""))
    result = api.run(spec)
    assert [(len(r.repeats), r.confidence, r.sequential) for r in result.results] == [
        (20, 0.95, False),
        (5, 0.95, True),
    ]


def test_the_time_limit_ends_a_slow_case(tmp_path):
    spec = toy_spec(tmp_path, {"params": {"pause": "50 ms"}, "time_limit": "10 ms"})
    spec.write_text(spec.read_text().replace("  repeats: 3\n", ""))
    assert len(api.run(spec).row().repeats) == 3


def test_a_run_folder_opens_anywhere_without_its_plugin(tmp_path):
    project = tmp_path / "café project"
    project.mkdir()
    result = benchctl_json("run", toy_spec(project))
    folder = shutil.move(api.Store().open().folder, tmp_path / "moved")
    shutil.rmtree(project)
    assert benchctl_json("show", folder) == result
    run = api.Store().open(folder)
    assert [list(s.values) for s in run.series(run.result().row())][1] == [1.001] * 3
    with np.load(run.folder / "trials/b0-c0-r0-a0.npz", allow_pickle=False) as packed:
        assert list(packed["values0"]) == [1, 1, 1]


def test_the_commit_and_dirty_flag_are_recorded(tmp_path):
    need_program("git")
    spec = toy_spec(tmp_path, {"repeats": 1})
    git = ["git", "-C", tmp_path, "-c", "user.name=x", "-c", "user.email=x@example.org"]
    for words in (["init", "-q"], ["add", "spec.yaml"], ["commit", "-qm", "x"]):
        subprocess.run([*git, *words], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert api.run(spec).git.model_dump() == {"commit": commit, "dirty": False}
    spec.write_text(spec.read_text() + "# edited\n")
    assert api.run(spec).git.dirty

    first = api.Store().open("latest~1")
    record = first.folder / "run.json"
    record.write_text(record.read_text().replace('"complete"', '"interrupted"'))
    resumed = api.Execution.resume(first).finish()
    assert "code-changed" in [caveat.code for caveat in resumed.caveats]


def test_several_specs_give_a_list_and_share_options(tmp_path):
    specs = [toy_spec(tmp_path, {"name": name}, name=name) for name in ("one", "two")]
    results = json.loads(benchctl("run", *specs, "--set", "two.value=7", "--json").stdout)
    assert [round(result["results"][0]["value"]) for result in results] == [1, 7]
    assert "--set" not in results[0]["command"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--set", "valu=1"], "value"),
        (["--only", "tyo"], "matches no benchmark"),
        (["--target", "mian=local"], "Did you mean 'main'?"),
        (["--target", "ftp://x"], "is not a target"),
        (["--jobs", "2"], "side by side"),
        (["--resume", "latest"], "leave specs"),
    ],
)
def test_bad_usage_measures_and_stores_nothing(tmp_path, arguments, said):
    assert said in benchctl("run", toy_spec(tmp_path), *arguments, expect=2).stderr
    assert api.Store().ids() == [] and trials_logged(tmp_path) == []


def test_one_error_in_several_cases_is_told_once(tmp_path):
    spec = toy_spec(tmp_path, {"params": {"act": "1 / 0"}, "sweep": {"value": [1, 2]}})
    done = benchctl("run", spec, expect=3)
    assert done.stderr.count("ZeroDivisionError") == done.stdout.count("ZeroDivisionError") == 1
    assert "and 1 more" in done.stdout
    assert len(benchctl_json("show")["problems"]) == 2
