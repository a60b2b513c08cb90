"""Finding the commits at which a metric changed."""

import pytest

import benchctl as api
from tests.support import benchctl, benchctl_json


def bisect(spec, commits, **options):
    return api.bisect(spec, f"{commits[0]}..{commits[-1]}", **options)


def test_two_steps_are_found_and_each_is_confirmed_against_its_parent(project):
    commits = project.history([1] * 3 + [1.5] * 4 + [1.35] * 2)
    found = benchctl_json("bisect", project.stated_spec(), f"{commits[0]}..main")
    assert found["outcome"] == "found"
    assert [
        (s["commit"], s["candidates"], s["change"], round(s["relative"], 1)) for s in found["steps"]
    ] == [
        (commits[3], [commits[3]], "worse", 0.5),
        (commits[7], [commits[7]], "better", -0.1),
    ]
    store = api.Store()
    assert sorted(step["run"] for step in found["steps"]) == store.ids()
    confirming = store.open(found["steps"][0]["run"]).result()
    assert [revision.commit for revision in confirming.revisions.values()] == commits[2:4]
    assert not list((store.folder / "bisections").iterdir())
    assert not api.load_history().series


def test_a_flat_history_and_a_step_under_the_threshold_are_no_change(project):
    commits = project.history([1, 1, 1.01, 1.01])
    spec = project.stated_spec()
    assert "No change" in benchctl("bisect", spec, f"{commits[0]}..").stdout
    assert [step.commit for step in bisect(spec, commits, threshold=0.005).steps] == [commits[2]]


def test_commits_that_do_not_build_or_run_are_stepped_round(project):
    commits = project.history([1, 1, "unbuildable", "crashes", 2, 2])
    spec = project.stated_spec(build="! grep unbuildable cost")
    found = bisect(spec, commits)
    [step] = found.steps
    assert (found.outcome, step.commit, step.candidates) == ("found", None, commits[2:5])
    assert set(found.skipped) == set(commits[2:4])
    text = api.Registry.installed().report_formats["terminal"].render_bisection(found)
    assert "One of these 3" in text and "Commit 4 (Tester" in text
    assert "an end of the range" in benchctl("bisect", spec, f"{commits[2]}..main", expect=3).stderr


def test_a_gradual_change_blames_no_commit(project):
    commits = project.history([1.008**n for n in range(6)])
    found = bisect(project.stated_spec(), commits, threshold=0.03)
    assert found.outcome == "inconclusive"
    assert [(step.commit, step.reason) for step in found.steps] == [(None, "spread")]


def test_a_merge_is_blamed_for_its_branch(project):
    [first] = project.history([1])
    project.git("switch", "--quiet", "--create", "side")
    project.commit({"cost": 2})
    project.git("switch", "--quiet", "main")
    project.commit({"other": ""})
    project.git("merge", "--quiet", "--no-edit", "side")
    merge = project.git("rev-parse", "HEAD")
    assert [step.commit for step in bisect(project.stated_spec(), [first, merge]).steps] == [merge]


def test_each_benchmark_has_its_own_culprit(project):
    commits = [project.commit({"cost": 1 + (n > 0), "other": 1 + (n > 1)}) for n in range(3)]
    other = {"name": "other", "params": {"file": "{checkout}/other"}}
    found = bisect(project.stated_spec({}, other), commits)
    assert [(s.benchmark, s.commit) for s in found.steps] == [
        ("stated", commits[1]),
        ("other", commits[2]),
    ]


def test_it_goes_on_after_an_interruption(project):
    commits = project.history([1, 1, 1, 2, 2])
    spec, started = project.stated_spec(), []

    def stop_at_the_confirmation(line):
        if line.startswith("Confirming"):
            raise KeyboardInterrupt

    def note(event):
        if isinstance(event, api.RunStarted):
            started.append([commits.index(r.commit) for r in event.plan.project.revisions.values()])

    with pytest.raises(KeyboardInterrupt):
        bisect(spec, commits, on_progress=stop_at_the_confirmation, listeners=[note])
    assert started == [[0, 4], [0, 2, 4], [2, 3, 4]]
    assert bisect(spec, commits, listeners=[note]).steps[0].commit == commits[3]
    assert started[3:] == [[2, 3], [0, 2], [3, 4]]


@pytest.mark.parametrize(
    ("span", "said"),
    [("main", "not a range"), ("HEAD~1...HEAD", "not a range"), ("HEAD..HEAD~1", "HEAD~1..HEAD")],
)
def test_a_wrong_range_is_named(project, span, said):
    project.history([1, 1])
    assert said in benchctl("bisect", project.stated_spec(), span, expect=2).stderr
