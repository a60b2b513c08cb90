"""Which revisions a run compares, and how they are checked out and built."""

import os
import shlex
import shutil
import signal
import subprocess
import time

import pytest

import benchctl as api
from benchctl_worker.agent import shelf
from tests.core.revisions.projects import Project, codes, relative
from tests.support import BENCHCTL, benchctl, benchctl_json, need_program
from tests.toy import write_spec


def against(spec, name="HEAD", **options):
    return api.run(spec, api.Options(against=name, **options))


def near(share):
    return pytest.approx(share, abs=0.005)


def test_the_working_tree_is_set_against_the_merge_base_and_left_alone(project):
    fork = project.commit({"cost": 1}, "The fork")
    project.git("branch", "feature")
    project.commit({"cost": 5})
    project.git("switch", "--quiet", "feature")
    head = project.commit({"cost": 1.2})
    project.write({"cost": 1.3})
    project.git("add", "cost")
    project.write({"cost": 1.5})
    spec = project.stated_spec()
    before = project.state()
    result = against(spec, "main")
    assert relative(result) == near(0.5)
    base, change = result.revisions.values()
    assert (base.commit, base.subject, change.commit, change.dirty) == (
        fork,
        "The fork",
        head,
        True,
    )
    assert {p: v for p, v in project.state().items() if "__pycache__" not in p.parts} == before
    assert relative(against(spec, "main", revision="feature")) == near(1.2 / 5 - 1)


def test_a_threshold_is_a_budget_and_the_answer_names_the_revisions(project):
    first, _ = project.history([1, 1.1])
    spec = project.stated_spec()
    text = benchctl("run", spec, "--against", "HEAD~1", "--threshold", "5%", expect=1).stdout
    assert f"base: {first[:10]} Commit 0" in text and "Verdict: fail" in text
    benchctl("run", spec, "--against", "HEAD~1", "--threshold", "15%")
    assert "nothing to compare" in benchctl("run", spec, "--threshold", "5%", expect=2).stderr


def test_arms_become_cases_and_keep_their_own_limits(project):
    project.history([1, 2])
    arms = {"plain": {}, "sealed": {"factor": 10}}
    budgets = [
        {"metric": "time", "max": "5 s", "arm": "plain"},
        {"metric": "time", "max_overhead": "5%"},
    ]
    result = against(project.stated_spec({"arms": arms, "budgets": budgets}), "HEAD~1")
    assert [(r.case, r.arm, round(r.value)) for r in result.results] == [
        ({"arm": "plain"}, "base", 1),
        ({"arm": "plain"}, "change", 2),
        ({"arm": "sealed"}, "base", 10),
        ({"arm": "sealed"}, "change", 20),
    ]
    assert [(b.case, b.arm, b.verdict) for b in result.budgets] == [
        ({"arm": "plain"}, "change", "pass")
    ]


def test_without_against_the_same_spec_measures_one_revision(project):
    project.history([1, 2])
    spec = project.stated_spec({"budgets": [{"metric": "time", "max_overhead": "5%"}]})
    assert round(api.run(spec).row().value) == 2
    assert round(api.run(spec, api.Options(revision="HEAD~1")).row().value) == 1
    assert against(spec, "HEAD~1").verdict == "fail"


def test_arms_are_alike_in_path_length_and_hash_seed(project):
    project.history([1, 2])
    result = against(project.stated_spec(build="pwd | wc -c > cost"), "HEAD~1")
    assert relative(result) == near(0)
    seeds = [trial.header.notes["hash_seed"] for *_, trial in api.Store().open().trials()]
    assert seeds[::2] == seeds[1::2] and len(set(seeds)) == 3


