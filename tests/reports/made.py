"""Results with known figures, made without measuring."""

from types import SimpleNamespace

import numpy as np

from benchctl import (
    BenchmarkInfo,
    BudgetResult,
    Caveat,
    Metric,
    Problem,
    Quantity,
    Result,
    Row,
    Samples,
    Series,
    Table,
)
from benchctl.analysis.comparisons import compare_values
from benchctl.analysis.repeats import estimate
from benchctl.analysis.sequence import Inference
from benchctl.model.results import CaseInfo
from benchctl.model.trials import Traits
from benchctl_reports.formats import built_in

AWKWARD = ["<script>", "=1+1", "a|b", "50%_x", "../x", "*b* `c` [d](e)", "$x^2$ \\y & #z", "_u_"]
#: Five paired repeats, in ms. By scipy: t = 2.79, p = 0.0492, and 0.005 to 1.695 ms.
PLAIN = [76.07, 76.17, 77.54, 79.90, 82.90]
SEALED = [75.93, 76.68, 78.53, 81.22, 84.47]


def render(name, *results, runs=()):
    return next(f for f in built_in() if f.name == name).render(results, runs)


def rows_of(benchmark, arms, case=None, label="", metric="latency", **fields):
    baseline, reference = next(iter(arms.items()))
    rows = []
    for arm, milliseconds in arms.items():
        values = np.array(milliseconds) / 1000
        value, interval = estimate(values, Inference())
        versus = compare_values(baseline, np.array(reference) / 1000, values, "lower", paired=True)
        samples = Samples(n=500, median=value, mean=value, stdev=value / 9, p95=value * 1.2)
        rows.append(
            Row(
                benchmark=benchmark,
                case=case or {},
                case_label=label,
                arm=arm,
                metric=metric,
                unit="s",
                better="lower",
                value=value,
                interval=interval,
                repeats=list(values),
                samples=samples,
                versus=None if arm == baseline else versus,
                **fields,
            )
        )
    return rows


def overhead(row, verdict="pass", **fields):
    return BudgetResult(
        **{k: getattr(row, k) for k in ("benchmark", "case", "case_label", "arm", "metric")},
        stat="median",
        limit={"max_overhead": 0.05, "allowance": 1e-4},
        unit="ratio",
        value=row.versus.relative,
        interval=row.versus.relative_interval,
        difference=row.versus.difference,
        difference_interval=row.versus.difference_interval,
        difference_unit="s",
        verdict=verdict,
        **fields,
    )


def result_of(rows, **fields):
    benchmarks = []
    for name in dict.fromkeys(row.benchmark for row in rows):
        own = [row for row in rows if row.benchmark == name]
        params = {row.arm: {"security": row.arm} for row in own}
        cases = {row.case_label: row.case for row in own}
        benchmarks.append(
            BenchmarkInfo(
                name=name,
                scenario="made.up",
                method="A stopwatch was used.",
                metrics=[Metric(metric, "s") for metric in dict.fromkeys(r.metric for r in own)],
                cases=[
                    CaseInfo(values=v, label=label, params=params) for label, v in cases.items()
                ],
            )
        )
    defaults = {
        "id": "20250101-000000-aaaaaa",
        "name": "wifi",
        "date": "2025-01-01T00:00:00+00:00",
        "status": "complete",
        "command": "benchctl run wifi --seed 7",
        "environment": {"main": {"cpu": "Cortex-A76", "libraries": {"sodium": "1.0.18"}}},
    }
    return Result(**defaults | fields, benchmarks=benchmarks, results=rows)


def wifi(**fields):
    rows = rows_of("stream", {"plain": PLAIN, "sealed": SEALED})
    combiner = Quantity(value=2.13e-6, unit="s", interval=(1.71e-6, 2.55e-6), mark="*")
    defaults = {
        "verdict": "pass",
        "budgets": [overhead(rows[1])],
        "caveats": [Caveat(code="drift", message="Repeats rise.", remedy="Let it settle.")],
        "tables": [
            Table(
                benchmark="stream",
                title="Decomposition",
                columns=["part", "cost"],
                rows=[["combiner", combiner]],
            )
        ],
    }
    return result_of(rows, **defaults | fields)


def swept(arms=("plain", "sealed"), rates=(250, 500, 1000), channels=(4, 64)):
    rows = [
        row
        for rate in rates
        for count in channels
        for row in rows_of(
            "stream",
            {a: [v * (1 + at) * rate / 250 + count for v in PLAIN] for at, a in enumerate(arms)},
            {"rate": float(rate), "channels": count},
            f"rate={rate} Hz, channels={count}",
        )
    ]
    return result_of(rows, budgets=[overhead(row) for row in rows if row.versus])


def named(text):
    """A result in which everything that a user can name is called `text`."""
    rows = [
        row
        for value in (text, "other")
        for row in rows_of(text, {"base": PLAIN, text: SEALED}, {"k": value}, f"k={value}", text)
    ]
    return result_of(
        rows,
        name=text,
        label=text,
        description=text,
        command=f"benchctl run {text}",
        verdict="fail",
        environment={text: {text: text}},
        budgets=[overhead(rows[1], "fail", reason=text)],
        caveats=[Caveat(code=text, message=text, remedy=text, benchmark=text)],
        problems=[Problem(message=text, remedy=text, benchmark=text)],
        tables=[Table(benchmark=text, title=text, columns=[text], rows=[[text]], note=text)],
    )


def run_with_samples():
    """Stands in for a stored run: 100 samples in time order around each repeat's value."""

    def series(row):
        shape = np.random.default_rng(1).lognormal(0, 0.1, 100)
        return [Series(value * shape, traits=Traits(span=2.0)) for value in row.repeats]

    plan = SimpleNamespace(spec_text="name: x  # ``` \\end{verbatim} </pre>\n")
    return SimpleNamespace(series=series, plan=plan, explanation=lambda: None)
