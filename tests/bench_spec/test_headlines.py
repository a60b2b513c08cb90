"""The keys `headline` and `labels`."""

import pytest

from benchctl_spec.resolved import Headline
from tests.bench_spec.scenarios import load, one, problems

BODY = """
    sweep: {rate: [250 Hz, 1000 Hz], channels: [4, 64]}
    arms: {a: {}, b: {security: padded}, c: {security: padded}}
    quick: {sweep: {channels: [4]}}
    """
ASKED = (
    BODY + "headline: [{arm: c, against: b, metric: latency, case: {rate: 1 kHz, channels: 64}}]"
)


def test_a_case_is_read_as_the_sweep_is(tmp_path):
    [benchmark] = load(tmp_path, one(ASKED)).benchmarks
    assert benchmark.headline == (Headline("latency", "c", "b", {"rate": 1000.0, "channels": 64}),)


@pytest.mark.parametrize("narrowed", [{"quick": True}, {"overrides": ["channels=8"]}])
def test_a_value_that_is_not_run_is_left_open(tmp_path, narrowed):
    [benchmark] = load(tmp_path, one(ASKED), **narrowed).benchmarks
    assert benchmark.headline[0].case == {"rate": 1000.0}


def test_a_swept_value_is_labelled_as_it_was_typed(tmp_path):
    text = one(BODY + "labels: {a: Plain, latency: delay, 1000 Hz: fast}")
    [benchmark] = load(tmp_path, text).benchmarks
    assert benchmark.labels == {"a": "Plain", "latency": "delay", "1 kHz": "fast"}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("headline: [{arm: d}]", "a, b, c"),
        ("headline: [{arm: b, against: b}]", "with itself"),
        ("headline: [{against: b}]", "which `arm`"),
        ("headline: [{metric: latncy}]", "did you mean 'latency'"),
        ("headline: [{case: {rat: 1 kHz}}]", "did you mean 'rate'"),
        ("headline: [{case: {rate: 2 kHz}}]", "it has 250 Hz, 1 kHz"),
        ("headline: [{case: 1 kHz}]", "`name: value` pairs"),
        ("headline: {arm: b}", "expected a list"),
        ("labels: {latncy: delay}", "did you mean 'latency'"),
        ("labels: {a: X, b: X}", "would read the same"),
        ("labels: {a: b}", "would read the same"),
        ("labels: {a: ''}", "visible characters"),
    ],
)
def test_a_mistake_is_named(tmp_path, line, words):
    [problem] = problems(tmp_path, one(BODY + line))
    assert words in problem.message and problem.line == 6
