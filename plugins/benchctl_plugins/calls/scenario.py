"""The declaration of `python.call`."""

import os
from collections.abc import Iterator, Sequence

from benchctl import BenchmarkView, CaseView, Caveat, Finding, Process, TimedScenario
from benchctl_plugins.calls import review
from benchctl_plugins.calls.params import CallParams
from benchctl_worker import fill


class PythonCall(TimedScenario):
    """The time of one call of a Python function.

    Each repeat is a fresh process, in which the arms take turns in blocks of about 0.25 ms, in
    random order, after a warm-up and with the garbage collector off. Those blocks are checked
    against a sustained stretch of each arm, alone in its process and with the collector on. Where
    the two disagree, the figures are those of such stretches. As with timeit, the time includes
    that of making the call.
    """

    name = "python.call"
    params = CallParams
    module = "benchctl_plugins.calls.measure"

    def files(self, params: CallParams) -> Sequence[str]:
        references = fill([params.call, params.setup or ""], params.model_extra or {})
        sources = (reference.rpartition(":")[0] for reference in references)
        python_path = fill(params.env.get("PYTHONPATH", ""), params.model_extra or {})
        folders = filter(None, python_path.split(os.pathsep))
        return [*(source for source in sources if source.endswith(".py")), *folders, *params.files]

    def process(self, params: CallParams, role: str) -> Process:
        extra = params.model_extra or {}
        # Files in different folders may import different modules of the same name.
        source = fill(params.call, extra).rpartition(":")[0].replace("\\", "/")
        folder = source.rpartition("/")[0].removeprefix(".").strip("/")
        return Process(fill(params.python, extra), fill(params.env, extra), folder, params.isolate)

    def deadline(self, params: CallParams) -> float:
        return params.timeout

    def doubts(self, case: CaseView) -> Iterator[Caveat]:
        yield from review.code_caveats(case)
        yield from review.input_doubts(case)

    def review(self, benchmark: BenchmarkView) -> Iterator[Finding]:
        for case in benchmark.cases:
            yield from review.result_checks(case)
            yield from review.changed_results(case)
