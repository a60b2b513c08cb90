"""Checks that arms loaded the Python code that was meant, and that they agree on the result."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from benchctl import BudgetResult, CaseView, Caveat, LoadedPackage
from benchctl_plugins.calls.params import CallParams, StatementParams
from benchctl_worker import fill_data

INSTALLED = re.compile(r"[/\\](site|dist)-packages[/\\]")


def code_caveats(case: CaseView) -> Iterator[Caveat]:
    for arm in case.arms:
        if "same-code" not in case.params[arm].get("intended", ()):
            yield from _same_code(case, arm) or _unused_path(case, arm)
    for name, path in case.notes(case.baseline).get("passed_over", {}).items():
        places = {getattr(case.loaded(arm).get(name), "path", None) for arm in case.arms}
        if len(places) == 1:
            yield case.caveat(
                "installed-copy",
                f"{name} was loaded from {places.pop()}, not from {path}.",
                "To measure that one instead, put its folder in `env: {PYTHONPATH: ...}`.",
            )


def input_doubts(case: CaseView) -> Iterator[Caveat]:
    """An arm that alone changes its input was timed on another than the rest."""
    changing = {
        arm: caveat
        for arm in case.arms
        for trial in reversed(case.trials[arm])
        for caveat in trial.header.caveats
        if caveat.code == "input-changed"
    }
    if len(changing) == len(case.arms):
        return
    for arm, found in changing.items():
        doubt = "its later calls had another input"
        yield case.caveat(found.code, found.message, found.remedy, arm, doubt=doubt)


def result_checks(case: CaseView) -> Iterator[BudgetResult]:
    """For `same_result`: each arm's first result against the baseline's, repeat by repeat."""
    for arm in case.arms[1:]:
        pairs = _results(case, arm)
        unlike = [(theirs, own) for theirs, own in pairs if theirs["digest"] != own["digest"]]
        if not (pairs and case.params[arm].get("same_result")):
            continue
        if not unlike:
            yield case.check(arm, "time", "pass", f"it returns what {case.baseline} does")
        elif len({theirs["digest"] for theirs, _ in pairs}) > 1:
            reason = f"{case.baseline} returns something else each time; seed it, to compare"
            yield case.check(arm, "time", "inconclusive", reason)
        else:
            yield case.check(arm, "time", "fail", f"it {_returns(case, *unlike[0])}")


def changed_results(case: CaseView) -> Iterator[Caveat]:
    """Of revisions that make the same call, those that always get another result."""
    for arm in case.arms[1:]:
        params, pairs = case.params[arm], _results(case, arm)
        if params != case.params[case.baseline] or params.get("same_result") or len(pairs) < 2:
            continue
        is_fixed = len({theirs["digest"] for theirs, _ in pairs}) == 1
        differs = all(theirs["digest"] != own["digest"] for theirs, own in pairs)
        if is_fixed and differs and "result-differs" not in params.get("intended", ()):
            yield case.caveat(
                "result-changed",
                f"The call {_returns(case, *pairs[0])}, so they may not do the same work.",
                "If that is meant, set `intended: [result-differs]`. To fail on it, set "
                "`same_result: true`.",
                arm,
            )


def _results(case: CaseView, arm: str) -> list[tuple[Any, Any]]:
    """The baseline's and the arm's, in the repeats that noted both."""
    both = ([t.header.notes.get("result") for t in case.trials[a]] for a in (case.baseline, arm))
    return [(theirs, own) for theirs, own in zip(*both, strict=True) if theirs and own]


def _returns(case: CaseView, theirs: Mapping[str, str], own: Mapping[str, str]) -> str:
    told = f"returns {own['text']}, and {case.baseline} returns {theirs['text']}"
    return told + (", which differ further on" if own["text"] == theirs["text"] else "")


def _same_code(case: CaseView, arm: str) -> list[Caveat]:
    for other in case.compared_with(arm):
        (own_source, own_rest), (source, rest) = (_split(case.params[a]) for a in (arm, other))
        if own_rest != rest or own_source == source:
            continue
        script = re.split(r"[/\\]", rest.get("call", ""))[-1].partition(".py:")[0]
        if shared := _shared_code(case.loaded(arm), case.loaded(other), script):
            caveat = case.caveat(
                "same-code",
                f"{arm} and {other} differ only in where their code should come from, yet both "
                f"loaded {shared}.",
                "Install each version into its own environment (not as editable), or correct "
                "the paths. For a control, set `intended: [same-code]`.",
                arm,
                doubt="both arms loaded the same code",
            )
            return [caveat, caveat.model_copy(update={"arm": other})]
    return []


def _split(params: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """The parameters that say where code comes from, and all the others."""
    model = CallParams if "call" in params else StatementParams
    rest = {name: fill_data(params.get(name), params) for name in model.model_fields}
    source = [rest.pop("python"), rest["env"].pop("PYTHONPATH", None)]
    for name in ("call", "setup", "teardown") if model is CallParams else ():
        folder, _, rest[name] = (rest[name] or "").replace("\\", "/").rpartition("/")
        source.append(folder)
    return source, rest


def _shared_code(
    own: Mapping[str, LoadedPackage], other: Mapping[str, LoadedPackage], script: str
) -> str | None:
    """Names what two arms both loaded, if nothing that they loaded tells them apart."""
    if not own or own.keys() != other.keys():
        return None
    if any(own[name].checksum != other[name].checksum for name in own):
        return None
    moved = [name for name in own if own[name].path != other[name].path]
    shared = [name for name in own if name not in (*moved, "python", script)]
    if moved:
        # Equal copies are two versions that are alike, unless they only surround the library.
        shared = [name for name in shared if not INSTALLED.search(own[name].path)]
        if not shared or not all(n == script or INSTALLED.search(own[n].path) for n in moved):
            return None
    return ", ".join(f"{name} from {own[name].path}" for name in shared[:3]) or "the same files"


def _unused_path(case: CaseView, arm: str) -> list[Caveat]:
    """An import path that only this arm has, and from which nothing came."""
    own = case.notes(arm).get("python_path", {})
    common = set(own).intersection(*(case.notes(a).get("python_path", ()) for a in case.arms))
    special = {path: used for path, used in own.items() if path not in common}
    if not special or any(special.values()):
        return []
    doubt = case.caveat(
        "same-code",
        f"{arm} loaded nothing from its PYTHONPATH, {', '.join(special)}.",
        "Name the folder that holds the package, such as src. "
        "If a child process uses it, set `intended: [same-code]`.",
        doubt="an arm loaded nothing from its PYTHONPATH",
    )
    return [doubt]
