"""The spec that a `benchctl time` command stands for, and its plan."""

import ast
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from benchctl.errors import UsageError
from benchctl.model.masked_plans import mask_plan
from benchctl.model.plan import Plan
from benchctl.planning.options import Options, flagged, split_target
from benchctl.planning.planner import make_plans
from benchctl.plugins.registry import Registry
from benchctl_spec.errors import SpecError, SpecProblems
from benchctl_spec.nodes import List, Map, Node, Scalar
from benchctl_spec.overrides import parse_override
from benchctl_spec.secrets.texts import mask_text
from benchctl_worker import split_words

NAME = "time"
LONGEST_NAME = 120
#: The seconds for each arm, and the fewest repeats: those of hyperfine, and of timeit.
COMMAND_PACE, STATEMENT_PACE = (1.75, 10), (0.5, 5)
_QUOTED = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\""""
#: Operators, patterns, substitutions, a home folder, a comment, and `NAME=VALUE program`.
_SHELL_SYNTAX = r"[|&;<>`*?()\n]|\[.*\]|\$[\w({?$]|(?:^|\s)[~#]|^\s*\w+="


@dataclass(frozen=True)
class OneLine:
    """What `benchctl time` is given, beside the options of `run`."""

    #: Command lines, or Python statements. Each is an arm.
    sources: Sequence[str]
    python: bool = False
    setup: Sequence[str] = ()
    shell: bool = False
    prepare: str | None = None
    names: Sequence[str] = ()
    #: `NAME=VALUE,VALUE...`
    sweeps: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.setup and not self.python:
            raise UsageError(
                "--setup is Python code, for statements",
                "Add --python; or, to run a command before every run, use --prepare.",
            )
        if self.python and (self.shell or self.prepare):
            raise UsageError(
                "--shell and --prepare are for commands, not for --python",
                "To run --setup anew before every execution, add --set fresh=true.",
            )
        if len(self.names) > len(self.sources):
            raise UsageError("there are more of --name than there is to time", "Give each one.")
        for text in (*self.sources, *self.setup, self.prepare or "", *self.names, *self.sweeps):
            if (shown := text.encode(errors="replace").decode()) != text:
                raise UsageError(f"{shown} is not UTF-8", "Type it again, or put it in a script.")

    @property
    def shell_syntax(self) -> str | None:
        """The first thing in the commands that only a shell understands."""
        lines = () if self.python else (*self.sources, self.prepare or "")
        return next(filter(None, map(_shell_syntax, lines)), None)

    def arguments(self) -> list[str]:
        """Its options, as they are typed."""
        words = ["--python"] if self.python else []
        words += ["--shell"] if self.shell else []
        words += flagged("--setup", *self.setup)
        words += flagged("--prepare", self.prepare or None)
        words += flagged("--name", *self.names)
        words += flagged("--sweep", *self.sweeps)
        return words


def plan_one_line(line: OneLine, options: Options, registry: Registry) -> Plan:
    """Its paths start in the current folder, as if its spec lay there."""
    text = _spec_text(line, options, registry)
    try:
        path = Path.cwd() / f"benchctl {NAME}"
        [plan] = make_plans([path], replace(options, overrides=()), registry, text=text)
    except UsageError as error:
        if not error.problems:
            raise
        # Their positions are in a text that the user has never seen.
        raise UsageError("\n".join(dict.fromkeys(p.message for p in error.problems))) from error
    flags = [*line.arguments(), *replace(options, seed=plan.seed).arguments()]
    is_like_a_flag = any(source.startswith("-") for source in line.sources)
    words = [*flags, "--", *line.sources] if is_like_a_flag else [*line.sources, *flags]
    plan.command = shlex.join(["benchctl", NAME, *words])
    return mask_plan(plan)


def _spec_text(line: OneLine, options: Options, registry: Registry) -> str:
    key = "statement" if line.python else "run"
    params: dict[str, Any] = {
        "setup": "\n".join(line.setup),
        "prepare": line.prepare,
        "shell": line.shell or bool(line.shell_syntax),
    }
    urls = [split_target(text)[1] for text in options.targets]
    if urls and not registry.target(urls[-1]).is_local:
        params["files"] = _named_files(line)
    params = _given(params) | dict(map(_setting, options.overrides))
    if key in params:
        raise UsageError(f"--set cannot set '{key}'", "Give each as an argument of its own.")
    arms = zip(_arm_names(line), line.sources, strict=True)
    benchmark = {
        "name": NAME,
        "scenario": "python.statement" if line.python else "command",
        "params": params,
        "sweep": dict(map(_sweep, line.sweeps)),
        "arms": {name: {key: source} for name, source in arms},
        **_stopping(line, options),
    }
    spec = {"name": NAME, "targets": urls and {"main": urls[-1]}, "benchmarks": [_given(benchmark)]}
    rest = replace(options, targets=(), overrides=(), repeats=None, precision=None, time_limit=None)
    command = " ".join(shlex.join(["benchctl", "run", "FILE", *rest.arguments()]).split())
    # Only ASCII, as a spec's curly quotes and no-break spaces are read as plain ones.
    body = yaml.dump(_given(spec), Dumper=_Dumper, sort_keys=False, width=10**6)
    return f"# Save this in the folder that it was made in, and measure it with: {command}\n{body}"


def _stopping(line: OneLine, options: Options) -> dict[str, Any]:
    """What the options ask for; or else as many repeats as its peers' users would wait for."""
    asked = {
        "repeats": options.repeats,
        "precision": options.share and f"{100 * options.share:.12g}%",
        "time_limit": options.seconds and f"{options.seconds:.12g} s",
    }
    if any(asked.values()) or options.quick or options.against or options.overhead is not None:
        return asked
    seconds, fewest = STATEMENT_PACE if line.python else COMMAND_PACE
    return {"time_limit": f"{seconds * len(line.sources):g} s", "min_repeats": fewest}


