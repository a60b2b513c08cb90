"""The parameters that name the user's code, and what they mean for a worker."""

import os
import re
from collections.abc import Iterable, Sequence
from operator import not_
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from benchctl import Params, Process, Scenario

#: The measuring module that loads and checks an implementation, for `Scenario.borrows`.
OWN_CODE = "benchctl_plugins.shared.own_code.measure"


def _is_a_reference(reference: str) -> str:
    if not re.fullmatch(r".+:[\w.{}]+", reference):
        raise ValueError("expected file.py:name or module:name, such as work.py:function")
    return reference


#: What `benchctl_worker.resolve` and `instantiate` take.
Reference = Annotated[str, AfterValidator(_is_a_reference)]


def source_of(reference: str | None) -> str:
    """Its file or module."""
    return (reference or "").rpartition(":")[0]


def files_of(references: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(s for s in map(source_of, references) if s.endswith(".py")))


class OwnCodeParams(Params):
    # Unset, these are not stored, so that a history begun without them goes on.
    implementation: Reference | None = Field(
        None,
        exclude_if=not_,
        description="Your own, as `file.py:name` or `module:name`: an object, or a class that "
        "is made with no arguments.",
    )
    python: str | None = Field(
        None, exclude_if=not_, description="Another interpreter, by name or path."
    )
    env: dict[str, str] = Field({}, exclude_if=not_, description="Environment variables.")
    files: list[str] = Field(
        [], exclude_if=not_, description="Other files or folders to send to a remote target."
    )


class OwnCodeScenario(Scenario):
    """A scenario whose parameters are `OwnCodeParams`."""

    def files(self, params: Any) -> Sequence[str]:
        folders = filter(None, params.env.get("PYTHONPATH", "").split(os.pathsep))
        return [*files_of([params.implementation]), *folders, *params.files]

    def borrows(self, params: Any) -> Sequence[str]:
        return (OWN_CODE,)

    def process(self, params: Any, role: str) -> Process:
        # Two libraries may each bring a copy of a third, and a process would load only the first.
        return Process(params.python, params.env, key=source_of(params.implementation))
