"""The plugin host. One plugin's fault is a warning, and breaks nothing else."""

from __future__ import annotations

import logging
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property, partial
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click
import pluggy

from benchctl.api import hookspecs
from benchctl.api.report_format import ReportFormat
from benchctl.api.target import Target
from benchctl.errors import UnknownTarget, UsageError, did_you_mean
from benchctl.plugins import faults
from benchctl.plugins.checks import command_name, target_name

if TYPE_CHECKING:
    from benchctl.api.backend import NamedBackend
    from benchctl.api.importer import Importer
    from benchctl.api.scenario import Scenario
    from benchctl.model.plan import Plan

#: Raised when the plugin API gains something. A plugin's `BENCHCTL_API` names the least it needs.
API_VERSION = 2
CORE_COMMANDS = frozenset(
    {"backfill", "bisect", "check", "compare", "deploy", "describe", "doctor", "explain"}
    | {"history", "list", "new", "run", "schema", "show", "time"}
)
#: The hooks that offer things by name. Each is a property of the registry too.
OFFERS = ("scenarios", "targets", "importers", "report_formats", "commands", "backends")

log = logging.getLogger("benchctl")


class Plugin(NamedTuple):
    """A plugin that was found: its module, or why it did not load."""

    name: str
    #: The distribution and version that it came with, or its file.
    origin: str
    module: object = None
    error: str | None = None

    @property
    def is_built_in(self) -> bool:
        return _is_ours(self.origin)