def test_builds_are_cached_by_content_and_by_toolchain(project, tmp_path, monkeypatch):
    project.history([1, 2])
    log = tmp_path / "builds.log"
    spec = project.stated_spec(build=f"cat cost >> {log}")
    project.git("add", "stated_plugin.py", "stated_measure.py")
    project.commit({})
    assert "Building base" in benchctl("run", spec, "--against", "HEAD~2").stderr
    project.commit({}, "Nothing at all")
    assert "Building" not in benchctl("run", spec, "--against", "HEAD~3").stderr
    assert "identical" in codes(against(spec, "HEAD~1"))
    assert log.read_text() == "12"
    monkeypatch.setenv("CFLAGS", "-O0")
    against(spec, "HEAD~3")
    assert log.read_text() == "1212"


def test_a_failed_build_shows_the_end_of_its_log_once(project, tmp_path):
    first, _ = project.history(["oops", 2])
    build = f"echo >> {tmp_path}/tries; seq 100; grep -q 2 cost || {{ echo no rule; exit 2; }}"
    spec = project.stated_spec({"sweep": {"factor": [1, 2]}}, build=build)
    said = benchctl("run", spec, "--against", "HEAD~1", expect=3).stderr
    assert first[:10] in said and "100\nno rule" in said and "\n50\n" not in said
    assert "  no rule\n  It runs in a fresh checkout." in benchctl("show").stdout
    assert (tmp_path / "tries").read_text() == "\n"
    assert "\n50\n" in api.Store().open().logs()["build"].read_text()
    slow = project.stated_spec(build="sleep 600", timeout="200 ms")
    assert "took over 200 ms" in against(slow).problems[0].message


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_kill_leaves_no_half_built_revision_in_use(project, tmp_path, how):
    project.history([1, 2])
    gate = tmp_path / "gate"
    hang_once = f"[ -e {gate} ] || {{ touch {gate}; sleep 600; }}"
    build = f"mv cost whole; echo 99 > cost; {hang_once}; mv whole cost"
    spec = project.stated_spec(build=build)
    before = project.state()
    with subprocess.Popen([*BENCHCTL, "run", spec, "--against", "HEAD~1"]) as controller:
        while not gate.exists():
            assert controller.poll() is None
            time.sleep(0.02)
        controller.send_signal(how)
    assert {p: v for p, v in project.state().items() if "__pycache__" not in p.parts} == before
    project.write({"cost": 7})
    resumed = benchctl_json("run", "--resume", "latest")
    assert [round(row["value"]) for row in resumed["results"]] == [1, 2]


def test_submodules_follow_their_revision_and_their_working_tree(project, tmp_path):
    library = Project(tmp_path / "library")
    old, new = library.history([1, 2])
    project.git("submodule", "--quiet", "add", library.root, "vendor/the library")
    inner = Project(project.root / "vendor/the library")
    for commit in (old, new):
        inner.git("checkout", "--quiet", commit)
        project.git("add", "--all")
        project.commit({})
    spec = project.stated_spec({"params": {"file": "{checkout}/vendor/the library/cost"}})
    assert relative(against(spec, "HEAD~1")) == near(1)
    inner.write({"cost": 3})
    assert relative(against(spec)) == near(0.5)
    project.git("submodule", "--quiet", "deinit", "--force", "--all")
    assert relative(against(spec, "HEAD~1", revision="HEAD")) == near(1)


def test_a_checkout_has_all_that_is_committed_and_the_benchmarks_files(project):
    (project.root / "link").symlink_to("cost")
    project.git("add", "link")
    project.commit({"cost": 1, ".gitattributes": "cost export-ignore", ".gitignore": "ignored"})
    project.write({"cost": 2, "bench/make.sh": "cp link result", "ignored": ""})
    benchmark = {"params": {"file": "{checkout}/result"}}
    build = "sh bench/make.sh; [ ! -e ignored ]"
    assert "files" in against(project.stated_spec(benchmark, build=build)).problems[0].remedy
    assert relative(against(project.stated_spec(benchmark, build=build, files=["bench"]))) == near(
        1
    )


def test_a_linked_worktree_is_a_project_too(project, tmp_path):
    project.history([1, 2])
    project.git("worktree", "add", "--quiet", tmp_path / "linked")
    linked = Project(tmp_path / "linked")
    linked.write({"cost": 3})
    assert relative(against(linked.stated_spec())) == near(0.5)


