"""Scenarios that stand for a plugin's, and ways to load a spec against them."""

import textwrap
from dataclasses import dataclass
from typing import Literal

import pytest
from pydantic import ConfigDict, Field, model_validator

from benchctl_spec.errors import SpecError
from benchctl_spec.fields import Bandwidth, Data, Duration, Params, Rate, Ratio, Size
from benchctl_spec.load import load_spec


@dataclass(frozen=True)
class Metric:
    name: str
    unit: str


class StreamParams(Params):
    channels: int = Field(8, ge=1, description="Values per sample.")
    rate: Rate = Field(1000, gt=0)
    duration: Duration = Field(30, gt=0)
    warmup: Duration = 0
    security: Literal["none", "padded", "sealed"] = "none"
    rounds: Literal[8, 12, 20] = 20
    size: Size = 16384
    cap: Bandwidth | None = Field(None, gt=0)
    loss: Ratio = 0
    gaps: list[Duration] = Field(default_factory=list)
    chunk: int | Literal["auto"] = "auto"
    verify: bool = True
    version: str = "1"

    @model_validator(mode="after")
    def warmup_fits(self):
        if self.warmup >= self.duration:
            raise ValueError("warmup must be shorter than duration")
        return self


class Stream:
    name = "demo.stream"
    description = "A stream between two roles."
    params = StreamParams
    roles = ("outlet", "inlet")
    metrics = (Metric("latency", "s"), Metric("delivery", "ratio"), Metric("seal_time", "s"))

    def metrics_for(self, params):
        return self.metrics if params.security == "sealed" else self.metrics[:2]

    def files(self, params):
        return []


class Printed(Params):
    regex: str
    unit: str = "count"


class CommandParams(Params):
    model_config = ConfigDict(extra="allow")
    run: str | list[str] = Field(examples=["sleep 0.1"], description="The command.")
    script: str | None = None
    args: list[Data] = Field(default_factory=list)
    env: dict[str, str] = Field(default_factory=dict)
    metrics: dict[str, Printed] = Field(default_factory=dict)


class Command:
    name = "command"
    description = "A program."
    params = CommandParams
    roles = ("main",)
    metrics = (Metric("time", "s"),)

    def metrics_for(self, params):
        return [*self.metrics, *(Metric(name, m.unit) for name, m in params.metrics.items())]

    def files(self, params):
        return [params.script] if params.script else []


SCENARIOS = {"demo.stream": Stream(), "command": Command()}

WHOLE = """\
name: ethernet
description: What sealing costs, to the µs.
targets: {outlet: local, inlet: "ssh://pi"}

benchmarks:
  - name: stream
    scenario: demo.stream
    params: {rate: 1000 Hz, duration: 30 s}
    sweep: {channels: [4, 16, 64]}
    arms:
      plain: {security: none}
      padded: {security: padded}
      sealed: {security: sealed}
    against: {sealed: padded}
    repeats: 5
    budgets:
      - {metric: latency, max_overhead: 5%, allowance: 100 us}
      - {metric: delivery, min: 95%}
    quick: {params: {duration: 1 s}, sweep: {channels: [4]}, repeats: 3}
"""


def load(folder, text, **options):
    path = folder / "spec.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_spec(path, SCENARIOS, **options)


def one(body, scenario="demo.stream"):
    """A spec whose one benchmark has these keys, from line 3 on."""
    body = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    return f"benchmarks:\n  - scenario: {scenario}\n{body}\n"


def first_arm(spec):
    return next(iter(spec.benchmarks[0].cases[0].arms.values()))


def problems(folder, text, **options):
    with pytest.raises(SpecError) as caught:
        load(folder, text, **options)
    return caught.value.problems
