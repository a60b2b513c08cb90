"""The declaration of `command`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import not_
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, ValidationInfo, field_validator, model_validator

from benchctl import BenchmarkView, Caveat, Duration, Metric, Params, Ratio, unit_of
from benchctl_plugins.shared.command_lines import shell_operator
from benchctl_plugins.shared.servers.params import Serve, ServedScenario
from benchctl_worker import fill

BUILT_IN = (
    Metric("time", "s", description="Wall time from starting the program to its exit."),
    Metric("cpu_time", "s", "lower", "mean", "Its user and system time (not on Windows).", True),
    Metric("max_rss", "B", "lower", "max", "Its peak resident memory (not on Windows).", True),
)


class PrintedMetric(Params):
    regex: str | None = Field(None, description="Its first group, in the last match, is the value.")
    key: str | None = Field(None, description="A dotted key in the JSON that it prints.")
    unit: str = Field(description="The unit that it prints in: ms, MB/s, ops/s, %, count...")
    better: Literal["lower", "higher"]
    match: Literal["first", "last"] | None = Field(
        None, exclude_if=not_, description="Which match counts, where the regex has several."
    )
    main: bool = Field(False, exclude_if=not_, description="It is the answer, in place of `time`.")
    #: The size of `unit` in its base unit, for the worker, which has no table of units.
    scale: float = Field(1.0, json_schema_extra={"readOnly": True})

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if (self.regex is None) == (self.key is None):
            raise ValueError("give either regex or key")
        if self.match and self.regex is None:
            raise ValueError("match goes with regex, not with key")
        try:
            if self.regex is not None and not re.compile(self.regex).groups:
                raise ValueError("the regex needs a group, in brackets, around the number")
        except re.error as error:
            raise ValueError(f"the regex is not valid: {error}") from error
        self.__dict__["scale"] = unit_of(self.unit)[1]
        return self


class CommandParams(Params):
    model_config = ConfigDict(extra="allow")

    run: list[str] | str = Field(
        description="An argument list, or a string that is split as a shell would split it. "
        "`{name}` is a swept value.",
        examples=["sleep 0.01"],
    )
    shell: bool = Field(False, description="Give strings to the shell, whose start is then timed.")
    prepare: list[str] | str | None = Field(None, description="Runs untimed before every run.")
    cleanup: list[str] | str | None = Field(
        None, exclude_if=not_, description="Runs untimed after every run, even one that failed."
    )
    stdin: str | None = Field(
        None, exclude_if=not_, description="A file that every run reads as its input."
    )
    exit_codes: list[Annotated[int, Field(ge=0)]] = Field(
        [0],
        min_length=1,
        exclude_if=lambda codes: codes == [0],
        description="The exit codes of a run that has not failed.",
    )
    serve: Serve = None
    cwd: str | None = Field(None, description="Where it runs; by default the spec's folder.")
    env: dict[str, str] = Field({}, description="Environment variables.")
    files: list[str] = Field([], description="Files or folders to send to a remote target.")
    timeout: Duration = Field(60.0, gt=0, description="When one run is given up.")
    metrics: dict[str, PrintedMetric] = Field(
        {},
        description="Metrics that it prints: each has regex or key, unit, better, and maybe main.",
    )
    iterations: int | None = Field(
        None, gt=0, description="Runs in each trial; by default, as many as fit in 50 ms, up to 16."
    )
    warmup: int | None = Field(
        None, ge=0, description="Untimed runs before each trial; by default one, before the first."
    )
    trim: Ratio = Field(
        0.0, ge=0, lt=0.5, description="Share of each tail left out of per-repeat statistics."
    )
    pin: int | None = Field(None, ge=0, description="Run on this CPU core only (Linux).")

    @field_validator("metrics")
    @classmethod
    def _has_names_of_its_own(cls, metrics: dict[str, PrintedMetric]) -> dict[str, PrintedMetric]:
        for metric in BUILT_IN:
            if metric.name in metrics:
                raise ValueError(f"'{metric.name}' is measured already; choose another name")
        return metrics

    @field_validator("run", "prepare", "cleanup")
    @classmethod
    def _lists_no_operator(
        cls, command: list[str] | str | None, info: ValidationInfo
    ) -> list[str] | str | None:
        name, is_from_spec = str(info.field_name), (info.context or {}).get("from_spec")
        if (
            command
            and isinstance(command, list)
            and is_from_spec
            and (operator := shell_operator(name, command))
        ):
            raise ValueError(
                f"'{operator}' would only be an argument, as a list goes to no shell; "
                f"{_remedy(name, operator)}write one string and set shell: true. "
                "If it is meant as an argument, write one string and quote it there"
            )
        return command

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        for name in ("run", "prepare", "cleanup"):
            command = getattr(self, name)
            if command == [] or (isinstance(command, str) and not command.strip()):
                raise ValueError(f"{name} is empty")
            if (
                isinstance(command, str)
                and not self.shell
                and (operator := shell_operator(name, command))
            ):
                raise ValueError(
                    f"{name} has '{operator}', which needs a shell; "
                    f"{_remedy(name, operator)}set shell: true, or quote it"
                )
        return self


def _remedy(name: str, operator: str) -> str:
    return "name the file in `stdin`, or " if (name, operator) == ("run", "<") else ""


class Command(ServedScenario):
    """The time, CPU time and memory of a program, and any figures that it prints.

    The arms take turns in random order, one run at a time, and every run is a new process. No
    shell is involved unless one is asked for, and nothing is subtracted from the time. CPU time
    and peak memory are the kernel's figures for that one child and the children that it waited
    for. A run fails the trial unless it exits with 0, or with one of `exit_codes`.
    """

    name = "command"
    params = CommandParams
    metrics = BUILT_IN
    module = "benchctl_plugins.command.measure"

    def metrics_for(self, params: CommandParams) -> Sequence[Metric]:
        printed = [
            Metric(name, unit_of(metric.unit)[0], metric.better, "median")  # type: ignore[arg-type]
            for name, metric in params.metrics.items()
        ]
        metrics = [BUILT_IN[0], *printed, *BUILT_IN[1:]]
        if main := [metric for metric in printed if params.metrics[metric.name].main]:
            return [*main, *(replace(m, secondary=True) for m in metrics if m not in main)]
        return metrics

    def files(self, params: CommandParams) -> Sequence[str]:
        if params.stdin and not params.prepare:  # which may be what makes it
            return [*params.files, fill(params.stdin, params.model_extra or {})]
        return params.files

    def seconds(self, params: CommandParams) -> float:
        return 0.06 * (params.iterations or 1)

    def deadline(self, params: CommandParams) -> float:
        runs = (params.iterations or 16) + (params.warmup or 1)
        return 30 + runs * params.timeout * (1 + bool(params.prepare) + bool(params.cleanup))

    def review(self, benchmark: BenchmarkView) -> Iterator[Caveat]:
        for case in benchmark.cases:
            seen = {
                arm: {code for t in trials for code in t.header.notes.get("exit_codes", [0])}
                for arm, trials in case.trials.items()
                if trials
            }
            if len(set().union(*seen.values())) > 1:
                told = (f"{arm} with {' and '.join(map(str, sorted(seen[arm])))}" for arm in seen)
                yield case.caveat(
                    "exit-codes-differ",
                    f"Runs ended differently, so they may not do the same work: {'; '.join(told)}.",
                    "Check that none of them stops early, on an error.",
                )
