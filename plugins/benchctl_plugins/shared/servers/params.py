"""The parameter `serve`, and the part of a scenario that goes with it."""

import json
import re
from collections.abc import Sequence
from operator import not_
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from benchctl import Duration, Params, TimedScenario
from benchctl_plugins.shared.command_lines import shell_operator
from benchctl_worker import fill


class ServerParams(Params):
    run: list[str] | str = Field(description="The command that starts it.")
    port: Annotated[int, Field(ge=1, le=65535)] | None = Field(
        None, description="It is ready once this TCP port of the loopback accepts connections."
    )
    prints: str | None = Field(None, description="It is ready once its output matches this regex.")
    check: list[str] | str | None = Field(None, description="It is ready once this exits with 0.")
    stop: list[str] | str | None = Field(None, description="Stops it, where a signal will not.")
    cwd: str | None = Field(None, description="Where it runs; by default the spec's folder.")
    env: dict[str, str] = Field({}, description="Environment variables.")
    timeout: Duration = Field(30.0, gt=0, le=3600, description="How long it may take to be ready.")

    @model_validator(mode="after")
    def _can_be_awaited(self) -> Self:
        for name in ("run", "check", "stop"):
            command = getattr(self, name)
            if command is not None and (operator := shell_operator(name, command)):
                raise ValueError(
                    f"{name} has '{operator}', which needs a shell; write [sh, -c, 'COMMAND']"
                )
        if not (self.port or self.prints or self.check or "{port}" in f"{self.run} {self.env}"):
            raise ValueError(
                "say how to tell that it is ready: give it {port} to listen on, "
                "or set port, prints or check"
            )
        try:
            re.compile(self.prints or "")
        except re.error as error:
            raise ValueError(f"prints is not a valid regex: {error}") from error
        return self


Serve = Annotated[
    ServerParams | None,
    Field(
        exclude_if=not_,
        description="A server that runs throughout each repeat; `{port}` is a free port.",
    ),
]


class ServedScenario(TimedScenario):
    """A scenario whose parameters have `serve`."""

    def server(self, params: Any) -> str | None:
        if params.serve is None:
            return None
        values = params.model_extra or {}
        return json.dumps([fill(params.serve.model_dump(), values), values.get("port")])

    def borrows(self, params: Any) -> Sequence[str]:
        return ["benchctl_plugins.shared.servers.measure"] if params.serve else []
