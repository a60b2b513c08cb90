import pytest

from benchctl_spec.errors import SpecError
from benchctl_spec.load import read_header
from benchctl_spec.resolved import Budget
from tests.bench_spec.scenarios import WHOLE, first_arm, load, one, problems


def test_a_whole_spec_resolves_to_base_units(tmp_path):
    spec = load(tmp_path, WHOLE)
    [benchmark] = spec.benchmarks
    assert (spec.name, spec.text, benchmark.repeats) == ("ethernet", WHOLE, 5)
    assert benchmark.targets == {"outlet": "local", "inlet": "ssh://pi"}
    assert benchmark.against == {"sealed": "padded"}
    assert [case.values for case in benchmark.cases] == [{"channels": n} for n in (4, 16, 64)]
    assert list(benchmark.cases[0].arms) == ["plain", "padded", "sealed"]
    sealed = benchmark.cases[2].arms["sealed"]
    assert (sealed.channels, sealed.duration, sealed.security) == (64, 30, "sealed")
    assert benchmark.budgets == (
        Budget("latency", max_overhead=0.05, relative=True, allowance=0.0001),
        Budget("delivery", min=0.95),
    )


def test_names_and_arms_have_defaults(tmp_path):
    spec = load(tmp_path, one(""))
    [case] = spec.benchmarks[0].cases
    assert (spec.name, spec.benchmarks[0].name) == ("spec", "demo.stream")
    assert (case.values, case.label, list(case.arms)) == ({}, "", ["default"])


def test_a_sweep_gives_each_combination_a_label(tmp_path):
    spec = load(tmp_path, one("sweep: {rate: [250 Hz, 1234.5 Hz], size: [16384 B, 1 MB]}"))
    assert [case.label for case in spec.benchmarks[0].cases] == [
        "rate=250 Hz, size=16 KiB",
        "rate=250 Hz, size=1 MB",
        "rate=1.2345 kHz, size=16 KiB",
        "rate=1.2345 kHz, size=1 MB",
    ]


def test_quick_comes_after_the_spec_and_set_after_quick(tmp_path):
    quick = load(tmp_path, WHOLE, quick=True)
    assert (len(quick.benchmarks[0].cases), quick.benchmarks[0].repeats) == (1, 3)
    assert first_arm(quick).duration == 1
    assert first_arm(load(tmp_path, WHOLE, quick=True, overrides=["duration=2s"])).duration == 2


@pytest.mark.parametrize(
    ("override", "channels"),
    [("channels=16", [16]), ("stream.channels=5", [5]), ("channels=[4, 8]", [4, 8])],
)
def test_set_narrows_a_sweep(tmp_path, override, channels):
    spec = load(tmp_path, WHOLE, overrides=[override])
    assert [case.values["channels"] for case in spec.benchmarks[0].cases] == channels


@pytest.mark.parametrize(
    ("override", "words"),
    [
        ("security=none", "the arms vary 'security'"),
        ("chanels=4", "did you mean 'channels'"),
        ("strem.channels=4", "did you mean 'stream'"),
        ("duration=30", "ambiguous"),
        ("duration", "NAME=VALUE"),
        ("repeats=3", "--repeats"),
    ],
)
def test_a_bad_set_is_refused(tmp_path, override, words):
    [problem] = problems(tmp_path, WHOLE, overrides=[override])
    assert (problem.path, problem.source) == ("--set", override)
    assert words in problem.message


def test_unmatched_sets_can_be_left_to_another_spec(tmp_path):
    spec = load(tmp_path, WHOLE, overrides=["n=3", "rate=5Hz"], ignore_unmatched=True)
    assert spec.overrides == ("rate=5Hz",)


def test_a_set_need_not_suit_the_quick_block_of_a_full_run(tmp_path):
    assert first_arm(load(tmp_path, WHOLE, overrides=["warmup=5s"])).warmup == 5
    [problem] = problems(tmp_path, WHOLE, overrides=["warmup=5s"], quick=True)
    assert problem.message == "with --quick: warmup must be shorter than duration"


@pytest.mark.parametrize(
    ("value", "run"),
    [
        ("echo a: b # c", "echo a: b # c"),
        ('"my program" -x', '"my program" -x'),
        ("[sleep, 1.10]", ["sleep", "1.10"]),
    ],
)
def test_set_takes_text_as_it_is_typed(tmp_path, value, run):
    assert first_arm(load(tmp_path, one("", "command"), overrides=[f"run={value}"])).run == run


def test_a_placeholder_in_text_keeps_its_spelling(tmp_path):
    text = one("params: {run: 'tool {v}'}\nsweep: {v: [1.10, 1.1, 010, 7, true]}", "command")
    cases = load(tmp_path, text).benchmarks[0].cases
    assert [case.arms["default"].v for case in cases] == ["1.10", 1.1, "010", 7, "true"]


def test_a_placeholder_that_is_a_whole_argument_is_typed(tmp_path):
    params = first_arm(load(tmp_path, one("params: {run: x, args: [{p}], p: 0.10}", "command")))
    assert (params.args, params.p) == (["{p}"], 0.1)


def test_targets_are_overlaid_and_limited_to_the_scenario(tmp_path):
    text = "targets: {inlet: a, outlet: b, main: c}\n" + one("targets: {inlet: d}")
    text += "  - {scenario: command, params: {run: x}}\n"
    stream, command = load(tmp_path, text).benchmarks
    assert (stream.targets, command.targets) == ({"inlet": "d", "outlet": "b"}, {"main": "c"})


@pytest.mark.parametrize(
    ("budget", "expected"),
    [
        ("metric: latency, max_overhead: 2 ms, warn: 1ms", {"max_overhead": 0.002, "warn": 0.001}),
        ("metric: delivery, max_overhead: 5%", {"max_overhead": 0.05, "relative": True}),
        ("metric: latency, stat: cov, max: 5%", {"max": 0.05, "stat": "cov"}),
        ("metric: seal_time, max: 1 s, advisory: yes", {"max": 1, "advisory": True}),
    ],
)
def test_budgets(tmp_path, budget, expected):
    text = one(f"arms: {{a: , b: {{security: sealed}}}}\nbudgets: [{{{budget}}}]")
    [found] = load(tmp_path, text).benchmarks[0].budgets
    assert found == Budget(found.metric, **expected)


def test_parameters_can_define_a_budgets_metric(tmp_path):
    body = "params: {run: x, metrics: {hits: {regex: a}}}\nbudgets: [{metric: hits, min: 3}]"
    assert load(tmp_path, one(body, "command")).benchmarks[0].budgets == (Budget("hits", min=3),)


def test_the_header_needs_no_scenario_and_runs_nothing(tmp_path):
    (tmp_path / "mine.py").write_text("raise SystemExit")
    path = tmp_path / "own.yaml"
    path.write_text("plugins: [mine.py]\ntypo: 1\n" + one("", "mine"))
    header = read_header(path)
    assert (header.name, header.plugins) == ("own", ((tmp_path / "mine.py").resolve(),))
    path.write_text("plugins: [mien.py]")
    with pytest.raises(SpecError, match=r"did you mean 'mine\.py'"):
        read_header(path)
