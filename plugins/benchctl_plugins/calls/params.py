"""The parameters of `python.call` and `python.statement`."""

import ast
import textwrap
import warnings
from operator import not_
from typing import Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from benchctl import Data, Duration, TimedParams
from benchctl_plugins.shared.own_code.params import Reference
from benchctl_plugins.shared.servers.params import Serve
from benchctl_worker import fill


class PythonParams(TimedParams):
    """Where and how Python code is timed."""

    model_config = ConfigDict(extra="allow")

    fresh: bool = Field(
        False, description="Run setup anew for every call, as a sort in place needs."
    )
    files: list[str] = Field([], description="Other files or folders to send to a remote target.")
    python: str | None = Field(None, description="Another interpreter, by name or path.")
    env: dict[str, str] = Field({}, description="Environment variables.")
    timeout: Duration = Field(120.0, gt=0, description="When a trial is given up.")
    isolate: bool = Field(
        False,
        exclude_if=not_,
        description="Give each arm a process of its own in short blocks too.",
    )
    same_result: bool = Field(
        False,
        exclude_if=not_,
        description="Fail an arm that returns something else than the baseline does.",
    )
    memory: bool = Field(
        False,
        exclude_if=not_,
        description="Add the metric `peak_memory`, from calls that are not timed.",
    )
    serve: Serve = None


class CallParams(PythonParams):
    call: Reference = Field(
        description="`file.py:function` or `module:function`; it may be async.",
        examples=["time:monotonic"],
    )
    args: list[Data] = Field([], description="Its arguments; `{name}` is a swept value.")
    kwargs: dict[str, Data] = Field({}, description="Its keyword arguments.")
    setup: Reference | None = Field(
        None,
        description="A function that gets args and kwargs instead, once a process and untimed. "
        "What it returns or yields, unless None, becomes the call's arguments.",
    )
    teardown: Reference | None = Field(
        None,
        exclude_if=not_,
        description="A function that runs untimed after every call, with its arguments or none.",
    )


class StatementParams(PythonParams):
    statement: str = Field(
        description="Python code; it may await. `{name}` is a swept value.",
        examples=["sum(range(100))"],
    )
    setup: str = Field("", description="Code that runs before it, once a process and untimed.")

    @field_validator("statement", "setup")
    @classmethod
    def _starts_at_the_margin(cls, source: str) -> str:
        return textwrap.dedent(source)

    @model_validator(mode="after")
    def _is_python(self) -> Self:
        if not self.statement.strip():
            raise ValueError("the statement is empty; to time nothing, write `pass`")
        for name, source in (("setup", self.setup), ("statement", self.statement)):
            # Another interpreter may know other syntax.
            if not self.python:
                _check_syntax(name, fill(source, self.model_extra or {}))
        return self


def _check_syntax(name: str, source: str) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, name, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        line = source.split("\n")[(error.lineno or 1) - 1 :][:1]
        raise ValueError(
            f"the {name} is not valid Python: {error.msg}, in `{''.join(line).strip()}`"
        ) from error
