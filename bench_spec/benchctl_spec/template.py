"""The starter spec that `benchctl new spec` writes."""

import textwrap

from benchctl_spec.compound import Parameter, parameters
from benchctl_spec.kinds import QuantityKind, show_text
from benchctl_spec.resolved import ScenarioShape


def new_spec(scenario: ScenarioShape) -> str:
    known = parameters(scenario.params)
    name = scenario.name.replace(".", "-")
    lines = [
        *_comment(scenario.description.strip().split("\n\n")[0], ""),
        f"# `benchctl describe {scenario.name}` explains the parameters and metrics.",
        "# `benchctl check FILE` validates this spec, and `benchctl run FILE` measures it.",
        f"name: {show_text(name)}",
        "description: Say here what you want to find out.",
        "# targets: {" + ", ".join(f"{role}: local" for role in scenario.roles) + "}",
        "",
        "benchmarks:",
        f"  - name: {show_text(scenario.name.rpartition('.')[2])}",
        f"    scenario: {show_text(scenario.name)}",
        "    params:",
    ]
    for key, parameter in sorted(known.items(), key=lambda item: not item[1].field.is_required()):
        lines += _comment(parameter.field.description or "", "      ")
        switch = "" if parameter.field.is_required() else "# "
        line = f"      {switch}{key}: {_example(parameter)}"
        choices = ", ".join(parameter.kind.choices)
        lines.append(f"{line}  # {choices}" if len(parameter.kind.choices) > 2 else line)
    lines += ["", *_arms(known), "    # repeats: 10  # Leave it out, and benchctl decides."]
    if scenario.metrics:
        metric = scenario.metrics[0].name
        lines += ["    # budgets:", f"    #   - {{metric: {metric}, max_overhead: 5%}}"]
    lines.append("    quick: {repeats: 3}  # What --quick changes: params, sweep and repeats.")
    return "\n".join(lines) + "\n"


def _comment(text: str, indent: str) -> list[str]:
    return [f"{indent}## {line}" if indent else f"# {line}" for line in textwrap.wrap(text, 88)]


def _example(parameter: Parameter) -> str:
    if parameter.default is not None:
        return parameter.default
    if parameter.field.examples:
        return parameter.show(parameter.field.examples[0])
    if not parameter.field.is_required():
        return "null"
    if isinstance(parameter.kind, QuantityKind):
        return parameter.kind.example
    empty = {"array": "[]", "object": "{}"}.get(str(parameter.kind.schema().get("type")), "1")
    return parameter.kind.choices[0] if parameter.kind.choices else empty


def _arms(known: dict[str, Parameter]) -> list[str]:
    lines = [
        "    ## The options to compare, each with its own parameters. The first is the baseline."
    ]
    for key, parameter in known.items():
        if parameter.kind.choices[1:] and parameter.kind.choices != ("true", "false"):
            choices = map(show_text, parameter.kind.choices[:2])
            return [*lines, "    # arms:", *(f"    #   {c}: {{{key}: {c}}}" for c in choices)]
    return [*lines, "    # arms:", "    #   before: {}", "    #   after: {}"]
