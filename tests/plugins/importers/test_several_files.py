import json

import pytest

from benchctl import ImportOptions, Store, import_files
from tests.support import benchctl, benchctl_json, row


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for arm, base in (("old", 20), ("new", 10)):
        for number in (1, 2, 10):
            save(f"{arm}{number}.json", data=[base + number, base + number, 99])


def save(path, name="sort", commit="a" * 40, **stats):
    document = {"benchmarks": [{"name": name, "stats": stats}], "commit_info": {"id": commit}}
    with open(path, "w", encoding="utf-8") as file:
        json.dump(document, file)


def messages(result):
    return " ".join(caveat.message for caveat in result.caveats)


def test_each_file_is_a_repeat_of_its_arm():
    result = benchctl_json("import", "--arm", "old=old*.json", "--arm", "new=new*.json")
    assert row(result, arm="old")["repeats"] == [21, 22, 30]
    versus = row(result, arm="new")["versus"]
    assert (versus["baseline"], versus["paired"]) == ("old", False)
    assert versus["difference"] == pytest.approx(-10)
    assert (result["name"], result["git"]["commit"]) == ("old-vs-new", "a" * 40)
    assert len(Store().ids()) == 1


def test_one_arm_gives_a_value_with_an_interval():
    done = benchctl("import", "--arm", "it=old1.json", "--arm", "it=old2.json")
    assert done.stdout.startswith("Read 2 files as pytest-benchmark: it from 2 files, each file a")
    only = row(benchctl_json("show"), arm="it")
    assert only["interval"][0] < only["value"] == 21.5 < only["interval"][1]


def test_summaries_are_repeats_without_samples():
    for number in (1, 2, 3):
        save(f"saved{number}.json", median=number, mean=9, rounds=10)
    [result] = import_files([], arms={"it": "saved*"})
    only = result.row()
    assert (only.repeats, only.samples.n, only.samples.stdev) == ([1, 2, 3], 30, None)
    assert only.interval is not None


def test_one_file_for_each_arm_keeps_its_processes(tmp_path):
    for arm, times in (("a", [1, 2, 3]), ("b", [4, 5])):
        (tmp_path / arm).write_text(json.dumps({"results": [{"command": arm * 2, "times": times}]}))
    [result] = import_files([], ImportOptions(baseline="y"), arms={"x": "a", "y": "b"})
    assert [(r.arm, r.repeats) for r in result.results] == [("y", [4, 5]), ("x", [1, 2, 3])]


def test_the_files_own_arms_stay_or_become_cases(tmp_path):
    for number, name in enumerate(("a1", "a2", "b1", "b2")):
        (tmp_path / name).write_text(f"plain_s,sealed_s\n1{number}.5,2{number}.5\n")
    [kept] = import_files([], arms={"all": "[ab]?"})
    assert kept.row(arm="sealed").repeats == [20.5, 21.5, 22.5, 23.5]
    assert kept.row(arm="sealed").versus.paired
    [nested] = import_files([], arms={"a": "a?", "b": "b?"})
    assert nested.row(arm="b", case={"arm": "sealed"}).repeats == [22.5, 23.5]


def test_files_that_are_unlike_repeats_are_named():
    save("old3.json", commit="b" * 40, data=[22, 22, 99])
    save("new3.json", name="other", data=[1])
    [result] = import_files([], arms={"old": "old*", "new": "new*"})
    for words in ("different commits", "old3.json has the very figures", "Some files lack"):
        assert words in messages(result)
    assert result.git.commit is None


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--arm", "old"], "is not like old="),
        (["--arm", "a=none*"], "no file matches 'none*'"),
        (["--arm", "a=*.json", "--arm", "b=new*"], "is named twice"),
        (["--arm", "a=old1.json", "old2.json"], "old2.json belongs to no arm"),
        (["--arm", "a=old*", "--arm", "b=t.csv"], "must have one format"),
        (["--arm", "a=old*", "--arm", "b=other"], "no benchmark in common"),
        ([], "Missing argument"),
    ],
)
def test_what_cannot_be_one_run_is_refused(tmp_path, arguments, words):
    (tmp_path / "t.csv").write_text("a_ms\n1\n")
    save("other", name="other", data=[1])
    assert words in benchctl("import", *arguments, expect=2).stderr
    assert Store().ids() == []
