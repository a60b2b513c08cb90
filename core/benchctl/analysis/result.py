"""Trials to a result. Nothing here reads or writes a file."""

from collections.abc import Callable, Iterable, Iterator

from benchctl.analysis.budgets import judge_case
from benchctl.analysis.builds import build_caveats, build_doubts, proven
from benchctl.analysis.calls import call_caveats, hot_only
from benchctl.analysis.case import BenchmarkView, CaseView
from benchctl.analysis.comparisons import correct
from benchctl.analysis.environment import environment_of, machine_of
from benchctl.analysis.reviewing import Reviewer
from benchctl.analysis.stats import SPREADS
from benchctl.analysis.suites import suite_caveats, suite_doubts
from benchctl.analysis.sustained import SustainedCheck
from benchctl.analysis.turns import answer_of_turns, no_turns
from benchctl.analysis.undecided import Shortfall, shortfall, shortfall_caveats
from benchctl.model.plan import PlannedBenchmark, PlannedCase
from benchctl.model.record import CaseKey, Machines, RunRecord
from benchctl.model.results import (
    BenchmarkInfo,
    BudgetResult,
    CaseInfo,
    Caveat,
    Comparison,
    Result,
    Row,
    Status,
    Table,
    worst,
)
from benchctl.model.trials import TrialData
from benchctl.plugins.registry import Registry


def analyse(
    record: RunRecord,
    trials_of: Callable[[CaseKey], Iterable[TrialData]],
    registry: Registry,
    status: Status,
) -> Result:
    plan, reviewer = record.plan, Reviewer(registry, record.id)
    revisions = plan.project.revisions if plan.project else {}
    result = Result(
        id=record.id,
        name=plan.name,
        description=plan.description,
        label=record.label,
        date=record.date,
        status=status,
        quick=plan.quick,
        seed=plan.seed,
        git=record.git,
        revisions={arm: revision.described() for arm, revision in revisions.items()},
        purpose=plan.project.purpose if plan.project else None,
        source=record.source,
        command=plan.command,
        benchctl=record.benchctl,
        environment=environment_of(record),
        caveats=[*_run_caveats(record, status), *record.caveats],
        problems=list(record.problems),
        tables=list(record.tables),
    )
    shortfalls: list[Shortfall] = []
    views: list[BenchmarkView] = []
    for at, benchmark in enumerate(plan.benchmarks):
        cases = [
            view_case(
                record, (at, index), trials_of((at, index)), reviewer, ended=status != "running"
            )
            for index in range(len(benchmark.cases))
        ]
        machines = record.settings.get(benchmark.name, Machines())
        result.benchmarks.append(_describe(benchmark, cases, machines))
        _add_benchmark(result, benchmark, cases, reviewer)
        views.append(BenchmarkView(benchmark, [c for c in cases if any(c.trials.values())]))
        result.caveats += suite_caveats(benchmark)
        if plan.project:
            result.caveats += [c for case in cases for c in build_caveats(case, plan.project)]
        if status in ("complete", "failed"):
            shortfalls += filter(None, map(shortfall, cases))
    result.caveats += shortfall_caveats(shortfalls, record.id)
    result.tables += [] if record.source else reviewer.overviews(views)
    result.problems += reviewer.problems
    if reviewer.problems and status == "complete":
        result.status = "failed"
    result.verdict = worst(budget.verdict for budget in result.budgets if not budget.advisory)
    return result


def view_case(
    record: RunRecord,
    key: CaseKey,
    trials: Iterable[TrialData],
    reviewer: Reviewer,
    *,
    ended: bool = False,
) -> CaseView:
    """A case by the repeats that answer for it, with its doubts and derived metrics in place."""
    benchmark, trials = record.plan.benchmarks[key[0]], list(trials)
    planned, machines = benchmark.cases[key[1]], record.settings.get(benchmark.name)

    def view(of: Iterable[TrialData], plan: PlannedBenchmark = benchmark) -> CaseView:
        return CaseView(plan, planned, of, machines, record.plan.quick)

    if planned.turns:
        case, caveats = answer_of_turns(view, trials)
    elif any(trial.header.timings for trial in trials):
        case, caveats = _answer_of_calls(view, benchmark, planned, trials, ended)
    else:
        case = view(trials)
        caveats = [no_turns(case)] if benchmark.turns else []
    place = benchmark.name, planned.label
    case.raised = caveats + [c for c in record.caveats if (c.benchmark, c.case_label) == place]
    if record.plan.project:
        case.raised += build_doubts(case, record.plan.project)
    case.raised += suite_doubts(case)
    case.forget_rows()
    if not record.source:
        reviewer.derive(case)
    return case


def _answer_of_calls(
    view: Callable[..., CaseView],
    benchmark: PlannedBenchmark,
    planned: PlannedCase,
    trials: list[TrialData],
    ended: bool,
) -> tuple[CaseView, list[Caveat]]:
    """The short blocks, or the sustained stretches if those overrule them."""
    # The check sets the typical block against the whole stretch, whatever statistic is shown.
    usual = benchmark.model_copy(update={"stats": {}})
    blocks = [trial for trial in trials if not trial.header.sustained]
    short = view(blocks, usual)
    sustained = view((trial for trial in trials if trial.header.sustained), usual)
    case, caveats = view(blocks) if benchmark.stats else short, list(call_caveats(short, sustained))
    if not short.count:
        return case, caveats
    if planned.stretch is None:
        return case, [*caveats, hot_only()]
    check = SustainedCheck(short, sustained)
    if check.outcome == "overruled":  # the check may have taken more than were asked for
        case = view(t for own in sustained.trials.values() for t in own[: benchmark.repeats])
    case.check_outcome, case.stretches = check.outcome, sustained.trials
    return case, [*caveats, *(check.caveats() if ended or check.outcome != "open" else ())]


