"""Calls a scenario's `derive` and `review`. If one fails, the run cannot pass."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, get_args

from benchctl.analysis.case import BenchmarkView, CaseView, Derived
from benchctl.model.results import BudgetResult, Caveat, Finding, Problem, Table
from benchctl.plugins import faults
from benchctl.plugins.registry import Registry

log = logging.getLogger("benchctl")


class Reviewer:
    """Asks plugins for derived metrics, findings and caveats, and keeps their failures."""

    def __init__(self, registry: Registry, run: str) -> None:
        self._registry, self._run = registry, run
        self.problems: list[Problem] = []

    def derive(self, case: CaseView) -> None:
        scenario = self._registry.scenarios.get(case.benchmark.scenario)
        if scenario and any(case.trials.values()):
            with self._calling(case, "derive"):
                for derived in _items(scenario.derive(case), (Derived,)):
                    case.add(derived)
            with self._calling(case, "doubts"):
                case.raised += _items(scenario.doubts(case), (Caveat,))
            case.forget_rows()

    def review(self, view: BenchmarkView) -> list[Finding]:
        if not view.cases:
            return []
        name, case = view.plan.scenario, view.cases[0]
        if name not in self._registry.scenarios:
            message = f"The checks and tables of {name} are missing, as its plugin is."
            return [Caveat(code="unreviewed", message=message, remedy="Install that plugin.")]
        with self._calling(case, "review"):
            findings = _items(self._registry.scenarios[name].review(view), get_args(Finding))
            for table in (finding for finding in findings if isinstance(finding, Table)):
                _check_shape(table)
            _check_none_dropped(view, findings)
            return findings
        reason = "the scenario's own checks could not be made"
        return [case.check(case.baseline, next(iter(case.metrics)), "inconclusive", reason)]

    def overviews(self, views: Iterable[BenchmarkView]) -> list[Table]:
        """Each scenario's tables across its benchmarks."""
        by_scenario: dict[str, list[BenchmarkView]] = {}
        for view in views:
            if view.cases and view.plan.scenario in self._registry.scenarios:
                by_scenario.setdefault(view.plan.scenario, []).append(view)
        tables = []
        for name, own in by_scenario.items():
            with self._calling(own[0].cases[0], "overview"):
                for table in _items(self._registry.scenarios[name].overview(own), (Table,)):
                    _check_shape(table)
                    tables.append(table)
        return tables

    def caveats(self, case: CaseView) -> Iterator[Caveat]:
        """Those of every plugin's hook."""
        for plugin, caveats in self._registry.gather("caveats", case=case):
            with self._registry.guard(f"the plugin '{plugin}' failed in benchctl_caveats"):
                yield from _items(caveats, (Caveat,))

    @contextmanager
    def _calling(self, case: CaseView, method: str) -> Iterator[None]:
        name = case.benchmark.scenario
        try:
            with self._registry.asking(name, method):
                yield
        except (Exception, SystemExit) as error:
            log.debug("in %s of %s", method, name, exc_info=True)
            problem = Problem(
                message=f"the scenario {name} failed in {method}: {faults.describe(error)}",
                remedy="The samples are kept. Mend the plugin, and analyse them again with: "
                f"benchctl run --resume {self._run}",
                benchmark=case.benchmark.name,
            )
            if problem not in self.problems:
                self.problems.append(problem)


def _items(answer: Iterable[Any] | None, kinds: tuple[type, ...]) -> list[Any]:
    """One item that is returned, where several could be yielded, is taken for what it means."""
    items = [answer] if isinstance(answer, (*kinds, str)) else list(answer or ())
    for item in items:
        if not isinstance(item, kinds):
            wanted = " or ".join(kind.__name__ for kind in kinds)
            raise TypeError(f"it must yield {wanted} objects, not {item!r:.60}")
    return items


def _check_shape(table: Table) -> None:
    for number, row in enumerate(table.rows, 1):
        if len(row) != len(table.columns):
            raise ValueError(
                f"the table '{table.title}' has {len(table.columns)} columns, "
                f"but its row {number} has {len(row)} cells"
            )


def _check_none_dropped(view: BenchmarkView, findings: list[Finding]) -> None:
    made = Counter((case.label, *check) for case in view.cases for check in case.checked)
    verdicts = (finding for finding in findings if isinstance(finding, BudgetResult))
    for _, arm, metric in made - Counter((v.case_label, v.arm, v.metric) for v in verdicts):
        raise ValueError(f"it calls case.check on {metric} of {arm}, but does not yield the result")
