"""The parameters of `python.call`."""

import re
from operator import not_

from pydantic import ConfigDict, Field, field_validator

from benchctl import (
    Data,
    Duration,
    TimedParams,
)


class CallParams(TimedParams):
    model_config = ConfigDict(extra="allow")

    call: str = Field(
        description="`file.py:function` or `module:function`; it may be async.",
        examples=["time:monotonic"],
    )
    args: list[Data] = Field([], description="Its arguments; `{name}` is a swept value.")
    kwargs: dict[str, Data] = Field({}, description="Its keyword arguments.")
    setup: str | None = Field(
        None,
        description="A function that gets args and kwargs instead, once a process and untimed. "
        "What it returns, unless None, becomes the call's arguments.",
    )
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

    @field_validator("call", "setup")
    @classmethod
    def _names_a_function(cls, reference: str | None) -> str | None:
        if reference is not None and not re.fullmatch(r".+:[\w.{}]+", reference):
            raise ValueError("expected file.py:function or module:function")
        return reference