def _add_benchmark(
    result: Result, benchmark: PlannedBenchmark, cases: list[CaseView], reviewer: Reviewer
) -> None:
    rows = [row for case in cases for row in case.rows()]
    _correct_by_metric(rows)
    result.results += [row.model_copy(deep=True) for row in rows]  # plugins get the originals
    verdicts = [verdict for case in cases for verdict in judge_case(case)]
    _correct_other_stats(verdicts, benchmark)
    result.budgets += verdicts
    measured = [case for case in cases if any(case.trials.values())]
    findings = [] if result.source else reviewer.review(BenchmarkView(benchmark, measured))
    for case in measured:
        findings += [caveat for caveat in case.raised if caveat not in result.caveats]
        findings += [*_trial_caveats(case), *_unmeasured_budgets(case), *_missing_stats(case)]
        findings += reviewer.caveats(case)
    seen = set()
    for finding in findings:
        finding.benchmark = benchmark.name
        if isinstance(finding, BudgetResult):
            result.budgets.append(finding)
        elif isinstance(finding, Table):
            result.tables.append(finding)
        elif (key := (finding.code, finding.message, finding.case_label, finding.arm)) not in seen:
            seen.add(key)
            result.caveats.append(finding)


def _correct_by_metric(rows: list[Row]) -> None:
    for metric in {row.metric for row in rows}:
        correct(
            [
                (comparison, row.better)
                for row in rows
                for comparison in (row.versus, *row.contrasts)
                if comparison and row.metric == metric
            ]
        )


def _correct_other_stats(verdicts: list[BudgetResult], benchmark: PlannedBenchmark) -> None:
    """A statistic that only budgets ask for makes a family of its own."""
    better = {metric.name: metric.better for metric in benchmark.metrics}
    families: dict[tuple[str, str], dict[tuple[str, str], Comparison]] = {}
    for verdict in verdicts:
        if verdict.versus:  # two budgets on one figure are one test
            family = families.setdefault((verdict.metric, verdict.stat), {})
            verdict.versus = family.setdefault((verdict.case_label, verdict.arm), verdict.versus)
    for (metric, stat), family in families.items():
        way = "lower" if stat in SPREADS else better[metric]
        correct([(versus, way) for versus in family.values()])


def _trial_caveats(case: CaseView) -> Iterator[Caveat]:
    """One per code and arm, or one for the case where every arm says the same."""
    by_code: dict[str, dict[str, Caveat]] = {}
    for arm, trials in case.trials.items():
        for caveat in (caveat for trial in trials for caveat in trial.header.caveats):
            by_code.setdefault(caveat.code, {}).setdefault(arm, caveat)
    for code, by_arm in by_code.items():
        alike = len(by_arm) == len(case.arms) and len({c.message for c in by_arm.values()}) == 1
        for arm, caveat in by_arm.items():
            yield case.caveat(code, caveat.message, caveat.remedy, None if alike else arm)


def _unmeasured_budgets(case: CaseView) -> Iterator[Caveat]:
    for metric in dict.fromkeys(budget.metric for budget in case.benchmark.budgets):
        arms = [arm for arm in case.arms if metric in case.declared[arm]]
        if arms and not any(case.row(arm, metric) for arm in arms):
            yield Caveat(
                code="not-measured",
                message=f"A budget is set on {metric}, of which no trial recorded a sample.",
                remedy="Set it on a metric that this target gives, or mend the scenario.",
            )


def _missing_stats(case: CaseView) -> Iterator[Caveat]:
    for metric, stat in case.benchmark.stats.items():
        if not case.has_stat(metric, stat):
            yield case.caveat(
                "no-such-stat",
                f"Calls were timed in blocks, whose averages have no {stat}, "
                f"so {metric} is not given by that statistic.",
                "Set `iterations`, so that calls are timed singly.",
            )


def _run_caveats(record: RunRecord, status: Status) -> Iterator[Caveat]:
    if record.plan.quick:
        yield Caveat(
            code="quick",
            message="A quick run checks the set-up; it is too short to quote.",
            remedy="Run it again without --quick.",
        )
    if status in ("interrupted", "failed"):
        yield Caveat(
            code="unfinished",
            message="The run did not finish, so any figures rest on fewer repeats than planned.",
            remedy="Import the file again."
            if record.source
            else f"Finish it with: benchctl run --resume {record.id}",
        )


def _describe(
    benchmark: PlannedBenchmark, cases: list[CaseView], machines: Machines
) -> BenchmarkInfo:
    return BenchmarkInfo(
        name=benchmark.name,
        description=benchmark.description,
        scenario=benchmark.scenario,
        method=benchmark.method,
        machine=machine_of(machines),
        targets=benchmark.targets,
        links=machines.links,
        metrics=benchmark.metrics,
        settings=benchmark.settings,
        defaults=benchmark.defaults,
        stats=benchmark.stats,
        stopping=str(benchmark.stopping) if benchmark.time_limit else None,
        turns=benchmark.turns_taken,
        arm_settings=benchmark.arm_settings,
        headline=benchmark.headline,
        labels=benchmark.labels,
        notices=benchmark.notices,
        cases=[
            CaseInfo(
                values=planned.values,
                label=planned.label,
                params=planned.params,
                notes={arm: notes for arm in case.arms if (notes := case.notes(arm))},
                loaded={
                    arm: {name: package.path for name, package in loaded.items()}
                    for arm in case.arms
                    if (loaded := case.loaded(arm))
                },
                proven=proven(case),
            )
            for planned, case in zip(benchmark.cases, cases, strict=True)
        ],
    )
