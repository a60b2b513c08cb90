import pytest

from benchctl_spec.errors import SpecError
from benchctl_spec.load import load_spec
from tests.bench_spec.scenarios import SCENARIOS, load, one, problems

ARMS = "arms: {a: {}, b: {security: padded}}\n"


def pointed_at(problem):
    return problem.source[problem.column - 1 :]


def test_an_error_shows_its_place_its_line_and_a_caret(tmp_path):
    with pytest.raises(SpecError) as caught:
        load(tmp_path, one("params: {chanels: 4}"))
    assert str(caught.value).splitlines() == [
        f"{tmp_path / 'spec.yaml'}:3:14: unknown parameter 'chanels' of demo.stream; "
        "did you mean 'channels'?",
        "        params: {chanels: 4}",
        "                 ^",
    ]


def test_all_errors_come_at_once_and_each_only_once(tmp_path):
    body = """
        parms: {duration: 30, rate: 0 Hz}
        sweep: {channels: [1, 2, 3]}
        arms: {a: {}, b: {security: seeled}}
        repeats: true
        budgets: [{metric: latncy, max: 1 ms}]
        quick: {params: {size: 1 s}}
    """
    assert [p.line for p in problems(tmp_path, one(body))] == [3, 3, 3, 5, 6, 7, 8]


@pytest.mark.parametrize(
    ("body", "at", "words"),
    [
        ("params: {duration: 30}", "30", "ambiguous without a unit: write 30 s or 30 ms"),
        ("params: {rate: 1,000 Hz}", "1,000", "write 1000 Hz or 1.000 Hz"),
        ("params: {duration: 0,5 s, channels: 2}", "0,5", "write 0.5 s"),
        ("params:\n  channels: 1,000", "1,000", "ambiguous"),
        ("params: {chunk: '1,000'}", "'1,000", "ambiguous"),
        ("params: {channels: 1.000}", "1.000", "ambiguous"),
        ("sweep: {channels: [1,000, 4]}", "1,000", "ambiguous"),
        ("sweep: {channels: [1,500, 2]}", "1,500", "ambiguous"),
        ("params: {gaps: [0,5 s]}", "0,5", "ambiguous"),
        ("params: {channels: true}", "true", "expected an integer"),
        ("params: {channels: 1.5}", "1.5", "expected an integer"),
        ("params: {channels: }", "", "found nothing"),
        ("params: {channels: 0}", "0", "must be at least 1"),
        ("params: {cap: -1 MB/s}", "-1", "must be more than 0 B/s"),
        ("params: {size: 1.5 B}", "1.5", "whole number of bytes"),
        ("params: {rate: 5 ms}", "5 ms", "is a duration"),
        ("params: {rounds: 13}", "13", "one of 8, 12, 20"),
        ("params: {security: seeled}", "seeled", "did you mean 'sealed'"),
        ("params: {gaps: [1 s, soon]}", "soon", "expected a duration"),
        ("params: {channels:4}", "channels", "space after the colon"),
        ("params: {repeats: 4}", "repeats", "key of the benchmark"),
        ("params: {warmup: 1 min}", "params", "warmup must be shorter"),
        ("params: {channels: 1, channels: 2}", "channels: 2", "duplicate key"),
        ("params: [channels]", "[", "expected `name: value` pairs"),
        ("params: {version: !!python/name:os.system x}", "!!", "no YAML tags"),
        ("sweep: {channels: 4}", "4", "takes a list"),
        ("sweep: {channels: []}", "[]", "empty list"),
        ("sweep: {rate: [1 kHz, 1000 Hz]}", "1000", "already in the sweep"),
        (ARMS + "sweep: {security: [none]}", "security", "both swept and set"),
        (ARMS + "quick: {params: {security: none}}", "security", "the arms vary"),
        (ARMS + "against: {b: c}", "c", "one of a, b"),
        (ARMS + "against: {b: b}", "b}", "itself"),
        ("quick: {params: {channels: 0}}", "0", "at least 1"),
        ("quick: {arms: {}}", "arms", "unknown key"),
        ("repeats: 0", "0", "from 1"),
        ("time_limit: 0 s", "0", "more than 0"),
        ("targets: {inlte: local}", "inlte", "did you mean 'inlet'"),
        ("budgets: {metric: latency}", "{", "expected a list"),
        ("budgets: [{metric: latency}]", "{", "needs a limit"),
        ("budgets: [{max: 1 s}]", "{", "'metric' is missing"),
        ("budgets: [{metric: latency, min: 1 s, max: 2 s}]", "max", "one limit"),
        ("budgets: [{metric: latency, max: 5%}]", "5%", "expected a duration"),
        ("budgets: [{metric: delivery, min: 95}]", "95", "95%"),
        ("budgets: [{metric: latency, max: 1 s, warn: 2 s}]", "2 s", "below max"),
        ("budgets: [{metric: delivery, min: 9%, warn: 8%}]", "8%", "above min"),
        ("budgets: [{metric: latency, max: 1 s, allowance: 1 s}]", "allowance", "in percent"),
        ("budgets: [{metric: latency, max: 1 s, stat: p96}]", "p96", "one of median"),
        ("budgets: [{metric: seal_time, max: 1 s}]", "seal_time", "no arm measures"),
        ("budgets: [{metric: latency, max_overhead: 5%}]", "max_overhead", "second arm"),
        (ARMS + "budgets: [{metric: latency, max_overhead: 5}]", "5", "such as 5%"),
        (ARMS + "budgets: [{metric: delivery, max_overhead: 2x}]", "2x", "ambiguous"),
        (ARMS + "budgets: [{metric: latency, max_overhead: 5%, arm: a}]", "a}", "baseline"),
        (ARMS + "budgets: [{metric: latency, max_overhead: 5%, warn: 1 s}]", "1 s", "percentage"),
        ("description: a: b", ": b", "not valid YAML"),
        ('description: "C:\\work"', "\\w", "single quotes"),
        ("description: *all", "*all", "no anchor"),
        ("description: a\x00", "\x00", "control character"),
    ],
)
def test_a_mistake_is_one_problem_at_its_place(tmp_path, body, at, words):
    [problem] = problems(tmp_path, one(body))
    assert words in problem.message
    assert pointed_at(problem).startswith(at)


