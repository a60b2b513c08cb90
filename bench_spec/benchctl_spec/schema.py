"""A JSON Schema, with which editors complete and check a spec as it is typed."""

from collections.abc import Mapping

from benchctl_spec import keys
from benchctl_spec.compound import parameters
from benchctl_spec.kinds import QuantityKind, Schema, Text
from benchctl_spec.resolved import ScenarioShape

_TEXT = Text().schema()
_OBJECT = {"type": ["object", "null"]}
_NAMES = {**_OBJECT, "additionalProperties": _TEXT}
_LIMIT = {"type": ["string", "number"]}
_REPEATS = {"type": ["integer", "null"], "minimum": 1}


def json_schema(scenarios: Mapping[str, ScenarioShape]) -> Schema:
    budget = _section(
        keys.BUDGET,
        **dict.fromkeys((*keys.LIMITS, "warn", "allowance"), _LIMIT),
        stat={"enum": list(keys.STATS)},
        advisory={"type": "boolean"},
    )
    budget["required"] = ["metric"]
    budget["oneOf"] = [{"required": [limit]} for limit in keys.LIMITS]
    benchmark = _section(
        keys.BENCHMARK,
        **dict.fromkeys(("params", "sweep", "arms"), _OBJECT),
        scenario={},
        targets=_NAMES,
        against=_NAMES,
        repeats=_REPEATS,
        time_limit=QuantityKind("s").schema(),
        min_repeats=_REPEATS,
        precision=QuantityKind("ratio").schema(),
        stats={**_OBJECT, "additionalProperties": {"enum": list(keys.LEVELS)}},
        turns=QuantityKind("s").schema(),
        budgets={"type": ["array", "null"], "items": budget},
        headline={"type": ["array", "null"], "items": _section(keys.HEADLINE, case=_OBJECT)},
        labels=_NAMES,
        quick=_section(keys.QUICK, params=_OBJECT, sweep=_OBJECT, repeats=_REPEATS),
    )
    benchmark["required"] = ["scenario"]
    texts = {"type": ["array", "string"], "items": _TEXT}
    project = _section(
        keys.PROJECT,
        **dict.fromkeys(("python_path", "requirements", "files"), texts),
        install={"type": "boolean"},
        timeout=QuantityKind("s").schema(),
    )
    definitions: Schema = {}
    rules = [_rule(scenario, definitions) for scenario in scenarios.values()]
    spec = _section(
        keys.SPEC,
        plugins={"type": "array", "items": {"type": "string", "pattern": r"\.py$"}},
        targets=_NAMES,
        project=project,
        benchmarks={
            "type": "array",
            "minItems": 1,
            "items": {**benchmark, "allOf": rules} if rules else benchmark,
        },
    )
    # A spec with plugins of its own may name scenarios that are unknown here.
    benchmark["properties"]["scenario"] |= {"type": "string", "examples": sorted(scenarios)}
    closed = {"items": {"properties": {"scenario": {"enum": sorted(scenarios)}}}}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "benchctl spec",
        **spec,
        "required": ["benchmarks"],
        "patternProperties": {"^x-": {}},
        "if": {"required": ["plugins"]},
        "else": {"properties": {"benchmarks": closed}},
        "definitions": definitions,
    }


def _section(described: Mapping[str, str], **values: Schema) -> Schema:
    properties = {
        key: {**values.get(key, _TEXT), "description": description}
        for key, description in described.items()
    }
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _rule(scenario: ScenarioShape, definitions: Schema) -> Schema:
    """What holds for a benchmark of one scenario."""
    values = {name: parameter.schema() for name, parameter in parameters(scenario.params).items()}
    lists = {
        name: {"type": "array", "minItems": 1, "items": value, "description": value["description"]}
        for name, value in values.items()
    }
    placeholders = scenario.params.model_config.get("extra") == "allow"
    levels = {}
    for level, properties in (("params", values), ("sweep", lists)):
        name = f"{scenario.name}.{level}"
        definitions[name] = {"properties": properties, "additionalProperties": placeholders}
        levels[level] = {"$ref": "#/definitions/" + name.replace("~", "~0").replace("/", "~1")}
    # Parameters can add metrics, so these are offered and not enforced.
    metric = {"examples": [metric.name for metric in scenario.metrics]}
    roles = dict.fromkeys(scenario.roles, _TEXT)
    return {
        "if": {"properties": {"scenario": {"const": scenario.name}}, "required": ["scenario"]},
        "then": {
            "properties": {
                **levels,
                "arms": {"additionalProperties": {**_OBJECT, "allOf": [levels["params"]]}},
                "quick": {"properties": levels},
                "targets": {"properties": roles, "additionalProperties": False},
                "budgets": {"items": {"properties": {"metric": metric}}},
            }
        },
    }