@pytest.mark.parametrize("name", ["main", "origin/main", "HEAD~1"])
def test_the_advice_for_a_shallow_clone_mends_it(project, tmp_path, name):
    project.history([1])
    project.git("switch", "--quiet", "--create", "feature")
    project.history([2])
    project.git("clone", "--quiet", "--depth=1", project.root.as_uri(), tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    spec = clone.stated_spec()
    with pytest.raises(api.UsageError, match="shallow") as refusal:
        against(spec, name)
    clone.git(*shlex.split(refusal.value.remedy.splitlines()[0])[2:], "--quiet")
    assert relative(against(spec, name)) == near(1)


def test_mistakes_are_named(project, tmp_path):
    spec = project.stated_spec()

    def said(name, spec=spec):
        return benchctl("check", spec, f"--against={name}", cwd=tmp_path, expect=2).stderr

    assert "has no commits" in said("main")
    project.history([1])
    assert "Did you mean 'main'" in said("mian")
    assert "no revision '--output=x'" in said("--output=x")
    assert "--against is empty" in said("")
    plain = write_spec(
        project.root, {"scenario": "command", "params": {"run": "true"}}, name="plain"
    )
    assert "every revision would run the same code" in said("HEAD", plain)
    assert "need a git repository" in said("HEAD", shutil.copy(plain, tmp_path))
    assert "from the repository's root" in said("HEAD", project.stated_spec(python_path="../src"))


def compiled_spec(project, build):
    need_program("cc")
    printed = {"cost": {"regex": r"(\d+)", "unit": "ms", "better": "lower"}}
    params = {"run": "{checkout}/tool", "metrics": printed, "iterations": 1}
    benchmark = {"scenario": "command", "params": params, "repeats": 3}
    return write_spec(project.root, benchmark, project={"build": build})


def tool(cost):
    # It varies a little with the hash seed, since a change with no spread cannot be tested.
    source = """#include <stdio.h>
#include <stdlib.h>
volatile int layout = SEED;
int main(void) { printf("%ld", COST * 1000 + atol(getenv("PYTHONHASHSEED")) % 997); }"""
    return {"tool.c": source.replace("COST", str(cost))}


def test_compiled_builds_say_whether_layout_could_explain_a_change(project):
    spec = compiled_spec(project, "cc -DSEED=0 -o tool tool.c")
    project.commit(tool(100))
    project.write({"README": "Words."})
    result = against(spec)
    assert "byte for byte" in next(c.message for c in result.caveats if c.code == "identical")
    assert result.benchmarks[0].cases[0].proven == ["tool"]
    project.write(tool(104))
    result = against(spec)
    assert relative(result, metric="cost") == near(0.04)
    assert "layout" in codes(result) and "identical" not in codes(result)
    seeded = against(compiled_spec(project, "cc -DSEED={seed} -o tool tool.c"))
    assert not {"layout", "identical"} & codes(seeded)
    assert len({trial.header.build.binaries for *_, trial in api.Store().open().trials()}) == 6
    unused = against(compiled_spec(project, ": {seed}; cc -DSEED=0 -o tool tool.c"))
    assert "did not change" in next(c.remedy for c in unused.caveats if c.code == "layout")


def test_the_cache_drops_what_is_old_or_over_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr(shelf, "MOST_BYTES", 250)
    hours = {"ancient": 400, "older": 3, "old": 2, "in use": 0.5, "new": 0}
    shelves = {name: shelf.Shelf(str(tmp_path), name) for name in hours}
    folders = {}
    for name, place in shelves.items():
        with place.workplace() as folders[name]:
            (folders[name] / "file").write_bytes(bytes(80))
            place.publish(folders[name], name)
    for name, folder in folders.items():
        os.utime(folder, (time.time() - 3600 * hours[name],) * 2)
    shelf.prune(tmp_path / "builds")
    assert [name for name, folder in folders.items() if folder.exists()] == ["old", "in use", "new"]
    assert [place.find() for place in shelves.values()] == [None, None, "old", "in use", "new"]
