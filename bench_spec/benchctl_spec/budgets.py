"""Reads a budget, whose limits are in the unit of its metric."""

from benchctl_spec import keys
from benchctl_spec.cases import Expander
from benchctl_spec.errors import closest, suggest
from benchctl_spec.kinds import Choice, Flag, QuantityKind
from benchctl_spec.nodes import Node, Scalar, children
from benchctl_spec.resolved import Budget


def read_budget(node: Node, expanded: Expander, revisions: bool) -> Budget | None:
    problems = expanded.problems
    before = problems.reports
    budget = keys.KeyedMap(node, "a budget", keys.BUDGET, problems)
    budget.require("metric", "say which metric this budget limits")
    given = [key for key in budget.values if key in keys.LIMITS]
    if not given and problems.reports == before:
        problems.add(node, "a budget needs a limit: min, max or max_overhead")
    for key in given[1:]:
        problems.add(budget.place(key), f"a budget has one limit; put {key} in a budget of its own")
    stat = budget.optional("stat", Choice(keys.STATS))
    advisory = bool(budget.optional("advisory", Flag()))
    arms = list(expanded.metrics)
    arm = budget.optional("arm", Choice(tuple(arms)))
    metric = budget.text("metric")
    unit = _unit(budget, metric, arm, expanded) if metric else None
    if unit is None or not given:
        return None

    own, key = QuantityKind("ratio" if stat == "cov" else unit), given[0]
    relative = key == "max_overhead" and _is_percentage(budget.values[key])
    if key == "max_overhead" and not (revisions and len(arms) == 1):
        _check_overhead(budget, arm, arms)
    kind = QuantityKind("ratio") if relative else own
    unreadable = key == "max_overhead" and _ambiguous_overhead(budget, own)
    limit = None if unreadable else kind.read(budget.values[key], key, problems)
    return Budget(
        metric=metric,
        **{key: limit},
        relative=relative,
        warn=None if limit is None else _warn(budget, key, limit, kind),
        allowance=_allowance(budget, own, allowed=relative or limit is None),
        arm=arm,
        stat=stat,
        advisory=advisory,
    )


def _warn(budget: keys.KeyedMap, key: str, limit: float, kind: QuantityKind) -> float | None:
    warn: float | None = budget.optional("warn", kind)
    if warn is not None and (warn < limit if key == "min" else warn > limit):
        side = "above" if key == "min" else "below"
        message = f"warn is the nearer limit, so it must be {side} {key} ({kind.show(limit)})"
        budget.problems.add(budget.values["warn"], message)
    return warn


def _allowance(budget: keys.KeyedMap, kind: QuantityKind, *, allowed: bool) -> float | None:
    allowance: float | None = budget.optional("allowance", kind)
    if allowance is not None and not allowed:
        message = "allowance goes with a max_overhead in percent"
        budget.problems.add(budget.place("allowance"), message)
    elif allowance is not None and allowance < 0:
        budget.problems.add(budget.values["allowance"], "allowance cannot be negative")
    return allowance


def _unit(budget: keys.KeyedMap, metric: str, arm: str | None, expanded: Expander) -> str | None:
    declared = {m.name: m.unit for m in expanded.scenario.metrics}
    units = dict(declared) if expanded.wrong else {}
    for name, metrics in expanded.metrics.items():
        if arm in (None, name):
            units |= metrics
    if metric in units:
        return units[metric]
    if metric in declared or any(metric in metrics for metrics in expanded.metrics.values()):
        who = f"the arm '{arm}' does not measure" if arm else "no arm measures"
        message = f"{who} '{metric}' with these parameters; the metrics are {', '.join(units)}"
    elif any(map(children, expanded.wrong)) and not closest(metric, units):
        return None  # The broken parameter may be the one that defines this metric.
    else:
        message = f"unknown metric '{metric}' of {expanded.scenario.name}; {suggest(metric, units)}"
    budget.problems.add(budget.values["metric"], message)
    return None


def _is_percentage(node: Node) -> bool:
    return isinstance(node, Scalar) and node.text.lower().endswith(("%", "percent", "pct", "ppm"))


def _check_overhead(budget: keys.KeyedMap, arm: str | None, arms: list[str]) -> None:
    if len(arms) < 2:
        message = (
            "max_overhead needs a second arm to compare with the baseline; add one, or use max, "
            "or compare revisions with --against"
        )
        budget.problems.add(budget.place("max_overhead"), message)
    elif arm == arms[0]:
        message = f"'{arm}' is the baseline, so it has no overhead; name another arm"
        budget.problems.add(budget.values["arm"], message)


def _ambiguous_overhead(budget: keys.KeyedMap, own: QuantityKind) -> bool:
    node = budget.values["max_overhead"]
    if not isinstance(node, Scalar):
        return False
    if node.text.lower().endswith(("x", "×", "ratio")):
        remedy = "write a percentage, where twice the baseline is 100%"
    elif own.unit != "count" and node.text.replace(".", "").isdigit() and node.text.strip("0."):
        remedy = f"write a percentage such as {node.text}%"
        remedy += "" if own.unit == "ratio" else f", or {own.expected}"
    else:
        return False
    budget.problems.add(node, f"max_overhead: '{node.text}' is ambiguous: {remedy}")
    return True
