"""Reads what a benchmark says about its own presentation: `headline` and `labels`."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from benchctl_spec import keys
from benchctl_spec.cases import Expander
from benchctl_spec.errors import suggest
from benchctl_spec.fields import format_param
from benchctl_spec.kinds import Choice, Text
from benchctl_spec.nodes import Map, Node, Scalar
from benchctl_spec.resolved import Case, Headline
from benchctl_spec.settings import Levels

#: The arms of a comparison of revisions, which any spec may come to have.
REVISION_ARMS = ("base", "change")
LONGEST_LABEL = 60


def read_headline(
    node: Node, expanded: Expander, running: Levels, cases: Sequence[Case]
) -> Headline:
    problems, arms = expanded.problems, tuple(expanded.metrics)
    entry = keys.KeyedMap(node, "a headline", keys.HEADLINE, problems)
    choice = Choice(arms if len(arms) > 1 else (*arms, *REVISION_ARMS))
    arm, against = entry.optional("arm", choice), entry.optional("against", choice)
    if against and against == arm:
        problems.add(entry.values["against"], "an arm cannot be compared with itself")
    elif against and against != arms[0] and len(arms) > 1 and "arm" not in entry.values:
        problems.add(entry.place("against"), f"say which `arm` to set against '{against}'")
    metric, known = entry.text("metric"), _metrics(expanded)
    if metric and metric not in known and not expanded.wrong:
        message = f"unknown metric '{metric}' of {expanded.scenario.name}; {suggest(metric, known)}"
        problems.add(entry.values["metric"], message)
    case = dict(_case(entry.mapping("case"), expanded, running, cases))
    if len(arms) == 1:
        arm = against = None
    return Headline(metric or None, arm, against, case)


def _metrics(expanded: Expander) -> list[str]:
    """Also those that other parameters would give, so that no `--set` makes a spec invalid."""
    measured = (name for metrics in expanded.metrics.values() for name in metrics)
    return list(dict.fromkeys([*measured, *(m.name for m in expanded.scenario.metrics)]))


def _case(
    chosen: Map, expanded: Expander, running: Levels, cases: Sequence[Case]
) -> Iterator[tuple[str, Any]]:
    """The chosen values as cases hold them, but for any that `--quick` or `--set` left out."""
    settings, problems = expanded.settings, expanded.problems
    for name, key in chosen.keys.items():
        if name not in settings.written:
            hint = keys.glued(name) or suggest(name, settings.written)
            hint = hint if settings.written else "this benchmark has no sweep"
            problems.add(key, f"case: '{name}' is not swept; {hint}")
            continue
        wanted, written = settings.read(name, chosen.values[name]), settings.written[name]
        if wanted.valid and all(v.valid and v.value != wanted.value for v in written):
            texts = (format_param(expanded.model, name, given.value) for given in written)
            choices = ", ".join(dict.fromkeys(texts))
            problems.add(wanted.node, f"case: the sweep has no such {name}; it has {choices}")
        elif name in running.sweep and len(cases) == running.size:
            at = list(running.sweep).index(name)
            points = zip(itertools.product(*running.sweep.values()), cases, strict=True)
            found = (case for point, case in points if point[at].value == wanted.value)
            if case := next(found, None):
                yield name, case.values[name]


def read_labels(labels: Map, expanded: Expander) -> dict[str, str]:
    """By the name of an arm or a metric, or by a swept value as cases show it."""
    if not labels.keys:
        return {}
    problems = expanded.problems
    arms, metrics = [*expanded.metrics], _metrics(expanded)
    shown = {name: name for name in (*arms, *metrics, *REVISION_ARMS)}
    values: dict[str, list[str]] = {}
    for name, written in expanded.settings.written.items():
        for given in written:
            if given.valid and isinstance(given.node, Scalar):
                text = format_param(expanded.model, name, given.value)
                shown |= {given.node.text: text, text: text}
                values.setdefault(name, []).append(text)
    found = {}
    for name, key in labels.keys.items():
        label = (Text().read(labels.values[name], name, problems) or "").strip()
        if name not in shown and not expanded.wrong:
            hint = keys.glued(name) or suggest(name, [n for n in shown if n not in REVISION_ARMS])
            problems.add(key, f"labels: '{name}' is no arm, metric or swept value; {hint}")
        elif not 0 < len(label) <= LONGEST_LABEL or not "".join(label.split(" ")).isprintable():
            message = f"a label is one line of 1 to {LONGEST_LABEL} visible characters"
            problems.add(labels.values[name], message)
        elif name in shown:
            found[shown[name]] = label
    for kind in (arms, metrics, REVISION_ARMS, *values.values()):
        readers: dict[str, str] = {}
        for name in kind:
            if (other := readers.setdefault(found.get(name, name), name)) != name:
                message = f"labels: '{other}' and '{name}' would read the same; tell them apart"
                problems.add(labels.values.get(name) or labels.values.get(other, labels), message)
    return found
