"""Every hook that a plugin can implement. Built-ins use these and no others."""

from __future__ import annotations

import pluggy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    import click

    from benchctl.analysis.case import CaseView
    from benchctl.api.backend import NamedBackend
    from benchctl.api.importer import Importer
    from benchctl.api.report_format import ReportFormat
    from benchctl.api.scenario import Scenario
    from benchctl.api.target import Target
    from benchctl.model.events import Event
    from benchctl.model.results import Caveat

hookspec = pluggy.HookspecMarker("benchctl")
hookimpl = pluggy.HookimplMarker("benchctl")


@hookspec
def benchctl_scenarios(backends: Mapping[str, NamedBackend]) -> Iterable[Scenario]:
    """Kinds of experiment. `backends` has, by name, what all plugins offer in the next hook."""
    return ()


@hookspec
def benchctl_backends() -> Iterable[NamedBackend]:
    """Libraries that a scenario's `backend` can name."""
    return ()


@hookspec
def benchctl_targets() -> Iterable[type[Target]]:
    """Kinds of place where a role can run."""
    return ()


@hookspec
def benchctl_importers() -> Iterable[Importer]:
    """Readers of other tools' result files."""
    return ()


@hookspec
def benchctl_report_formats() -> Iterable[ReportFormat]:
    """Ways to write results."""
    return ()


@hookspec
def benchctl_commands() -> Iterable[click.Command]:
    """Subcommands of `benchctl`. This runs for `--help` too, so import heavy things later."""
    return ()


@hookspec
def benchctl_caveats(case: CaseView) -> Iterable[Caveat]:
    """Reasons to doubt the numbers of a case, whatever its scenario."""
    return ()


@hookspec
def benchctl_environment(role: str, target: Target) -> Mapping[str, str | float]:
    """More facts about the place where a role runs. Called on the controller."""
    return {}


@hookspec
def benchctl_event(event: Event) -> None:
    """Listens to a run. Be quick: measuring waits."""
