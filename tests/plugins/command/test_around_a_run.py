"""A run's exit code, input and clean-up, and the metrics that it prints."""

import sys

import pytest

import benchctl as api
from benchctl_plugins.command.scenario import CommandParams
from tests.toy import write_spec

posix = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX programs")
LINES = {"lines": {"regex": r"(\d+)", "unit": "count", "better": "higher"}}


@pytest.fixture
def run(tmp_path):
    (tmp_path / "three words.txt").write_text("otter\nheron\nvole\n")

    def run(params, **more):
        benchmark = {"scenario": "command", "repeats": 1, "params": {"iterations": 2, **params}}
        return api.run(write_spec(tmp_path, benchmark | more))

    return run


def caveats(result, code):
    return [caveat.message for caveat in result.caveats if caveat.code == code]


@posix
def test_another_exit_code_fails_with_the_way_to_accept_it(run):
    search = {"run": "grep -c walrus 'three words.txt'"}
    assert "`exit_codes: [0, 1]`" in run(search).problems[0].remedy
    accepted = run({**search, "exit_codes": [0, 1]})
    assert accepted.problems == [] and not caveats(accepted, "exit-codes-differ")
    assert "code 0" in run({"run": "true", "exit_codes": [1]}).problems[0].message
    assert run({"run": "false", "prepare": "false", "exit_codes": [1]}).problems


@posix
def test_arms_that_end_differently_are_named(run):
    result = run({"exit_codes": [0, 1]}, arms={"old": {"run": "true"}, "new": {"run": "false"}})
    assert "old with 0; new with 1" in caveats(result, "exit-codes-differ")[0]


@posix
@pytest.mark.parametrize("env", [{}, {"NOT.FOR.SH": "1"}])
def test_every_run_reads_its_input_from_the_start(run, env):
    params = {"run": "wc -l", "stdin": "{n} words.txt", "metrics": LINES, "env": env}
    samples = run(params, sweep={"n": ["three"]}).row(metric="lines").samples
    assert (samples.min, samples.max) == (3, 3)


@posix
def test_an_input_must_exist_unless_prepare_makes_it(run):
    with pytest.raises(api.UsageError, match="no file 'new'"):
        run({"run": "cat", "stdin": "new"})
    assert "for `stdin`" in run({"run": "cat", "stdin": "."}).problems[0].message
    made = {"run": "wc -l", "stdin": "new", "prepare": "cp 'three words.txt' new", "metrics": LINES}
    assert run(made).row(metric="lines").value == 3


@posix
def test_cleanup_follows_every_run_untimed_even_a_failed_one(run, tmp_path):
    result = run({"run": "mkdir out", "cleanup": ["sh", "-c", "rmdir out; sleep 0.1"]})
    assert result.problems == [] and result.row(metric="time").samples.min < 0.1
    failed = run({"run": "mkdir out; exit 4", "cleanup": "rmdir out; false", "shell": True})
    assert "code 4" in failed.problems[0].message and not (tmp_path / "out").exists()


@pytest.mark.parametrize("operator", ["<", ">", "|", ">>", "2>", "2>&1", "&&", ">/dev/null"])
@pytest.mark.parametrize("name", ["run", "prepare", "cleanup"])
def test_an_operator_in_an_argument_list_is_refused(run, name, operator):
    with pytest.raises(api.UsageError, match="shell: true") as refusal:
        run({"run": "true", "shell": True, name: ["cat", operator, "file"]})
    assert ("`stdin`" in str(refusal.value)) == ((name, operator) == ("run", "<"))


@posix
def test_what_only_looks_like_an_operator_is_an_argument(run):
    assert run({"run": ["echo", "<b>", "a|b", ";", "{x}"], "x": "<"}).problems == []
    assert CommandParams.model_validate({"run": ["expr", "1", "<", "2"]})  # as stored earlier


@posix
def test_a_printed_metric_can_be_the_main_one(tmp_path):
    params = {
        "run": "echo {n}",
        "iterations": 1,
        "metrics": {"lines": LINES["lines"] | {"main": True}},
    }
    arms = {"old": {"n": 100}, "new": {"n": 50}}
    spec = write_spec(
        tmp_path, {"scenario": "command", "repeats": 3, "params": params, "arms": arms}
    )
    result = api.run(spec, api.Options(threshold="5%"))
    assert result.results[0].metric == "lines"
    assert result.row(arm="new", metric="lines").versus.change == "worse"
    assert [(budget.metric, budget.verdict) for budget in result.budgets] == [("lines", "fail")]


@posix
@pytest.mark.parametrize(
    ("printed", "match", "value", "said"),
    [
        ("read 3\nwrite 4\n", None, 4, '2 different lines, from "read 3" to "write 4"'),
        ("3 of 4\n", None, 4, '2 times in the line "3 of 4"'),
        ("read 3\nread 3\n", None, 3, None),
        ("read 3\nwrite 4\n", "first", 3, None),
        ("read 3\nwrite 4\n", "last", 4, None),
    ],
)
def test_a_regex_with_several_matches_says_so(run, printed, match, value, said):
    metrics = {"lines": LINES["lines"] | {"match": match}}
    result = run({"run": ["printf", printed], "metrics": metrics})
    assert result.row(metric="lines").value == value
    assert [said in message for message in caveats(result, "several-matches")] == [True] * bool(
        said
    )
