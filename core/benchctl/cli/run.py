"""`benchctl run`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

import click

import benchctl
from benchctl.cli import completion
from benchctl.cli.common import (
    Context,
    jobs_option,
    json_option,
    plan_options,
    prepare_to_measure,
    revision_options,
    store_option,
    together,
)

run_options = together(
    plan_options,
    revision_options,
    click.option("--label", metavar="TEXT", help="A note to keep with the run."),
    jobs_option,
    click.option("--strict", is_flag=True, help="Exit 1 on warn and inconclusive too."),
    click.option("--resume", metavar="RUN", help="Finish a run, or carry it further."),
    json_option,
    store_option,
)


@click.command(epilog="Example: benchctl run ethernet --target inlet=ssh://pi --set rate=500Hz")
@click.argument("specs", nargs=-1, metavar="SPEC...", shell_complete=completion.specs)
@run_options
@click.pass_obj
def run(
    context: Context,
    /,
    specs: tuple[str, ...],
    label: str | None,
    jobs: int,
    strict: bool,
    resume: str | None,
    as_json: bool,
    **given: Any,
) -> int:
    """Measure the benchmarks of specs, and judge their budgets."""
    further = {name: given.pop(name) for name in ("precision", "time_limit")}
    if resume and (specs or label or any(given.values()) or given["seed"] is not None):
        raise click.UsageError(
            "--resume goes on as the run began: leave specs and settings out, "
            "other than --precision and --time-limit."
        )
    if not resume and not specs:
        raise click.UsageError("Name a spec to run; `benchctl list specs` shows them.")
    prepare_to_measure(context.registry, revisions=bool(given["against"] or given["revision"]))
    from benchctl.planning.planner import make_plans

    registry = context.registry
    plans = make_plans(specs, benchctl.Options(**given, **further), registry) if specs else []

    results = measure(context, plans, label, jobs, as_json, resume, further)
    if as_json:
        context.show(results, as_json=True, as_list=len(specs) > 1)
    return exit_code(results, strict)


def measure(
    context: Context,
    plans: Sequence[benchctl.Plan],
    label: str | None,
    jobs: int,
    as_json: bool,
    resume: str | None = None,
    further: dict[str, Any] | None = None,
) -> list[benchctl.Result]:
    """Carries the plans out, or else resumes a run. Unless `as_json`, each result is shown."""
    from benchctl.cli.progress import progress_display
    from benchctl.running.execution import Execution

    registry, results = context.registry, []
    for plan in [*plans] if plans else [None]:
        with progress_display(context.debug, sys.stdout.isatty() and not as_json) as listener:
            if plan is None:
                stored, listener.resuming = context.store.open(str(resume)), True
                execution = Execution.resume(
                    stored, registry, listeners=[listener], jobs=jobs, **(further or {})
                )
            else:
                execution = Execution.start(
                    plan, context.store, registry, label=label, listeners=[listener], jobs=jobs
                )
            results.append(execution.finish())
        if not as_json:
            context.show(results[-1:], as_json=False)
        if results[-1].status == "interrupted":
            break
    return results


def exit_code(results: Sequence[benchctl.Result], strict: bool) -> int:
    statuses = {result.status for result in results}
    if "interrupted" in statuses:
        return 130
    if "failed" in statuses:
        return 3
    failing = {"fail", "warn", "inconclusive"} if strict else {"fail"}
    return int(any(r.verdict in failing for r in results if strict or not r.quick))
