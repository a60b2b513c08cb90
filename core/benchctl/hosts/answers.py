"""Checks the shape of what an agent answers."""

from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from benchctl.api.target import Target
from benchctl.errors import MeasureError

T = TypeVar("T")


def checked(target: Target, shape: type[T], answer: object) -> T:
    try:
        return TypeAdapter(shape).validate_python(answer)
    except ValidationError:
        raise MeasureError(
            f"{target.url} gave an answer that makes no sense.",
            "Delete ~/.cache/benchctl/host there, and try again.",
        ) from None
