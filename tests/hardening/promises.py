"""Lists what benchctl promises to its users, a line each. To add what is new:

python -m tests.hardening.promises > new.txt && mv new.txt tests/fixtures/promises.txt
"""

import dataclasses
import importlib
import inspect
import json
import re
import shutil
import tempfile
import typing
from contextlib import suppress
from pathlib import Path

import click
from click.testing import CliRunner
from pydantic import BaseModel, ValidationError

import benchctl
from benchctl.analysis.stats import TTest
from benchctl.api import hookspecs
from benchctl.cli import cli
from benchctl.cli.common import Context
from benchctl.history.model import Check, FactChange, Overhead
from benchctl.model.record import RunRecord
from benchctl.model.results import Result
from benchctl.model.trials import TrialHeader
from benchctl.plugins.registry import Plugin, Registry
from benchctl_spec import keys
from benchctl_spec.fields import ParamInfo
from benchctl_spec.load import Header
from benchctl_spec.resolved import Budget
from tests.core.history.stores import forty_runs
from tests.support import ROOT

MODULES = ("benchctl", "benchctl.testing", "benchctl_worker")
#: Types that have no public name, but that public ones hand out.
REACHED = (Check, FactChange, Overhead, TTest, Header, ParamInfo, Budget, Plugin)
#: Only benchctl makes these, so their constructors are its own.
GIVEN = {
    *("BenchmarkView", "CaseView", "Context", "Execution", "Registry", "Run", "SpecFile", "Trial"),
    *("History", "HistoryFinding", "HistorySeries", "Point", "RunEntry", "Step", "InputFile"),
    *("Plan", "PlannedBenchmark", "PlannedCase", "Suite", "SuiteBenchmark"),
    *(kind.__name__ for kind in (*REACHED, *typing.get_args(benchctl.Event))),
}
#: Members that only core uses.
INTERNAL = {
    *(f"Registry.{name}" for name in ("asking", "gather", "guard", "is_built_in", "warn")),
    *("CaseView.add", "CaseView.checked", "CaseView.forget_rows"),
    *(f"CaseView.{name}" for name in ("count", "has_stat", "inference", "projected", "seconds")),
    *("PlannedBenchmark.with_stopping", "PlannedBenchmark.extended", "Result.chose_stat"),
    *("Options.share", "Options.seconds", "Options.overhead"),
    *(
        "PlannedBenchmark.resolution",
        "PlannedBenchmark.leeway",
        "Budget.case_arm",
        "RunEntry.depth",
    ),
    *(f"PlannedBenchmark.{name}" for name in ("suite", "templates", "notices")),
    "PlannedCase.skipped",
    *("PlannedCase.shares", "TrialData.scaled"),
    *("Run.keep_explanation", "Run.stored_result", "BenchctlError.reword", "Explanation.over"),
    *("Run.record", "Run.trials_at", "Store.runs", "Plugin.module", "Plugin.is_built_in"),
    *("PlannedBenchmark.looks", "PlannedBenchmark.stopping", "Plan.folder"),
    *("Contract.setup_class", "Contract.teardown_class"),
    *("Plan.is_one_line", "PlannedBenchmark.min_repeats"),
}
JSON_COMMANDS = (
    *(f"list {kind}" for kind in ("scenarios", "targets", "plugins", "specs", "runs")),
    "check ethernet",
    "history",
    "history --check",
    "doctor",
)
#: In JSON, the keys below these are the user's own.
FREE_FORM = {"case", "values", "params", "settings", "targets", "against", "metrics"}


def is_ours(value):
    return str(getattr(value, "__module__", "")).startswith("benchctl")


def signature(name, function):
    """A new parameter breaks no caller, unless it is required or moves another."""
    required = []
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        default, line = parameter.default, f"{name}({parameter.name})"
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            line = f"{name}({parameter.replace(annotation=parameter.empty)})"
        elif default is parameter.empty:
            required.append(parameter.name)
        elif isinstance(default, str | int | float | None):
            line += f" = {default!r}"
        yield line + (f", argument {place}" if parameter.kind < parameter.VAR_POSITIONAL else "")
    yield f"{name}() requires {', '.join(required) or 'nothing'}"


def member_names(owner):
    """Its own, without those that it inherits from another public class."""
    names = set(getattr(owner, "model_fields", ()))
    for base in filter(is_ours, owner.__mro__):
        if base is not owner and base.__name__ in benchctl.__all__:
            break
        names |= {*vars(base), *inspect.get_annotations(base)}
        with suppress(KeyError, OSError, TypeError):
            source = inspect.getsource(vars(base)["__init__"])
            names |= set(re.findall(r"self\.(\w+)(?=[:,]| =)", source))
    public = (name for name in names if not name.startswith(("_", "model_")))
    return {name for name in public if f"{owner.__name__}.{name}" not in INTERNAL}


def members(name, owner):
    if owner.__name__ in GIVEN:
        pass
    elif issubclass(owner, BaseModel):
        required = [field for field, info in owner.model_fields.items() if info.is_required()]
        yield f"{name}() requires {', '.join(required) or 'nothing'}"
    elif dataclasses.is_dataclass(owner) or is_ours(owner.__init__):
        yield from signature(name, owner)
    for base in filter(is_ours, owner.__mro__[1:]):
        if base.__name__ in benchctl.__all__:
            yield f"{name} is a {base.__name__}"
    for member in member_names(owner):
        value = getattr(owner, member, None)
        if inspect.isfunction(value) or inspect.ismethod(value):
            yield from signature(f"{name}.{member}", value)
        else:
            yield f"{name}.{member}"