def _given(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in mapping.items() if value}


def _shell_syntax(command: str) -> str | None:
    found = re.search(_SHELL_SYNTAX, re.sub(_QUOTED, "_", command.strip()))
    # A shell also substitutes within double quotes.
    doubly_quoted = (part for part in re.findall(_QUOTED, command) if part[0] == '"')
    found = found or re.search(r"(?<!\\)(`|\$[\w({])", "".join(doubly_quoted))
    return found and (found[0].strip() or "a line break")


def _arm_names(line: OneLine) -> list[str]:
    names: list[str] = []
    for text in (*line.names, *line.sources[len(line.names) :]):
        words = "".join(c if c.isprintable() else " " for c in mask_text(text)).split()
        name = stem = " ".join(words)[:LONGEST_NAME].strip() or "(empty)"
        while name in names:
            name = f"{stem} ({1 + sum(taken.startswith(stem) for taken in names)})"
        names.append(name)
    return names


def _named_files(line: OneLine) -> list[str]:
    """The files in the current folder that the line names, which a remote target will need."""
    words_of = _python_words if line.python else _command_words
    texts = (*line.sources, *line.setup, line.prepare or "")
    words = (os.path.normpath(word) for text in texts for word in words_of(text))
    inside = (word for word in words if not (os.path.isabs(word) or word.startswith(os.pardir)))
    return [
        Path(word).as_posix()
        for word in dict.fromkeys(inside)
        if os.path.isfile(word) or os.path.isfile(os.path.join(word, "__init__.py"))
        if word != os.curdir
    ]


def _command_words(command: str) -> Iterator[str]:
    with suppress(ValueError):  # the spec's own check tells of that
        for word in split_words(command):
            yield from (word, *re.split(r"[=<>|;&]", word))


def _python_words(source: str) -> Iterator[str]:
    """Its texts, and the paths of the modules that it imports."""
    with suppress(SyntaxError, ValueError):  # likewise
        for node in ast.walk(ast.parse(source.strip())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value
            elif isinstance(node, ast.Import | ast.ImportFrom):
                named = [node.module or ""] if isinstance(node, ast.ImportFrom) else []
                for module in named or [alias.name for alias in node.names]:
                    top = module.partition(".")[0]
                    yield from (top, f"{top}.py")


def _setting(text: str) -> tuple[str, Any]:
    """A `--set` as a parameter of the spec."""
    problems = SpecProblems()
    override = parse_override(text, problems)
    if override and override.benchmark not in (None, NAME):
        problems.add(override.key, "expected NAME=VALUE, with no dot in the name")
    try:
        problems.check()
    except SpecError as error:
        raise UsageError(str(error)) from error
    assert override
    return override.key.text, _value(override.value)


def _sweep(text: str) -> tuple[str, list["_AsTyped"]]:
    name, equals, values = text.partition("=")
    if not (name.strip() and equals and values.strip()):
        raise UsageError(f"--sweep {text} has no name or no values", "Write --sweep n=10,100.")
    return name.strip(), [_AsTyped(value.strip()) for value in values.split(",")]


def _value(node: Node) -> Any:
    if isinstance(node, List):
        return list(map(_value, node.items))
    if isinstance(node, Map):
        return {key: _value(item) for key, item in node.values.items()}
    assert isinstance(node, Scalar)
    return _AsTyped(node.text) if node.plain else node.text


class _AsTyped(str):
    """A value that is written without quotes where YAML allows, so that `5` stays a number."""


class _Dumper(yaml.SafeDumper):
    """Writes a spec as a person would."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, _AsTyped):
            tag = self.resolve(yaml.ScalarNode, data, (True, False))  # type: ignore[no-untyped-call]
            return yaml.ScalarNode(tag, str(data))
        if isinstance(data, str) and "\n" in data:
            return self.represent_scalar("tag:yaml.org,2002:str", data, style="|")
        if isinstance(data, list) and all(isinstance(item, str) for item in data):
            return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=True)
        return super().represent_data(data)
