"""A stored run's plan, changed so that the run goes on for longer."""

import shlex

from benchctl.errors import UsageError
from benchctl.model.plan import Plan
from benchctl.planning.options import Options
from benchctl.store import Run


def extended_plan(run: Run, options: Options) -> Plan:
    """With the `precision` and `time_limit` of the options."""
    plan = run.plan
    if options.precision is None and not any(b.time_limit for b in plan.benchmarks):
        raise UsageError(
            f"the run {run.id} has a fixed number of repeats, so more time would change nothing",
            "Add --precision, as in --precision 1%, to go on beyond them.",
        )
    benchmarks = []
    for at, benchmark in enumerate(plan.benchmarks):
        spent = max(
            sum(trial.header.seconds for trial in run.trials_at((at, index)))
            for index in range(len(benchmark.cases))
        )
        rule = benchmark.stopping.carried_on(options.seconds, options.share, spent)
        benchmarks.append(benchmark.with_stopping(rule))
    command = plan.command and _with_options(plan.command, options)
    return plan.model_copy(update={"benchmarks": benchmarks, "command": command})


def _with_options(command: str, options: Options) -> str:
    words, added = shlex.split(command), options.arguments()
    for flag in {*added[::2], "--repeats"} & set(words):
        at = words.index(flag)
        del words[at : at + 2]
    return shlex.join([*words, *added])