def api():
    for module in map(importlib.import_module, MODULES):
        own = [
            n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__
        ]
        for short in getattr(module, "__all__", [name for name in own if name[0] != "_"]):
            name, value = f"{module.__name__}.{short}", getattr(module, short)
            yield name
            if typing.get_origin(value) is typing.Literal:
                yield from (f"{name} may be {choice}" for choice in typing.get_args(value))
            elif inspect.isclass(value) and is_ours(value):
                yield from members(name, value)
            elif inspect.isfunction(value):
                yield from signature(name, value)
    for kind in REACHED:
        yield from members(f"benchctl.({kind.__name__})", kind)
    for name, hook in vars(hookspecs).items():
        if name.startswith("benchctl_"):
            yield f"hook {name}"
            yield from (f"hook {name}({given})" for given in inspect.signature(hook).parameters)


def command_line(name, command, context):
    required = [parameter.name for parameter in command.params if parameter.required]
    yield f"{name} requires {', '.join(required) or 'nothing'}"
    for parameter in command.params:
        kind = "flag" if getattr(parameter, "is_flag", False) else f"takes {parameter.nargs}"
        for spelling in {*parameter.opts, *parameter.secondary_opts} - {"--debug"}:
            yield f"{name} {spelling}: {kind}" + ", repeatable" * parameter.multiple
            for choice in getattr(parameter.type, "choices", ()):
                yield f"{name} {spelling} may be {choice}"
    for inner in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from command_line(f"{name} {inner}", command.get_command(context, inner), context)


def specs(registry):
    for section in ("SPEC", "BENCHMARK", "QUICK", "BUDGET", "STATS"):
        yield from (f"spec {section.lower()}: {key}" for key in getattr(keys, section))
    for kind in ("targets", "importers", "report_formats"):
        yield from (f"{kind}: {name}" for name in getattr(registry, kind))
    for name, scenario in registry.scenarios.items():
        yield f"scenario {name} has the roles {', '.join(scenario.roles)}"
        parameters = scenario.describe_params()
        required = [parameter.name for parameter in parameters if parameter.required]
        yield f"scenario {name} requires {', '.join(required) or 'nothing'}"
        for parameter in parameters:
            line = f"scenario {name} parameter {parameter.name}"
            kind = "choice" if parameter.choices else parameter.kind
            yield f"{line}: {kind} = {parameter.default}"
            yield from (f"{line} may be {choice}" for choice in parameter.choices)
        metrics = list(scenario.metrics)
        with suppress(ValidationError):
            metrics += scenario.metrics_for(scenario.params())
        for m in (metric for metric in metrics if not metric.hidden):
            yield f"scenario {name} metric {m.name}: {m.unit}, {m.better}, {m.summary}"


def json_types(path, schema, definitions):
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for option in schema.get("anyOf", ()):
        yield from json_types(path, option, definitions)
    for key, inner in schema.get("properties", {}).items():
        yield from json_types(f"{path}.{key}", inner, definitions)
    for inner in (schema.get("items"), schema.get("additionalProperties")):
        if isinstance(inner, dict):
            yield from json_types(f"{path}[]", inner, definitions)
    yield from (f"{path} may be {choice}" for choice in schema.get("enum", ()))
    if schema.get("type") != "null" and "anyOf" not in schema:
        yield f"{path}: {schema.get('type', 'any')}"


def json_fields(path, document):
    for item in document if isinstance(document, list) else ():
        yield from json_fields(f"{path}[]", item)
    for key, value in document.items() if isinstance(document, dict) else ():
        yield f"{path}.{key}"
        yield from () if key in FREE_FORM else json_fields(f"{path}.{key}", value)


def documents():
    for name, model in {"result": Result, "run.json": RunRecord, "trial.json": TrialHeader}.items():
        schema = model.model_json_schema(mode="serialization")
        yield from json_types(f"json {name} ", schema, schema["$defs"])
    with tempfile.TemporaryDirectory() as folder:
        store = shutil.copytree(ROOT / "tests/fixtures/store-1", Path(folder, "store"))
        forty_runs(benchctl.Store(store))  # so that the history has steps
        for command in JSON_COMMANDS:
            arguments = [*command.split(), "--json", "--store", str(store)]
            done = CliRunner().invoke(cli, arguments, obj=Context(), catch_exceptions=False)
            yield from json_fields(f"json {command} ", json.loads(done.stdout))


def promises():
    commands = command_line("command benchctl", cli, click.Context(cli, obj=Context()))
    return {*api(), *commands, *specs(Registry.installed()), *documents()}


def promised():
    return set((ROOT / "tests/fixtures/promises.txt").read_text(encoding="utf-8").splitlines())


def broken(before, now):
    """To require less than before breaks no caller."""
    required = dict(map(requirements, (line for line in now if " requires " in line)))

    def is_relaxed(subject, names):
        return subject in required and required[subject] <= names

    return sorted(line for line in before - now if not is_relaxed(*requirements(line)))


def requirements(line):
    subject, _, names = line.partition(" requires ")
    return subject, set(names.split(", ")) - {"nothing"}


if __name__ == "__main__":
    print("\n".join(sorted(promised() | promises())))
