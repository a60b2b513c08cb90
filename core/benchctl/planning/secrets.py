"""Values that a run takes from the environment, and what to say of literal secrets."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from benchctl.api.scenario import Scenario
from benchctl.errors import BenchctlError, UsageError
from benchctl.model.masked_plans import revealed, run_values, secrets_of
from benchctl.model.plan import Plan
from benchctl_spec.nodes import VARIABLE
from benchctl_spec.secrets.masking import Secrets
from benchctl_spec.secrets.recognising import is_secret_name, literal_part
from benchctl_worker.templates import fill

#: A variable that the spec does not name is masked in output only if it is this long.
INHERITED_SECRET = 8


def variables_of(plan: Plan) -> list[str]:
    """The environment variables that it names as `{env:NAME}`."""
    return list(dict.fromkeys(VARIABLE.findall(json.dumps(run_values(revealed(plan))))))


def unset_variables(plan: Plan) -> list[str]:
    """An empty one counts: that is what a CI job gets in place of a secret that it may not see."""
    return [name for name in variables_of(plan) if not os.environ.get(name)]


def run_secrets(plan: Plan) -> Secrets:
    """All that must be kept out of a run's output. Raises UsageError if a variable is unset."""
    return _with_environment(secrets_of(plan), plan.name, variables_of(plan))


def target_secrets(url: str) -> Secrets:
    """As `run_secrets`, for a target that is reached without a plan."""
    secrets = Secrets()
    secrets.learn(url)
    return _with_environment(secrets, "the target", VARIABLE.findall(url))


@contextmanager
def kept_out_of_errors(secrets: Secrets) -> Iterator[None]:
    try:
        yield
    except BenchctlError as error:
        error.reword(*secrets.hide_output((error.message, error.remedy)))
        raise error from None


def _with_environment(secrets: Secrets, subject: str, variables: list[str]) -> Secrets:
    if unset := [name for name in variables if not os.environ.get(name)]:
        raise UsageError(
            f"{subject} takes {', '.join(unset)} from the environment, "
            f"where {'they are' if unset[1:] else 'it is'} unset or empty",
            f"Set {'them' if unset[1:] else 'it'} on this machine, even for a remote target.",
        )
    for name in variables:
        secrets.add(os.environ[name], f"{{env:{name}}}")
    # Local workers inherit these, and a failing script may print them.
    for name, value in os.environ.items():
        if len(value) >= INHERITED_SECRET and is_secret_name(name, value) and literal_part(value):
            secrets.add(value, f"{{env:{name}}}")
    return secrets


def with_variables(scenario: Scenario, params: dict[str, Any]) -> dict[str, Any]:
    """Parameters as a worker gets them, with the values of the variables that they name."""
    if scenario.params.model_config.get("extra") != "allow":
        return dict(filled(params))
    # A scenario with placeholders fills them in itself, and knows where they need quotes.
    own = {name: v for name, v in params.items() if name not in scenario.params.model_fields}
    return params | dict(filled(own)) | variable_values(params)


def variable_values(data: Any) -> dict[str, str]:
    """As placeholders: by `env:NAME`, the values of the variables that some JSON data names."""
    return {f"env:{name}": os.environ[name] for name in VARIABLE.findall(json.dumps(data))}


def filled(data: Any) -> Any:
    return fill(data, values) if (values := variable_values(data)) else data


def refuse_masks(plan: Plan) -> None:
    """A spec or command that was copied from a report would measure a refused login."""
    secrets = Secrets()
    secrets.learn(run_values(plan))
    if secrets.given_masked:
        raise UsageError(
            f"{plan.name}: {', '.join(secrets.given_masked)} is a report's mask, not a value",
            "Write {env:NAME} in its place, and set the variable NAME.",
        )


def secret_warnings(plan: Plan) -> Iterator[str]:
    """For a plan that is about to be run or checked."""
    if plan._masks:
        secrets = Secrets()
        secrets.learn(run_values(revealed(plan)))
        which = f" ({', '.join(list(secrets.names)[:5])})" if secrets.names else ""
        kept = ", but kept in the run's secrets.json for --resume" if plan.masked else ""
        yield (
            f"{plan.name} has what looks like a secret{which}. It is masked in output and "
            f"reports{kept}. Write {{env:NAME}} instead, and it is read from the environment "
            "and never stored."
        )
    every = (p for b in plan.benchmarks for case in b.cases for p in case.params.values())
    given = {str(v) for p in every if isinstance(p.get("env"), Mapping) for v in p["env"].values()}
    for value in sorted(given):
        if shell := re.fullmatch(r"\$\{?([A-Za-z_]\w*)\}?", value):
            yield (
                f"{plan.name}: no shell reads `env`, so {value} is passed on as it is. "
                f"For the variable's value, write {{env:{shell[1]}}}."
            )
