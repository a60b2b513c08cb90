"""The spec language against the real scenarios."""

import re

import jsonschema
import pytest
import yaml

from benchctl import Registry
from benchctl_spec.load import load_spec
from benchctl_spec.schema import json_schema
from benchctl_spec.template import new_spec
from tests.support import ROOT

SCENARIOS = Registry.installed().scenarios
MANUAL = (ROOT / "docs" / "spec.md").read_text(encoding="utf-8")
WRITTEN = {name: new_spec(scenario) for name, scenario in SCENARIOS.items()} | {
    f"manual-{n}": text for n, text in enumerate(re.findall(r"```yaml\n(.*?)```", MANUAL, re.S))
}


@pytest.fixture(scope="module")
def validator():
    return jsonschema.Draft7Validator(json_schema(SCENARIOS))


@pytest.mark.parametrize("name", WRITTEN)
def test_new_specs_and_the_manuals_examples_load(tmp_path, validator, name):
    (tmp_path / "spec.yaml").write_text(WRITTEN[name], encoding="utf-8")
    assert load_spec(tmp_path / "spec.yaml", SCENARIOS).benchmarks
    validator.validate(yaml.safe_load(WRITTEN[name]))


@pytest.mark.parametrize("path", sorted((ROOT / "specs").glob("*.yaml")), ids=lambda p: p.stem)
def test_shipped_specs_fit_the_schema(validator, path):
    validator.validate(yaml.safe_load(path.read_text(encoding="utf-8")))
