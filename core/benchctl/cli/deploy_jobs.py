"""Deploys for specs or for every scenario, and says how each went."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchctl.api.scenario import Scenario
from benchctl.cli.common import Context
from benchctl.errors import HostLost, MeasureError
from benchctl.hosts import Host
from benchctl.hosts.scenario_deployment import deploy
from benchctl.planning.planner import make_plan
from benchctl.plugins.registry import Registry


class Job(NamedTuple):
    name: str
    scenario: Scenario
    all_params: list[Any]
    folder: Path


def deploy_ahead(context: Context, url: str, specs: Sequence[str], fresh: bool) -> int:
    registry = context.registry
    target = registry.target(url)
    jobs = [job for spec in specs for job in _spec_jobs(spec, registry)]
    jobs = jobs if specs else list(_scenario_jobs(registry))
    if target.is_local or target.device() is not None:
        click.echo(f"Nothing to deploy: {url} is run from this machine's own Python.")
        return 0

    def say(text: str) -> None:
        click.echo(text.rstrip("\n"), err=True)

    with Host(target, say if context.debug else lambda _: None, say) as host:
        facts = [host.facts.get(name) for name in ("hostname", "os", "architecture", "python")]
        click.echo(f"{url}: {', '.join(str(fact) for fact in facts if fact)}")
        if fresh:
            host.forget_packages()
        failures = [
            job for job in jobs if not _carry_out(job, host, max(len(j.name) for j in jobs))
        ]
    return 3 if failures else 0


def _carry_out(job: Job, host: Host, width: int) -> bool:
    try:
        deploy(host, job.scenario, job.all_params, job.folder)
    except HostLost:
        raise
    except MeasureError as error:
        click.echo(f"  {job.name:{width}}  not ready")
        click.echo(f"error: {error}", err=True)
        return False
    click.echo(f"  {job.name:{width}}  ready")
    return True


def _spec_jobs(spec: str, registry: Registry) -> Iterator[Job]:
    plan = make_plan(spec, registry=registry)
    registry = registry.with_files(plan.plugins)
    for benchmark in plan.benchmarks:
        scenario = registry.scenario(benchmark.scenario)
        given = [params for case in benchmark.cases for params in case.params.values()]
        all_params = [scenario.params.model_validate(params) for params in given]
        yield Job(f"{plan.name}: {benchmark.name}", scenario, all_params, plan.folder)


def _scenario_jobs(registry: Registry) -> Iterator[Job]:
    for name, scenario in sorted(registry.scenarios.items()):
        yield Job(name, scenario, [], Path())
