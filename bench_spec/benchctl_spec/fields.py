"""What a scenario declares its parameters with."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from benchctl_spec.compound import parameters
from benchctl_spec.kinds import QuantityKind, show_data
from benchctl_spec.units import parse_quantity


class Params(BaseModel):
    """The base of every scenario's parameters."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        use_attribute_docstrings=False,
        validate_default=True,
        validate_by_name=True,
    )


def _in_base_unit(unit: str) -> BeforeValidator:
    def convert(value: Any) -> Any:
        if isinstance(value, str):
            value = parse_quantity(value, unit)
        if isinstance(value, bool) or (isinstance(value, float) and not math.isfinite(value)):
            raise ValueError(f"expected {QuantityKind(unit).expected}")
        if unit == "B" and isinstance(value, float):
            if not value.is_integer():
                raise ValueError(f"{value:.15g} is not a whole number of bytes")
            return int(value)
        return value

    return BeforeValidator(convert)


# Text needs its unit. Numbers, from programs and stored runs, are in base units.
Duration = Annotated[float, _in_base_unit("s"), QuantityKind("s")]
Rate = Annotated[float, _in_base_unit("1/s"), QuantityKind("1/s")]
Bandwidth = Annotated[float, _in_base_unit("B/s"), QuantityKind("B/s")]
Ratio = Annotated[float, _in_base_unit("ratio"), QuantityKind("ratio")]
Size = Annotated[int, _in_base_unit("B"), QuantityKind("B")]
#: Anything that JSON can hold. Unquoted scalars are typed by YAML 1.2; quoted ones are text.
Data = Annotated[Any, "free-form"]


@dataclass(frozen=True)
class ParamInfo:
    """A parameter as `benchctl describe` shows it."""

    name: str
    #: Such as `duration` or `one of a, b`.
    kind: str
    #: As a user would type it. None if the parameter is required, or unset by default.
    default: str | None
    required: bool
    description: str
    choices: tuple[str, ...]


def describe_params(model: type[BaseModel]) -> list[ParamInfo]:
    return [
        ParamInfo(
            name=name,
            kind=parameter.kind.name,
            default=parameter.default,
            required=parameter.field.is_required(),
            description=parameter.field.description or "",
            choices=parameter.kind.choices,
        )
        for name, parameter in parameters(model).items()
    ]


def format_param(model: type[BaseModel], name: str, value: Any) -> str:
    """A parameter's value, as held or as stored in JSON, the way `--set` takes it."""
    if isinstance(value, str) and value:
        return value
    parameter = parameters(model).get(name)
    return parameter.show(value) if parameter else show_data(value)
