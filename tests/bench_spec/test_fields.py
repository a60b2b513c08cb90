import jsonschema
import pytest
import yaml
from pydantic import ValidationError

from benchctl_spec.fields import ParamInfo, describe_params, format_param
from benchctl_spec.schema import json_schema
from benchctl_spec.template import new_spec
from tests.bench_spec.scenarios import (
    SCENARIOS,
    WHOLE,
    CommandParams,
    StreamParams,
    first_arm,
    load,
    one,
)

STREAM = StreamParams(rate="1234.5 Hz", cap="8 Mbit/s", gaps=["1 ms", 2], loss="5%", rounds=8)


def test_stored_parameters_read_back():
    assert (STREAM.cap, STREAM.gaps) == (1e6, [0.001, 2])
    assert StreamParams.model_validate(STREAM.model_dump(mode="json")) == STREAM


@pytest.mark.parametrize("duration", ["30", True, float("inf"), -1])
def test_a_program_is_held_to_the_same_rules(duration):
    with pytest.raises(ValidationError):
        StreamParams(duration=duration)


def test_descriptions():
    info = {p.name: p for p in describe_params(StreamParams) + describe_params(CommandParams)}
    assert info["rate"] == ParamInfo("rate", "rate", "1 kHz", False, "", ())
    assert (info["rounds"].kind, info["rounds"].choices) == ("one of 8, 12, 20", ("8", "12", "20"))
    assert (info["cap"].kind, info["cap"].default) == ("bandwidth", None)
    assert (info["run"].kind, info["run"].required) == ("text or list of text", True)


@pytest.mark.parametrize(
    ("scenario", "params"),
    [
        ("demo.stream", STREAM),
        (
            "command",
            CommandParams(
                run=["a b", "c, d", "null"],
                args=["1", 1, None, {"k": "true"}],
                env={"A": ""},
                metrics={"m": {"regex": r"(\d+) ms", "unit": "s"}},
            ),
        ),
    ],
)
def test_a_formatted_parameter_is_what_set_takes(tmp_path, scenario, params):
    stored = params.model_dump(mode="json")
    sets = [f"{name}={format_param(type(params), name, value)}" for name, value in stored.items()]
    assert first_arm(load(tmp_path, one("", scenario), overrides=sets)) == params


def schema_accepts(text):
    schema = json_schema(SCENARIOS)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema).is_valid(yaml.safe_load(text))


def test_the_schema_accepts_good_specs():
    assert schema_accepts(WHOLE)
    assert schema_accepts(one("params: {run: [sleep, 1]}\nsweep: {n: [1]}", "command"))
    assert schema_accepts("plugins: [mine.py]\n" + one("params: {a: 1}", "mine"))


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("rate:", "raet:"),
        ("30 s", "30"),
        ("[4, 16, 64]", "[4, many]"),
        ("security: none", "security: some"),
        ("duration: 1 s", "time: 1 s"),
        ("demo.stream", "demo.other"),
        ("min: 95%", "warn: 95%"),
    ],
)
def test_the_schema_knows_each_scenarios_parameters(good, bad):
    assert not schema_accepts(WHOLE.replace(good, bad))


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_new_spec_loads_as_written_and_with_its_comments_switched_on(tmp_path, name):
    text = new_spec(SCENARIOS[name])
    assert schema_accepts(text)
    plain = load(tmp_path, text)
    switched_on = load(tmp_path, text.replace("    # ", "    "))
    assert first_arm(switched_on) == first_arm(plain)
    assert switched_on.benchmarks[0].budgets
