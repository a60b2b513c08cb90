"""Arms measure the code that was meant, or say that they did not."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

import benchctl as api
from tests.support import need_program
from tests.toy import write_spec

BENCH = "import parsing\ndef run(): return parsing.VERSION\n"
BUDGETS = [{"metric": "time", "max_overhead": "100000%"}]


@pytest.fixture
def files(tmp_path):
    def write(texts):
        for name, text in texts.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    return write


@pytest.fixture
def run(tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")

    def run(params, arms, listeners=(), scenario="python.call", repeats=2):
        benchmark = {"scenario": scenario, "repeats": repeats, "params": params, "arms": arms}
        spec = write_spec(tmp_path, benchmark | {"budgets": BUDGETS})
        return api.run(spec, listeners=listeners)

    return run


@pytest.fixture
def venvs(tmp_path, files):
    def make(installed):
        python = "Scripts/python.exe" if os.name == "nt" else "bin/python"
        for arm in ("old", "new"):
            venv.create(tmp_path / arm, symlinks=os.name != "nt")
            [site] = (tmp_path / arm).glob("[Ll]ib/**/site-packages")
            files({site / name: text.format(arm=arm) for name, text in installed.items()})
        return {arm: {"python": f"{arm}/{python}"} for arm in ("old", "new")}

    return make


def codes(result):
    return {caveat.code for caveat in result.caveats}


def loaded(result, name="parsing"):
    return {arm: at[name] for arm, at in result.benchmarks[0].cases[0].loaded.items()}


def paths(old, new):
    return {"old": {"env": {"PYTHONPATH": old}}, "new": {"env": {"PYTHONPATH": new}}}


def after_first_repeat(action):
    return [lambda event: isinstance(event, api.RepeatFinished) and event.repeat == 0 and action()]


def test_a_benchmarks_folder_does_not_shadow_what_an_arm_has_installed(run, files, venvs, tmp_path):
    files({"bench.py": BENCH, "parsing/__init__.py": "raise ImportError('the working tree')"})
    result = run({"call": "bench.py:run"}, venvs({"parsing/__init__.py": "VERSION = '{arm}'"}))
    assert all(Path(path).is_relative_to(tmp_path / arm) for arm, path in loaded(result).items())
    assert result.problems == [] and "same-code" not in codes(result)


@pytest.mark.parametrize("editable", [False, True])
def test_interpreters_that_load_the_same_files_do_not_pass(run, files, venvs, tmp_path, editable):
    files({"bench.py": BENCH, "parsing/__init__.py": "VERSION = 1"})
    result = run({"call": "bench.py:run"}, venvs({"a.pth": str(tmp_path)} if editable else {}))
    assert set(loaded(result).values()) == {str(tmp_path / "parsing")}
    assert "same-code" in codes(result)
    assert (result.verdict, result.row(arm="new").versus.change) == ("inconclusive", "unclear")


def test_pythonpath_starts_at_the_specs_folder_and_comes_first(run, files, tmp_path):
    files({f"{arm}/src/parsing.py": f"VERSION = '{arm}'" for arm in ("old", "new")})
    files({"bench.py": BENCH, "parsing.py": "raise ImportError('the working tree')"})
    result = run({"call": "bench.py:run"}, paths("old/src", "new/src"))
    assert loaded(result) == {a: str(tmp_path / a / "src/parsing.py") for a in ("old", "new")}
    assert "same-code" not in codes(result)


def test_a_mistyped_pythonpath_is_named(run, files, tmp_path):
    files({"bench.py": BENCH, "parsing.py": "VERSION = 1", "new/parsing.py": "VERSION = 2"})
    with pytest.raises(api.UsageError, match="no file 'odl'"):
        run({"call": "bench.py:run"}, paths("odl", "new"))
    # Only the target knows whether it has an absolute one.
    result = run({"call": "bench.py:run"}, paths(str(tmp_path / "odl"), "new"))
    assert "odl, which does not exist" in result.problems[0].message
    assert result.verdict != "pass"


def test_a_pythonpath_that_holds_nothing_of_the_code_does_not_pass(run, files):
    files({"bench.py": BENCH, "parsing.py": "VERSION = 1", "new/parsing.py": "VERSION = 2"})
    files({"old/src/parsing.py": "VERSION = 0"})
    result = run({"call": "bench.py:run"}, paths("old", "new"))
    assert "same-code" in codes(result) and result.verdict == "inconclusive"


def test_a_commands_mistyped_pythonpath_is_named(run):
    result = run({"run": [sys.executable, "-c", ""]}, paths("odl", "."), scenario="command")
    assert "odl, which does not exist" in result.problems[0].message


@pytest.mark.parametrize("init", [{"pkg/__init__.py": "", "pkg/sub/__init__.py": ""}, {}])
def test_a_file_may_use_relative_imports(run, files, init):
    module = "from ..top import A\nfrom . import near\ndef f(): assert A + near.B == 3"
    files(init | {"pkg/top.py": "A = 1", "pkg/sub/near.py": "B = 2", "pkg/sub/mod.py": module})
    assert run({"call": "pkg/sub/mod.py:f"}, {"old": {}, "new": {}}).problems == []


@pytest.mark.parametrize("edited", ["bench.py", "parsing.py"])
def test_an_edit_during_the_run_is_caught(run, files, tmp_path, edited):
    need_program("git")
    texts = {"bench.py": BENCH, "parsing.py": "VERSION = 1"}
    files(texts | {".gitignore": "*\n!*.py\n"})
    git = ["git", "-C", tmp_path, "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "First"]):
        subprocess.run(git + words, check=True)
    edit = after_first_repeat(lambda: files({edited: texts[edited] + "\nFASTER = True\n"}))
    result = run({"call": "bench.py:run"}, {"old": {}, "new": {}}, edit, repeats=3)
    assert f"{edited} changed while" in result.problems[0].message
    assert (result.status, result.git.dirty) == ("failed", True) and result.verdict != "pass"


def test_a_commands_script_is_watched_too(run, files, tmp_path):
    need_program("sh")
    files({"job.sh": "true"})
    os.utime(tmp_path / "job.sh", (0, 0))
    edit = after_first_repeat(lambda: files({"job.sh": "true; true"}))
    result = run({"run": "sh job.sh"}, {"old": {}, "new": {}}, edit, "command")
    assert "job.sh changed while" in result.problems[0].message


def test_isolate_gives_each_arm_its_own_process(run, files):
    files({"bench.py": "SEEN = set()\ndef run(arm):\n SEEN.add(arm)\n assert len(SEEN) == 1"})
    arms = {arm: {"args": [arm]} for arm in ("old", "new")}
    assert run({"call": "bench.py:run"}, arms).problems
    assert run({"call": "bench.py:run", "isolate": True}, arms).problems == []


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("{'a': 1, 'b': {2, 3}}", "{'b': {3, 2}, 'a': 1.0}", "pass"),
        ("0.1 + 0.2", "0.3", "pass"),
        ("list(range(5000))", "list(range(4999))", "fail"),
        ("__import__('os').urandom(9)", "b''", "inconclusive"),
    ],
)
def test_same_result(run, files, old, new, verdict):
    files({"bench.py": f"def old(): return {old}\ndef new(): return {new}"})
    arms = {arm: {"call": f"bench.py:{arm}"} for arm in ("old", "new")}
    result = run({"same_result": True, "gc": False}, arms)
    assert [budget.verdict for budget in result.budgets if not budget.limit] == [verdict]
