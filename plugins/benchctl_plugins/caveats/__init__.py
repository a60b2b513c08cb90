"""Checks that apply to every scenario's numbers."""

from __future__ import annotations

from collections.abc import Iterator

import benchctl


@benchctl.hookimpl
def benchctl_caveats(case: benchctl.CaseView) -> Iterator[benchctl.Caveat]:
    from benchctl_plugins.caveats import conditions, shapes

    judged = {budget.metric for budget in case.benchmark.budgets}
    rows = [row for row in case.rows() if not row.secondary or row.metric in judged]
    measured = [row for row in rows if not (row.exact or row.derived or row.counts)]
    metrics = list(dict.fromkeys(row.metric for row in measured))
    if any(not row.exact for row in rows):
        yield from conditions.few_repeats(case)
        yield from conditions.unpaired(case)
        yield from conditions.busy_machine(case, metrics)
        yield from conditions.other_run(case, metrics)
    yield from conditions.daemons(case)
    for metric in metrics:
        yield from shapes.drift(case, [row for row in measured if row.metric == metric])
    for row in measured:
        yield from shapes.noisy(case, row)
        yield from shapes.timer_floor(case, row)
        if not row.sustained:  # its caveat has already said why no one sample is typical
            yield from shapes.bimodal(case, row)
            yield from shapes.mean_differs(case, row)
