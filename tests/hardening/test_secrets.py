"""Plants made-up secrets each way, and looks for them in all that benchctl shows or writes."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import benchctl as api
from benchctl.model.masked_plans import revealed
from tests.core.revisions.projects import Project
from tests.support import ROOT, benchctl, need_program
from tests.toy import toy_spec, write_spec
from tests.tui.driver import using

#: Every planted secret has one of these in it, which no escaping or line wrapping changes.
LITERAL, FROM_ENVIRONMENT = "Lq7", "Vz9"
TOKEN = 'Vz9 it\'s "$made" {n} Vz9up'
SPEC = """
name: planted
description: Against db://ann:Lq7desc@db
# Before: API_TOKEN=Lq7comment
benchmarks:
  - name: shell
    scenario: command
    params:
      shell: true
      run: 'printf %s "{env:MADE_UP}" >{out}/argument; printenv TAKEN API_TOKEN VIA >{out}/env'
      env: {API_TOKEN: Lq7token, TAKEN: {env:MADE_UP}, VIA: "{url}", LEVEL: visible-level}
      iterations: 1
      warmup: 0
    sweep:
      url: ["db://ann:Lq7one@db", "db://ann:Lq7two@db"]
    arms: {plain: {}, "as db://ann:Lq7arm@db": {}}
    repeats: 2
    budgets: [{metric: time, max: 1 min, arm: "as db://ann:Lq7arm@db"}]
  - name: call
    scenario: python.call
    params:
      call: work.py:work
      setup: work.py:connect
      kwargs: {password: Lq7kwarg, given: "{env:MADE_UP}"}
      same_result: true
      gc: false
    repeats: 1
  - name: fails
    scenario: command
    params:
      shell: true
      run: 'echo denied: $DB_PASSWORD $OWN_SECRET $LAUNCHER_TOKEN $FAR {env:MADE_UP} >&2; exit 1'
      env: {DB_PASSWORD: "Lq7{long}"}
"""
WORK = """
import os, time

def connect(password, given):
    for letter in f"connecting with {password} and {given}\\n":
        os.write(2, letter.encode())
        time.sleep(0.001)
    return given

def work(given):
    return given
