"""From the profiles of repeats to the functions whose own time differs between arms."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from benchctl.analysis import stats
from benchctl.model.explanation import Function, FunctionChange, Profile
from benchctl.model.stopping import ERROR_RATE

#: A function is named only if its change is at least this share of the baseline's call.
LEAST_SHARE = 0.01
#: A file and a name. The line is no part of it, as an edit above a function moves that.
Key = tuple[str, str]


def mean_profile(repeats: Sequence[Profile]) -> Profile:
    functions = _functions(repeats)
    positions = {key: at for at, key in enumerate(functions)}
    seconds: dict[tuple[int, ...], float] = defaultdict(float)
    for profile in repeats:
        moved = [positions[_key(function)] for function in profile.functions]
        for stack, own in profile.stacks:
            seconds[tuple(moved[at] for at in stack)] += own / len(repeats)
    stacks = [(list(stack), own) for stack, own in seconds.items()]
    return repeats[0].model_copy(update={"functions": [*functions.values()], "stacks": stacks})


def function_changes(
    baseline: Sequence[Profile], other: Sequence[Profile]
) -> Iterator[FunctionChange]:
    """Paired t-tests, repeat by repeat, with Holm's correction over the functions that matter."""
    functions = _functions(baseline) | _functions(other)
    before, after = _own_seconds(baseline, functions), _own_seconds(other, functions)
    call = float(np.mean([profile.seconds for profile in baseline]))
    least = LEAST_SHARE * call
    keys = [key for key in functions if max(before[key].mean(), after[key].mean()) >= least]
    tests = [stats.paired_t(before[key], after[key]) for key in keys]
    for key, test, p in zip(keys, tests, stats.holm([test.p for test in tests]), strict=True):
        if test.estimate and abs(test.estimate) >= least and p is not None and p < ERROR_RATE:
            yield FunctionChange(
                **functions[key].model_dump(),
                **other[0].model_dump(include={"benchmark", "case", "case_label", "arm"}),
                baseline=baseline[0].arm,
                before=float(before[key].mean()),
                after=float(after[key].mean()),
                difference=test.estimate,
                difference_interval=test.interval,
                share=test.estimate / call,
                change="worse" if test.estimate > 0 else "better",
            )


def _key(function: Function) -> Key:
    return function.file, function.name


def _functions(repeats: Sequence[Profile]) -> dict[Key, Function]:
    return {_key(function): function for profile in repeats for function in profile.functions}


def _own_seconds(repeats: Sequence[Profile], keys: dict[Key, Function]) -> dict[Key, stats.Floats]:
    seconds = {key: np.zeros(len(repeats)) for key in keys}
    for at, profile in enumerate(repeats):
        for stack, own in profile.stacks:
            seconds[_key(profile.functions[stack[-1]])][at] += own
    return seconds
