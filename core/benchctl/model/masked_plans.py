"""Takes the literal secrets out of a plan, and puts them back for what carries it out.

Every plan that is made or read is masked here. All that is derived from it, from events to the
result and so every view, is therefore masked too.
"""

import json
from collections.abc import Callable, Iterable
from typing import Any

from benchctl.errors import UsageError
from benchctl.model.plan import Plan
from benchctl_spec.secrets import texts
from benchctl_spec.secrets.masking import Secrets, map_values
from benchctl_spec.secrets.recognising import MASK


def mask_plan(plan: Plan, more: Iterable[str | None] = ()) -> Plan:
    """A copy without secrets, which can still be run. `more` are texts that go with it."""
    true = revealed(plan)
    secrets = _given_secrets(plan, true, more)
    if not secrets:
        return plan.model_copy(update={"masked": 0})
    true_values: dict[str, Any] = {}

    def hide(name: str, value: Any) -> Any:
        shown = secrets.hide(value, name)
        if isinstance(shown, str) and MASK in shown:
            while true_values.setdefault(f"{secrets.hide(name)}={shown}", value) != value:
                shown += "*"
        return shown

    typed = {
        "spec_text": true.spec_text and texts.hide_spec(true.spec_text, secrets),
        "command": true.command and texts.hide_command(true.command, secrets),
    }
    masked = secrets.hide(with_values(true, hide).model_copy(update=typed))
    masked.masked, masked._masks, masked._true_values = len(true_values), secrets.masks, true_values
    return masked


def revealed(plan: Plan) -> Plan:
    """With its true parameters, targets and build. Only for running it: names stay masked."""
    if not plan.masked:
        return plan
    if not plan._true_values:
        raise UsageError(
            f"the secrets of {plan.name} are masked, and its secrets.json is gone",
            "Start a new run of the spec.",
        )
    known = plan._true_values
    return with_values(plan, lambda name, value: known.get(f"{name}={value}", value)).model_copy(
        update={"masked": 0}
    )


def _given_secrets(plan: Plan, true: Plan, more: Iterable[str | None]) -> Secrets:
    """Looks for them in all that the user gave. `true` is the plan, revealed."""
    secrets = secrets_of(plan)
    secrets.learn(run_values(true))
    texts.learn_spec(true.spec_text or "", secrets)
    texts.learn_arguments(texts.command_words(true.command or ""), secrets)
    cases = (case for benchmark in true.benchmarks for case in benchmark.cases)
    names = dict.fromkeys(name for case in cases for name in (case.label, *case.params))
    names |= dict.fromkeys(benchmark.name for benchmark in true.benchmarks)
    secrets.learn([true.name, *names, *more])
    if plan.masked is None:
        secrets.keep_apart(names)
    return secrets


def secrets_of(plan: Plan) -> Secrets:
    """Those that were masked in it."""
    public: list[object] = [plan.spec_path, plan.plugins]
    public += [(benchmark.scenario, benchmark.metrics) for benchmark in plan.benchmarks]
    if project := plan.project:
        trees = [revision.trees for revision in project.revisions.values()]
        public += [project.model_dump(include={"root", "python_path", "package", "overlay"}), trees]
    return Secrets(plan._masks, repr(public))


def run_values(plan: Plan) -> list[Any]:
    """All of a plan that reaches a target."""
    params = [p for b in plan.benchmarks for case in b.cases for p in case.params.values()]
    project = plan.project and [plan.project.build, plan.project.requirements]
    return [params, [list(b.targets.values()) for b in plan.benchmarks], project]


def with_values(plan: Plan, change: Callable[[str, Any], Any]) -> Plan:
    """A copy with each text and number of its `run_values` changed, given with its name."""
    benchmarks = []
    for benchmark in plan.benchmarks:
        cases = [
            case.model_copy(
                update={"params": {a: map_values(p, change) for a, p in case.params.items()}}
            )
            for case in benchmark.cases
        ]
        targets = {role: change("", url) for role, url in benchmark.targets.items()}
        benchmarks.append(benchmark.model_copy(update={"cases": cases, "targets": targets}))
    project = plan.project and plan.project.model_copy(
        update=map_values(plan.project.model_dump(include={"build", "requirements"}), change)
    )
    return plan.model_copy(update={"benchmarks": benchmarks, "project": project})


def dump_secrets(plan: Plan) -> bytes:
    return json.dumps({"masks": plan._masks, "values": plan._true_values}).encode()


def load_secrets(plan: Plan, data: bytes) -> None:
    """Raises ValueError, KeyError or TypeError if the data is damaged."""
    document = json.loads(data)
    plan._masks, plan._true_values = dict(document["masks"]), dict(document["values"])
