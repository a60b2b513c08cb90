"""The declaration of `python.call`."""

import re
from collections.abc import Sequence

from pydantic import ConfigDict, Field, field_validator

from benchctl import Data, Duration, Process, TimedParams, TimedScenario
from benchctl_worker import fill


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

    @field_validator("call", "setup")
    @classmethod
    def _names_a_function(cls, reference: str | None) -> str | None:
        if reference is not None and not re.fullmatch(r".+:[\w.{}]+", reference):
            raise ValueError("expected file.py:function or module:function")
        return reference


class PythonCall(TimedScenario):
    """The time of one call of a Python function.

    Each repeat is a fresh process, in which the arms take turns in blocks of about 0.25 ms, in
    random order, after a warm-up and with the garbage collector off. As with timeit, the time
    includes that of making the call. Arms with different interpreters or environments get a
    process each, and take turns in the same way.
    """

    name = "python.call"
    params = CallParams
    module = "benchctl_plugins.calls.measure"

    def files(self, params: CallParams) -> Sequence[str]:
        references = fill([params.call, params.setup or ""], params.model_extra or {})
        sources = (reference.rpartition(":")[0] for reference in references)
        return [*(source for source in sources if source.endswith(".py")), *params.files]

    def process(self, params: CallParams, role: str) -> Process:
        extra = params.model_extra or {}
        # Files in different folders may import different modules of the same name.
        source = fill(params.call, extra).rpartition(":")[0].replace("\\", "/")
        folder = source.rpartition("/")[0].removeprefix(".").strip("/")
        return Process(fill(params.python, extra), fill(params.env, extra), folder)

    def deadline(self, params: CallParams) -> float:
        return params.timeout
