"""The declarations of `python.call` and `python.statement`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from benchctl import BenchmarkView, CaseView, Caveat, Finding, Metric, Process, TimedScenario
from benchctl_plugins.calls import review
from benchctl_plugins.calls.params import CallParams, PythonParams, StatementParams
from benchctl_plugins.shared.own_code.params import files_of, source_of
from benchctl_plugins.shared.servers.params import ServedScenario
from benchctl_worker import fill

PEAK_MEMORY = Metric(
    "peak_memory",
    "B",
    summary="max",
    description="With `memory`: the most that one call held at once, beyond what was there before.",
)


class PythonScenario(ServedScenario):
    """What the scenarios that time the user's Python code have in common."""

    metrics = (*TimedScenario.metrics, PEAK_MEMORY)

    def metrics_for(self, params: PythonParams) -> Sequence[Metric]:
        return self.metrics if params.memory else TimedScenario.metrics

    def files(self, params: Any) -> Sequence[str]:
        python_path = fill(params.env.get("PYTHONPATH", ""), params.model_extra or {})
        return [*filter(None, python_path.split(os.pathsep)), *params.files]

    def process(self, params: Any, role: str) -> Process:
        extra = params.model_extra or {}
        return Process(fill(params.python, extra), fill(params.env, extra), alone=params.isolate)

    def deadline(self, params: PythonParams) -> float:
        return params.timeout

    def doubts(self, case: CaseView) -> Iterator[Caveat]:
        yield from review.code_caveats(case)
        yield from review.input_doubts(case)

    def review(self, benchmark: BenchmarkView) -> Iterator[Finding]:
        for case in benchmark.cases:
            yield from review.result_checks(case)
            yield from review.changed_results(case)


class PythonCall(PythonScenario):
    """The time of one call of a Python function.

    Each repeat is a fresh process, in which the arms take turns in blocks of about 0.25 ms, in
    random order, after a warm-up and with the garbage collector off. Those blocks are checked
    against a sustained stretch of each arm, alone in its process and with the collector on. Where
    the two disagree, the figures are those of such stretches. As with timeit, the time includes
    that of making the call.
    """

    name = "python.call"
    params = CallParams
    module = "benchctl_plugins.calls.measure.functions"

    def files(self, params: CallParams) -> Sequence[str]:
        named = [params.call, params.setup or "", params.teardown or ""]
        return [*files_of(fill(named, params.model_extra or {})), *super().files(params)]

    def process(self, params: CallParams, role: str) -> Process:
        # Files in different folders may import different modules of the same name.
        source = source_of(fill(params.call, params.model_extra or {})).replace("\\", "/")
        folder = source.rpartition("/")[0].removeprefix(".").strip("/")
        return replace(super().process(params, role), key=folder)


class PythonStatement(PythonScenario):
    """The time of a Python statement.

    As under timeit, the statement is compiled into the timing loop, and the names of its set-up
    are local variables, so no call is timed with it. Each repeat is a fresh process, in which the
    arms take turns in blocks of about 0.25 ms, in random order, after a warm-up and with the
    garbage collector off. Those blocks are checked against a sustained stretch of each arm, alone
    in its process and with the collector on. Where the two disagree, the figures are those of
    such stretches.
    """

    name = "python.statement"
    params = StatementParams
    module = "benchctl_plugins.calls.measure.statements"