"""


def leaks(text, marks=(LITERAL, FROM_ENVIRONMENT)):
    return [line for line in text.splitlines() if any(mark in line for mark in marks)]


def files_with(folder, mark):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.name for path in files if mark.encode() in path.read_bytes()}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """The folder of a run on a remote target, and what `check` and `run` printed."""
    folder = tmp_path_factory.mktemp("planted")
    (folder / "planted.yaml").write_text(SPEC.replace("{long}", "Lq7long" * 60))
    (folder / "work.py").write_text(WORK)
    env = os.environ | {
        "MADE_UP": TOKEN,
        "MADE_UP_FAR": "Vz9 far away",
        "OWN_SECRET": "Vz9inherited",
        "BENCHCTL_STORE": str(folder / "store"),
        "BENCHCTL_CACHE": str(folder / "host"),
        "BENCHCTL_REMOTE_PYTHON": sys._base_executable,
    }
    launcher = "exec:env -u MADE_UP LAUNCHER_TOKEN=Lq7launcher FAR={env:MADE_UP_FAR}"
    settings = ["--set", f"out={folder}", "--set", "call.env={SET_SECRET: Lq7set}"]
    arguments = ["planted.yaml", "--target", launcher, *settings]
    options = {"cwd": folder, "env": env}
    done = [
        benchctl("run", *arguments, "--label", "token=Lq7label", "--debug", expect=3, **options),
        benchctl("check", *arguments, **options),
    ]
    return folder, done


@pytest.fixture
def store(planted, monkeypatch):
    monkeypatch.setenv("BENCHCTL_STORE", str(planted[0] / "store"))
    monkeypatch.chdir(planted[0])
    return api.Store()


def test_the_measured_code_gets_the_true_values(planted):
    assert (planted[0] / "argument").read_text() == TOKEN
    lines = (planted[0] / "env").read_text().splitlines()
    assert lines == [TOKEN, "Lq7token", "db://ann:Lq7two@db"]


def test_the_terminal_has_none_but_one_warning_and_the_method(planted):
    for done in planted[1]:
        assert leaks(done.stdout + done.stderr) == []
        assert done.stderr.count("what looks like a secret") == 1 and "{env:NAME}" in done.stderr
    run, check = planted[1]
    assert "visible-level" in check.stdout
    assert re.search(r"connecting with \*{3}\d* and \{env:MADE_UP\}", run.stderr.replace("\n", ""))
    assert re.search(r"denied: \*{3}", run.stdout)


def test_the_store_has_literals_in_one_private_file_and_nothing_from_the_environment(store):
    assert [row.name for row in api.list_runs(store)] == ["planted"]
    assert files_with(store.folder, FROM_ENVIRONMENT) == set()
    assert files_with(store.folder, LITERAL) == {"secrets.json"}
    assert (store.open().folder / "secrets.json").stat().st_mode & 0o077 == 0
    assert len(store.open().result().rows(benchmark="shell", metric="time")) == 4


def every_report(store):
    runs, registry = [store.open(name) for name in store.ids()], api.Registry.installed()
    results = [run.result() for run in runs]
    for form in registry.report_formats.values():
        yield str(form.render(results, runs))
    yield repr(api.load_history(store)) + repr(api.list_runs(store))
    for run, result in zip(runs, results, strict=True):
        yield result.model_dump_json() + run.plan.model_dump_json() + repr(run.plan)
        yield from (trial.header.model_dump_json() for *_, trial in run.trials(both_kinds=True))
        yield from map(run.log_text, run.logs())


def test_no_report_has_any(store):
    reports = "\n".join(every_report(store))
    assert leaks(reports) == [] and "visible-level" in reports


def test_the_site_has_none(store, tmp_path):
    need_program("git")
    complete = tmp_path / "complete"
    shutil.copytree(store.folder, complete)
    for path in (*complete.glob("runs/*/run.json"), *complete.glob("runs/*/result.json")):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"status": "complete"}))
    benchctl("site", "--store", complete, "-o", tmp_path / "site")
    assert files_with(tmp_path / "site", "db://ann:***")
    for mark in (LITERAL, FROM_ENVIRONMENT):
        assert files_with(tmp_path / "site", mark) == set()


async def test_the_tui_has_none(store, monkeypatch):
    monkeypatch.setattr("benchctl.planning.specs.shipped_specs", list)
    async with using((200, 120)) as user:
        await user.sees("API_TOKEN: ")
        screens = [user.screen]
        await user.press("3", "enter")
        screens.append(user.screen)
        await user.click("ogs")
        await user.sees("connecting with ***")
        assert leaks("\n".join([*screens, user.screen])) == []


def test_resuming_reads_the_environment_again_and_keeps_the_literals(tmp_path, monkeypatch):
    act = "open(trial.path('seen'), 'a').write('{env:MADE_UP} password=Lq7kept ***;'); "
    act += "assert not os.path.exists(trial.path('fail')) or trial.repeat == 0"
    spec = toy_spec(tmp_path, {"params": {"act": act}, "repeats": 2})
    with pytest.raises(api.UsageError, match="takes MADE_UP from the environment"):
        api.run(spec)
    assert api.Store().ids() == []
    monkeypatch.setenv("MADE_UP", "first")
    (tmp_path / "fail").touch()
    assert api.run(spec).status == "failed"
    (tmp_path / "fail").unlink()
    monkeypatch.setenv("MADE_UP", "second")
    assert api.Execution.resume(api.Store().open()).finish().status == "complete"
    assert (tmp_path / "seen").read_text().split(";")[2] == "second password=Lq7kept ***"

    (api.Store().open().folder / "secrets.json").unlink()
    assert api.Store().open().result().status == "complete"
    with pytest.raises(api.UsageError, match=r"secrets\.json is gone"):
        api.Execution.resume(api.Store().open())


def test_a_build_gets_its_secrets_and_its_log_has_none(tmp_path, monkeypatch):
    need_program("git")
    monkeypatch.setenv("MADE_UP", TOKEN)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    project = Project(tmp_path / "project")
    project.history([1])
    build = f'printf %s, "<{{env:MADE_UP}}>" --token=Lq7build | tee {tmp_path}/seen; exit 1'
    result = api.run(project.stated_spec(build=build))
    assert (tmp_path / "seen").read_text() == f"<{TOKEN}>,--token=Lq7build,"
    assert "<{env:MADE_UP}>,--token=***" in result.problems[0].message
    assert files_with(api.Store().folder, FROM_ENVIRONMENT) == set()
    assert files_with(api.Store().folder, LITERAL) == {"secrets.json"}


def test_a_run_that_the_release_stored_is_masked_and_still_resumes(tmp_path):
    store = api.Store()
    shutil.copytree(ROOT / "tests/fixtures/store-1-secrets", store.folder)
    assert {"run.json", "result.json", "main.log"} <= files_with(store.folder, LITERAL)
    assert leaks("\n".join(every_report(store))) == []
    path = store.open().folder / "run.json"
    record = json.loads(path.read_bytes())
    record["settings"] = {}  # or it would rightly refuse to go on on another machine
    record["plan"]["spec_path"] = str(tmp_path / "old.yaml")
    path.write_text(json.dumps(record))
    before = store.open().result().results[0].repeats
    result = api.Execution.resume(store.open()).finish()
    assert (result.status, result.results[0].repeats[: len(before)]) == ("complete", before)
    assert (tmp_path / "seen").read_text() == "Lq7old\n" and before
    assert leaks("\n".join(every_report(store))) == []


@pytest.mark.parametrize(
    ("params", "arguments"),
    [
        ("{run: 'true', env: {API_TOKEN: Lq7" + "Lq7long" * 20 + "}, typo: 1}", []),
        ("{run: 'true', env: {password: Lq7broken}", []),
        ("{run: 'true', env: API_TOKEN=Lq7text}", []),
        ("{run: 'true'}", ["--set", "typo={API_TOKEN: Lq7set}"]),
        ("{run: 'true'}", ["--target", "exec:env API_TOKEN=Lq7open 'quote"]),
    ],
)
def test_a_refusal_quotes_none(tmp_path, params, arguments):
    (tmp_path / "bad.yaml").write_text(f"benchmarks:\n- scenario: command\n  params: {params}\n")
    options = api.Options(**{"overrides" if "--set" in arguments else "targets": arguments[1:]})
    with pytest.raises(api.UsageError) as refusal:
        api.make_plan(tmp_path / "bad.yaml", options)
    told = "\n".join(map(str, (refusal.value, *refusal.value.problems)))
    assert leaks(told) == [] and "***" in told


def test_commands_without_a_spec_file_show_none(tmp_path):
    launcher = "exec:sh -c 'echo $0 >&2; exit 1' API_TOKEN=Lq7launcher"
    command = shlex.join(["true", "x" * 100, "db://ann:Lq7Lq7Lq7Lq7Lq7@db"])
    rows = [{"command": "db://ann:Lq7imported@db", "times": [1, 2], "mean": 1.5, "stddev": 0.5}]
    (tmp_path / "hyperfine.json").write_text(json.dumps({"results": rows}))
    for arguments in (
        ["doctor", "--target", launcher],
        ["deploy", launcher],
        ["time", command, "--repeats", 1, "--json"],
        ["import", tmp_path / "hyperfine.json", "--json"],
    ):
        done = benchctl(*arguments, expect=(0, 3))
        assert leaks(done.stdout + done.stderr) == [] and "***" in done.stdout + done.stderr


def test_what_cannot_be_meant_is_told(tmp_path, caplog):
    def spec(value):
        params = {"run": "true", "env": {"API_TOKEN": value}}
        return write_spec(tmp_path, {"scenario": "command", "params": params, "repeats": 1})

    with pytest.raises(api.UsageError, match="API_TOKEN is a report's mask"):
        api.make_plan(spec("***"))
    api.run(spec("${MINE}"))
    assert "write {env:MINE}" in caplog.text and "looks like a secret" not in caplog.text


def test_values_that_are_masked_alike_stay_apart_and_a_new_token_keeps_the_history(tmp_path):
    def plan(first):
        arms = {name: {"env": {"TOKEN": value}} for name, value in (("a", first), ("b", "Lq7two"))}
        benchmark = {"scenario": "command", "params": {"run": "true"}, "arms": arms}
        return api.make_plan(write_spec(tmp_path, benchmark))

    masked, true = (p.benchmarks[0].cases[0].params for p in (plan("x"), revealed(plan("x"))))
    assert [params["env"]["TOKEN"] for params in true.values()] == ["x", "Lq7two"]
    assert masked == plan("Lq7new").benchmarks[0].cases[0].params and masked["a"] != masked["b"]


def test_no_shipped_spec_has_anything_masked():
    for path in Path(ROOT, "specs").glob("*.yaml"):
        assert api.mask_spec(text := path.read_text(encoding="utf-8")) == text