@pytest.mark.parametrize(
    ("body", "at", "words"),
    [
        ("params: {}", "params", "needs the parameter 'run'"),
        ("params: {runn: x}", "runn", "did you mean 'run'"),
        ("params: {run: 'x {n}', m: 1}", "m: 1", "uses as {m}"),
        ("params: {run: x, script: gone.py}", "gone.py", "relative to the spec"),
        ("params: {run: x, metrics: {a: {regex: b, unt: s}}}", "unt", "did you mean 'unit'"),
        ("params: {run: x, metrics: {a: {unit: s}}}", "{unit", "'regex' is missing"),
        ("params: {run: {a: b}}", "{a", "expected text or a list"),
        ("params: {run: x, args: [.nan]}", ".nan", "not finite"),
    ],
)
def test_mistakes_in_free_form_parameters(tmp_path, body, at, words):
    [problem] = problems(tmp_path, one(body, "command"))
    assert words in problem.message
    assert pointed_at(problem).startswith(at)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "a spec is a mapping"),
        ("name: a", "'benchmarks' is missing"),
        ("benchmarks: []", "empty"),
        ("benchmarks: [a]", "expected `name: value` pairs"),
        ("benchmarks: [{name: a}]", "'scenario' is missing"),
        ("benchmarks: [{scenario: ' '}]", "'scenario' is missing"),
        (one("", "demo.straem"), "did you mean 'demo.stream'"),
        (one("") + "  - scenario: demo.stream", "two benchmarks are named"),
        (one("") + "---\n" + one(""), "one YAML document"),
        ("targets: {main: local}\n" + one(""), "unknown role 'main'"),
        ("repeats: 3\n" + one(""), "belongs in an entry"),
        (b"\x89PNG\x81\x8d", "not a text file"),
    ],
)
def test_mistakes_in_the_outline(tmp_path, text, words):
    [problem] = problems(tmp_path, text)
    assert words in problem.message


def test_a_missing_file_and_a_folder_are_problems(tmp_path):
    with pytest.raises(SpecError, match="no such file"):
        load_spec(tmp_path / "gone.yaml", SCENARIOS)
    with pytest.raises(SpecError, match="cannot read"):
        load_spec(tmp_path, SCENARIOS)


BOMB = "x-0: &a0 [a]\n" + "".join(
    f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
CHAIN = "x-0: &a0 [a]\n" + "".join(f"x-{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 60))
MANY = list(range(1, 401))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        pytest.param(one("") + "#" * 1_000_000, "at most 1 MB", id="bytes"),
        pytest.param("a: " + "[" * 100_000, "at most 50 levels", id="depth"),
        pytest.param(CHAIN, "at most 50 levels", id="depth-by-aliases"),
        pytest.param(BOMB, "every alias expanded", id="alias-bomb"),
        pytest.param("a: &a [*a]", "no anchor", id="cycle"),
        pytest.param(one(f"sweep: {{channels: {MANY}, chunk: {MANY}}}"), "160,000", id="cases"),
    ],
)
def test_limits(tmp_path, text, words):
    [problem] = problems(tmp_path, text)
    assert words in problem.message
    assert len(str(problem)) < 500


def test_fifty_levels_are_allowed(tmp_path):
    assert load(tmp_path, f"x-deep: {'[' * 49}1{']' * 49}\n" + one("")).benchmarks


def test_a_flood_of_problems_is_cut_short(tmp_path):
    text = "".join(f"key{n}: 1\n" for n in range(5000))
    assert len(problems(tmp_path, text)) == 100
