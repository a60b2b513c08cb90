"""benchctl in one call, for scripts and notebooks."""

from collections.abc import Sequence
from pathlib import Path

from benchctl.model.events import Listener
from benchctl.model.results import Result
from benchctl.planning.options import Options
from benchctl.planning.planner import make_plan
from benchctl.plugins.registry import Registry
from benchctl.running.execution import Execution
from benchctl.store import Store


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
