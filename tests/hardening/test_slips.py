"""Slips of plugin authors and library users that must not become wrong numbers."""

import pytest

import benchctl as api
from tests.toy import toy_spec


@pytest.mark.parametrize("arguments", ["100.0", "0.5", "100.0, weights=5", "-0.5, weights=5"])
def test_a_proportion_without_its_counts_is_refused(tmp_path, arguments):
    budgets = [{"metric": "size", "min": "99%"}]
    act = f"trial.record('size', {arguments})"
    spec = toy_spec(tmp_path, {"params": {"act": act}, "budgets": budgets})
    plugin, measure = tmp_path / "toy_plugin.py", tmp_path / "toy_measure.py"
    plugin.write_text(plugin.read_text().replace('"count"', '"ratio", "higher", "proportion"'))
    measure.write_text("def main(trial):\n    exec(trial.params['act'])\n")
    result = api.run(spec)
    assert "without trial.count(" in result.problems[0].message
    assert result.verdict == "inconclusive"


def test_options_take_a_lone_string_or_a_mapping():
    options = api.Options(only="stream", overrides={"rate": "5 Hz"}, targets={"inlet": "local"})
    assert options == api.Options(
        only=("stream",), overrides=("rate=5 Hz",), targets=("inlet=local",)
    )