class Registry:
    """The loaded plugins, and by name all that they offer."""

    def __init__(self, plugins: Iterable[Plugin] = ()) -> None:
        self.plugins: list[Plugin] = []
        self._manager = pluggy.PluginManager("benchctl")
        self._manager.add_hookspecs(hookspecs)
        self._warned: set[str] = set()
        #: By hook, the plugin that each name belongs to.
        self._owners: dict[str, dict[str, str]] = {}
        for plugin in plugins:
            if plugin.error is None:
                self._manager.register(plugin.module, plugin.name)
            self.plugins.append(plugin)

    @classmethod
    def installed(cls) -> Registry:
        """The plugins of the entry-point group `benchctl`, the built-in ones first."""
        registry = cls()
        disabled = os.environ.get(faults.DISABLE, "").replace(",", " ").split()
        points = entry_points(group="benchctl")
        # Each reading of a distribution's name parses all its metadata.
        origins = {dist: f"{dist.name} {dist.version}" for dist in {p.dist for p in points} if dist}
        found = [(origins[point.dist], point) for point in points if point.dist]
        for origin, point in sorted(found, key=lambda pair: (not _is_ours(pair[0]), pair[0])):
            name = point.name
            if name in disabled:
                continue
            if any(plugin.name == name for plugin in registry.plugins):
                name = f"{name} ({origin})"
            error = registry._add(name, origin, point.load)
            if error:
                registry.warn(f"the plugin '{name}' ({origin}) did not load: {error}")
        return registry

    def with_files(self, paths: Sequence[str | Path]) -> Registry:
        """This registry and the local plugin files of a spec. Their code runs."""
        if not paths:
            return self
        registry = Registry(self.plugins)
        registry._warned = self._warned
        loaded = {plugin.name for plugin in self.plugins if plugin.error is None}
        for path in dict.fromkeys(map(Path, paths)):
            if str(path) in loaded:
                continue
            error = registry._add(str(path), str(path), partial(_import_file, path))
            if error:
                raise UsageError(
                    f"the plugin {path} did not load: {error}", "--debug shows the traceback."
                )
        return registry

    @cached_property
    def scenarios(self) -> Mapping[str, Scenario]:
        from benchctl.plugins import scenario_checks

        scenarios = self._named("scenarios", scenario_checks.scenario_name, backends=self.backends)
        for name, scenario in scenarios.items():
            if not self._is_built_in(owner := self._owners["scenarios"][name]):
                for slip in scenario_checks.misspellings(scenario):
                    self.warn(f"in the plugin '{owner}', {slip}")
        return scenarios

    @cached_property
    def backends(self) -> Mapping[str, NamedBackend]:
        from benchctl.api.backend import NamedBackend

        return self._named("backends", _name_if(NamedBackend, "a NamedBackend"))

    @cached_property
    def targets(self) -> Mapping[str, type[Target]]:
        return self._named("targets", target_name)

    @cached_property
    def importers(self) -> Mapping[str, Importer]:
        from benchctl.api.importer import Importer

        return self._named("importers", _name_if(Importer, "an Importer"))

    @cached_property
    def report_formats(self) -> Mapping[str, ReportFormat]:
        return self._named("report_formats", _name_if(ReportFormat, "a ReportFormat"))

    @cached_property
    def commands(self) -> Mapping[str, click.Command]:
        return self._named("commands", command_name, CORE_COMMANDS)

    def scenario(self, name: str) -> Scenario:
        if name not in self.scenarios:
            known = sorted(self.scenarios)
            raise UsageError(f"there is no scenario '{name}'", did_you_mean(name, known))
        return self.scenarios[name]

    def report_format(self, name: str) -> ReportFormat:
        if name not in self.report_formats:
            known = sorted(self.report_formats)
            raise UsageError(f"there is no report format '{name}'", did_you_mean(name, known))
        return self.report_formats[name]

    def target(self, url: str) -> Target:
        scheme = url.partition(":")[0]
        if scheme not in self.targets:
            usages = ", ".join(target.usage for target in self.targets.values())
            raise UnknownTarget(f"'{url}' is not a target", f"A target is one of: {usages}.")
        target = self.targets[scheme](url)
        vars(target).setdefault("url", url)  # a constructor of its own need not call ours
        return target

    def gather(self, hook: str, **arguments: Any) -> Iterator[tuple[str, Any]]:
        """Each plugin's name and answer to a hook. A plugin that raises is left out."""
        for implementation in getattr(self._manager.hook, f"benchctl_{hook}").get_hookimpls():
            name = implementation.plugin_name
            answer = None
            with (
                self.guard(f"the plugin '{name}' failed in benchctl_{hook}"),
                self._watch(name, f"benchctl_{hook}"),
            ):
                found = implementation.function(*(arguments[a] for a in implementation.argnames))
                # A pydantic model can be iterated too, but is one answer.
                if isinstance(found, Iterable) and not hasattr(found, "model_dump"):
                    answer = found if isinstance(found, Mapping) else list(found)
                elif found is not None:
                    answer = [found]
                elif hook in OFFERS:
                    self.warn(f"benchctl_{hook} of the plugin '{name}' returns nothing")
            if answer is not None:
                yield name, answer

    def asking(self, scenario: str, method: str) -> AbstractContextManager[None]:
        """Names a scenario's plugin if a call of this method hangs."""
        return self._watch(self._owners["scenarios"][scenario], method)

    @contextmanager
    def guard(self, subject: str) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            self.warn(f"{subject}: {faults.describe(error)}")

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            log.warning(message, exc_info=log.isEnabledFor(logging.DEBUG))

    def is_built_in(self, hook: str, name: str) -> bool:
        """Whether what a hook offered under this name is benchctl's own."""
        return self._is_built_in(self._owners[hook][name])

    def _is_built_in(self, name: str) -> bool:
        return any(plugin.name == name and plugin.is_built_in for plugin in self.plugins)

    def _watch(self, name: str, activity: str) -> AbstractContextManager[None]:
        return nullcontext() if self._is_built_in(name) else faults.watching(name, activity)

    def _add(self, name: str, origin: str, load: Callable[[], object]) -> str | None:
        module, problem = None, None
        built_in = _is_ours(origin)
        try:
            with nullcontext() if built_in else faults.watching(name, "loading"):
                module = load()
            problem = faults.api_problem(getattr(module, "BENCHCTL_API", 1), API_VERSION)
            if problem is None:
                self._manager.register(module, name)
                for mistake in () if built_in else faults.unheard_hooks(module):
                    self.warn(f"the plugin '{name}' {mistake}")
        except (Exception, SystemExit) as error:
            log.debug("loading %s", name, exc_info=True)
            problem = faults.load_problem(error, API_VERSION)
            if self._manager.has_plugin(name):
                self._manager.unregister(name=name)
        self.plugins.append(Plugin(name, origin, module, problem))
        return problem

    def _named(
        self, hook: str, name_of: Callable[[Any], str], reserved: Iterable[str] = (), **given: Any
    ) -> dict[str, Any]:
        items: dict[str, Any] = {}
        owners = self._owners[hook] = dict.fromkeys(reserved, "benchctl")
        for plugin, offered in self.gather(hook, **given):
            for item in offered:
                with self.guard(f"the plugin '{plugin}' gave benchctl_{hook} something unusable"):
                    name = name_of(item)
                    if name in owners:
                        self.warn(
                            f"the plugin '{plugin}' claims the name '{name}', which "
                            f"'{owners[name]}' has; rename it to make it usable"
                        )
                    else:
                        items[name], owners[name] = item, plugin
        return items


def planned_scenarios(plan: Plan, registry: Registry) -> Iterator[tuple[str, Scenario, list[Any]]]:
    """Each benchmark's name and scenario, with the parameters of every arm of every case."""
    from benchctl.model.masked_plans import revealed

    registry = registry.with_files(plan.plugins)
    for benchmark in revealed(plan).benchmarks:
        scenario = registry.scenario(benchmark.scenario)
        given = (params for case in benchmark.cases for params in case.params.values())
        yield benchmark.name, scenario, [scenario.params.model_validate(each) for each in given]


def _is_ours(origin: str) -> bool:
    return origin.partition(" ")[0] == "benchctl"


def _name_if(kind: type[Any], wanted: str) -> Callable[[Any], str]:
    def name_of(item: Any) -> str:
        if not isinstance(item, kind):
            raise TypeError(f"{item!r:.60} is not {wanted}")
        return str(item.name)

    return name_of


def _import_file(path: Path) -> object:
    # Two specs may each have a plugin.py.
    name = f"{faults.LOCAL_PREFIX}{zlib.crc32(os.fsencode(path.resolve())):08x}"
    spec = spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError("a plugin is a .py file")
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
