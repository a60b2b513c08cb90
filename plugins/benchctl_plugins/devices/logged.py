"""What the scenarios that read a user's log declare of it, and their doubts about its values."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, Self, cast

from pydantic import Field, model_validator

from benchctl import CaseView, Caveat, Metric, Params, Unit, format_quantity, unit_of

CONSOLE_BAUD = 115200


class LoggedMetric(Params):
    field: str = Field(description="A JSON key (dotted if nested), or a named group.")
    unit: str = Field(description="The unit that the device logs in: us, B, KiB, %, count...")
    better: Literal["lower", "higher"] | None = Field(
        None, description="For a metric of your own; by default, higher for a rate and else lower."
    )
    #: The size of `unit` in its base unit, for the worker, which has no table of units.
    scale: float = Field(1.0, json_schema_extra={"readOnly": True})

    @model_validator(mode="after")
    def _has_a_unit(self) -> Self:
        self.__dict__["scale"] = unit_of(self.unit)[1]
        return self

    def metric(self, name: str) -> Metric:
        unit = cast(Unit, unit_of(self.unit)[0])
        return Metric(name, unit, self.better, "mean", f"What the device logs as {self.field}.")


def check_log_fields(
    pattern: list[str] | str, metrics: Mapping[str, LoggedMetric], facts: Mapping[str, str]
) -> None:
    """Raises ValueError unless the patterns, if there are any, have every field."""
    patterns = [pattern] if isinstance(pattern, str) else pattern
    try:
        groups = {group for pattern in patterns for group in re.compile(pattern).groupindex}
    except re.error as error:
        raise ValueError(f"log_pattern is not a valid regex: {error}") from error
    for field in [*(metric.field for metric in metrics.values()), *facts.values()]:
        if patterns and field not in groups:
            raise ValueError(f"log_pattern has no group (?P<{field}>...)")


def left_out(case: CaseView) -> Iterator[Caveat]:
    """Counts, over all trials, the logged values that cannot be true."""
    for arm, trials in case.trials.items():
        for metric in case.declared[arm]:
            notes = [trial.header.notes.get("impossible_values", {}) for trial in trials]
            found = [note[metric] for note in notes if metric in note]
            if not found:
                continue
            count = sum(note["count"] for note in found)
            kept = sum(len(series.values) for series in case.series(arm, metric))
            example, unit = found[0]["example"], case.metrics[metric].unit
            said = f"'{example}'" if isinstance(example, str) else format_quantity(example, unit)
            if unit == "s" and not isinstance(example, str) and example > 0:
                said += f" in a trial of {format_quantity(found[0]['seconds'], 's')}"
            yield case.caveat(
                "impossible-values",
                f"{count} of {count + kept} logged values of {metric} cannot be true, and "
                f"{'was' if count == 1 else 'were'} left out: {said}"
                f"{'' if count == 1 else ', for one'}.",
                "Check its `unit`, and look for a timer that wraps: subtract two readings in their "
                "own unsigned type. For a number that is no cost, such as an offset, use `count`.",
                arm,
                doubt="most of its logged values are impossible" if count > kept else None,
                size=count / (count + kept),
            )
