"""Checks the shape of what an agent answers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from pydantic import TypeAdapter, ValidationError

from benchctl.api.target import Target
from benchctl.errors import MeasureError

if TYPE_CHECKING:
    from benchctl_worker.messages import AgentFunction


T = TypeVar("T")


class AgentCall(Protocol):
    """`Host.call`."""

    def __call__(
        self, function: AgentFunction, *args: Any, payload: bytes | None = None
    ) -> Any: ...


def checked(target: Target, shape: type[T], answer: object) -> T:
    try:
        return TypeAdapter(shape).validate_python(answer)
    except ValidationError:
        raise MeasureError(
            f"{target.url} gave an answer that makes no sense.",
            "Delete ~/.cache/benchctl/host there, and try again.",
        ) from None
