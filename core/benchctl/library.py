"""benchctl in one call, for scripts and notebooks."""

from collections.abc import Sequence
from pathlib import Path

from benchctl.analysis.across_runs import compare_results
from benchctl.model.events import Listener
from benchctl.model.results import Result
from benchctl.planning.options import Options
from benchctl.planning.planner import make_plan
from benchctl.plugins.registry import Registry
from benchctl.running.execution import Execution
from benchctl.store import Run, Store


def run(
    spec: str | Path,
    options: Options | None = None,
    *,
    store: Store | str | Path | None = None,
    label: str | None = None,
    listeners: Listener | Sequence[Listener] = (),
    registry: Registry | None = None,
) -> Result:
    """Runs a spec and stores the run. What could not be measured is in `problems`."""
    registry = registry or Registry.installed()
    plan = make_plan(spec, options, registry)
    return Execution.start(plan, store, registry, label=label, listeners=listeners).finish()


def compare(runs: Sequence[Result | Run], threshold: float = 0.05) -> Result:
    """Each row of the later runs against the same row of the first.

    A row is a `regression` if it was measured on the same machines, and its whole interval is
    worse than the threshold.
    """
    results = [run if isinstance(run, Result) else run.result() for run in runs]
    return compare_results(results, threshold)
