"""Makes cases of the benchmarks that a suite's arms were found to have."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from benchctl.api.scenario import Scenario
from benchctl.errors import MeasureError, did_you_mean
from benchctl.model.plan import PlannedCase
from benchctl.model.suites import TEST_KEY, FoundBenchmark, SuiteNotice


@dataclass(frozen=True)
class Listing:
    """What each arm found in one copy of a suite, given these parameters."""

    params: Mapping[str, Mapping[str, Any]]
    found: Mapping[str, Mapping[str, FoundBenchmark]]
    #: By arm, the parts that could not be loaded. Each name begins those of its benchmarks.
    errors: Mapping[str, Sequence[FoundBenchmark]]

    @property
    def names(self) -> list[str]:
        """In the harness's order for the last arm."""
        return [*dict.fromkeys(name for own in reversed([*self.found.values()]) for name in own)]

    def all_have(self, name: str) -> bool:
        return all(name in own for own in self.found.values())

    def lacking(self, name: str) -> list[str]:
        """The arms that surely do not have it."""
        return [
            arm
            for arm, own in self.found.items()
            if name not in own and not any(name.startswith(e.name) for e in self.errors[arm])
        ]


@dataclass
class SuitePlanner:
    """Turns one case of the spec into a case for each benchmark that all its arms can run.

    `listings` has the copy that is preferred first, and the one that says what a revision has last.
    """

    scenario: Scenario
    template: PlannedCase
    listings: Sequence[Listing]
    cases: list[PlannedCase] = field(default_factory=list)
    notices: list[SuiteNotice] = field(default_factory=list)

    def plan(self) -> None:
        """Raises MeasureError if there is nothing to measure."""
        every = [*dict.fromkeys(name for listing in self.listings for name in listing.names)]
        chosen = self._chosen(every)
        for name in chosen:
            self._add(name)
        settled = [*(case.values[TEST_KEY] for case in self.cases), *(n.test for n in self.notices)]
        self.notices += self._broken([*settled, *set(every).difference(chosen)])
        if not self.cases:
            raise self._nothing_to_measure(every, chosen)

    def _chosen(self, names: list[str]) -> list[str]:
        params = next(iter(self.template.params.values()))
        if test := params[TEST_KEY]:
            if names and test not in names:
                raise MeasureError(f"the suite has no benchmark {test}", _hint(test, names))
            return [test]
        for key in ("select", "exclude"):
            for glob in params[key]:
                if names and not any(_holds(name, [glob]) for name in names):
                    raise MeasureError(f"{key}: {glob} matches no benchmark", _hint(glob, names))
        wanted = (name for name in names if _holds(name, params["select"] or ["*"]))
        return [name for name in wanted if not _holds(name, params["exclude"])]

    def _add(self, name: str) -> None:
        usable = next((listing for listing in self.listings if listing.all_have(name)), None)
        title = next(iter(usable.found.values()))[name].title if usable else name
        label = ", ".join(filter(None, (self.template.label, f"{TEST_KEY}={title}")))
        place: dict[str, Any] = {"test": name, "case_label": label if usable else None}
        own, baseline = self.listings[-1], next(iter(self.template.params))
        # Where a revision has no suite at all, its every benchmark is not news.
        lacking = [arm for arm in own.lacking(name) if own.found[arm] or not usable]
        if lacking and (len(lacking) < len(own.found) or not usable):
            kind: Any = "new" if baseline in lacking else "gone"
            self.notices.append(SuiteNotice(kind=kind, arm=lacking[0], **place))
        if usable is None:
            return
        self.cases.append(self._case(name, title, label, usable))
        if len({found[name].version for found in usable.found.values()}) > 1:
            self.notices.append(SuiteNotice(kind="rewritten", **place))
        elif usable is not self.listings[0] and len(own.found) > 1:
            errors = (e for own in self.listings[0].errors.values() for e in own)
            reason = next((e.error or "" for e in errors if name.startswith(e.name)), "")
            self.notices.append(SuiteNotice(kind="own-copy", reason=reason, **place))

    def _case(self, name: str, title: str, label: str, listing: Listing) -> PlannedCase:
        # Without the filters, which would part its history from that of a run with others.
        params = {
            arm: {
                **given,
                "select": [],
                "exclude": [],
                TEST_KEY: name,
                "details": listing.found[arm][name].details,
            }
            for arm, given in listing.params.items()
        }
        checked = {arm: self.scenario.params.model_validate(own) for arm, own in params.items()}
        metrics = {
            arm: [metric.name for metric in self.scenario.metrics_for(own)]
            for arm, own in checked.items()
        }
        update = {
            "values": {**self.template.values, TEST_KEY: name},
            "texts": {**self.template.texts, TEST_KEY: title},
        }
        return self.template.model_copy(
            update=update | {"label": label, "params": params, "metrics": metrics}
        )

    def _broken(self, accounted_for: list[str]) -> Iterator[SuiteNotice]:
        """The parts that could not be loaded, unless their benchmarks were dealt with otherwise."""
        params = next(iter(self.template.params.values()))
        parts = {e.name: (arm, e) for arm, own in self.listings[0].errors.items() for e in own}
        for name, (arm, found) in parts.items():
            is_unwanted = params[TEST_KEY] or _holds(name, params["exclude"])
            if not (is_unwanted or any(other.startswith(name) for other in accounted_for)):
                yield SuiteNotice(kind="broken", test=name, arm=arm, reason=found.error or "")

    def _nothing_to_measure(self, every: list[str], chosen: list[str]) -> MeasureError:
        errors = [(arm, e) for arm, own in self.listings[0].errors.items() for e in own]
        if errors:
            arm, found = errors[-1]
            where = f" for {arm}" if len(self.template.params) > 1 else ""
            what = found.name or "the suite"
            return MeasureError(f"{what} cannot be loaded{where}: {found.error}", LOAD_REMEDY)
        if chosen and every:
            return MeasureError(
                f"no benchmark is in all of {', '.join(self.template.params)}; "
                f"only some have {', '.join(chosen[:5])}",
                "Between revisions, list the benchmarks' source under the project's `files`.",
            )
        if every:
            return MeasureError("`exclude` leaves no benchmark", "Exclude fewer.")
        path = next(iter(self.template.params.values()))["path"]
        return MeasureError(
            f"{self.scenario.name} found no benchmark in {path}",
            "Correct `path`. `benchctl new spec`, in the project's folder, looks for suites.",
        )


LOAD_REMEDY = "The run's logs/main.log has more. Mend it, or leave it out with `path` or `exclude`."


def _holds(name: str, globs: Sequence[str]) -> bool:
    """Brackets are common in names, so a glob may also be meant as it stands."""
    return any(glob in name or fnmatchcase(name, f"*{glob}*") for glob in globs)


def _hint(wanted: str, names: list[str]) -> str:
    if len(names) <= 8:
        return did_you_mean(wanted, names)
    return f"It has {len(names)}, such as {', '.join(names[:3])}."
