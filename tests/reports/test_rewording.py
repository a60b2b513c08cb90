"""Views read fields. Other words for a caveat or a reason change those words and nothing else."""

import json
import re
import shutil

import pytest
from rich.console import Console, Group

import benchctl
from benchctl import Caveat, Result, Store
from benchctl.analysis.budgets import judge_case
from benchctl_reports import terminal
from benchctl_reports.text.answers import answers
from benchctl_tui.widgets import facts
from tests.reports import made
from tests.support import ROOT
from tests.support import benchctl as command
from tests.toy import series, synthetic_case

#: Each is like words that benchctl writes, and so would mislead a view that read them.
DECOYS = ("assuming ", "one repeat ", "the interval spans the limit", "In 1: ", "In 2: ")
MARK = re.compile(r"W\d\dW")


def judged(arms, **budget):
    case = synthetic_case(arms, budget=budget)
    budgets = list(judge_case(case))
    caveats = [
        Caveat(code=code, message=f"About {code}.", remedy=f"Mend {code}.")
        for code in ("quick", "drift")
    ]
    verdict = budgets[-1].verdict
    return made.result_of(case.rows(), id="1", budgets=budgets, caveats=caveats, verdict=verdict)


RESULTS = {
    "assumed": judged({"a": [series(5, exact=True, bound=(1, 2), assumption="1 to 2")]}, max=10),
    "one repeat": judged({"a": [1], "b": [2]}, max_overhead=0.05, relative=True),
    "spans": judged({"a": [1, 2, 3], "b": [3, 1, 2.1]}, max_overhead=0.05, relative=True),
    "bound": judged({"a": [series(5, exact=True, bound=(1, None))]}, max=1e9),
}


def reworded(result, start):
    """A stored and reopened copy, in which each text is `start` and a mark of its own."""
    document = json.loads(result.model_dump_json())
    texts = [(caveat, key) for caveat in document["caveats"] for key in ("message", "remedy")]
    texts += [(budget, "reason") for budget in document["budgets"] if budget["reason"]]
    for number, (owner, key) in enumerate(texts):
        owner[key] = f"{start}W{number:02}W"
    return Result.model_validate_json(json.dumps(document))


def views(result):
    other = result.model_copy(update={"id": "2"})
    yield terminal.render([result, benchctl.compare([result, other])], ())
    yield terminal.render_all([result], ())
    for name in ("md", "latex", "csv", "junit"):
        yield made.render(name, result)
        yield made.render(name, result, other)
    console = Console(width=400)
    with console.capture() as capture:
        console.print(facts.answer(answers(result), 400, 9), facts.budgets(result))
        console.print(Group(*facts.doubts(result, result.problems)))
        console.print(Group(*(facts.statistics(result, row) for row in result.results)))
    yield capture.get()


def words(text, start):
    """Without `start`, and without the padding and wrapping that follow a text's length."""
    text = re.sub(r"-{3,}|>\{\\raggedright\S*|(?<=@\{\})[lr]+", "", " ".join(text.split()))
    return re.sub(rf"{re.escape(start)}(?={MARK.pattern})", "", text).split()


@pytest.mark.parametrize("decoy", DECOYS)
@pytest.mark.parametrize("name", RESULTS)
def test_no_view_changes_but_in_those_words(name, decoy):
    neutral = "x" * len(decoy)
    for ours, theirs in zip(
        *(views(reworded(RESULTS[name], start)) for start in (neutral, decoy)), strict=True
    ):
        assert words(ours, neutral) == words(theirs, decoy)


@pytest.mark.parametrize(
    ("name", "shown", "hidden"),
    [
        ("assumed", "† Assuming 1 to 2.", "pass, W04W"),
        ("one repeat", "inconclusive, W04W", "so no interval"),
        ("spans", "inconclusive (W04W)", "inconclusive, W04W"),
        ("bound", "inconclusive, W04W", "Assuming"),
    ],
)
def test_what_a_reason_means_outlives_its_words(name, shown, hidden):
    text = terminal.render_all([reworded(RESULTS[name], "")], ())
    assert shown in text and hidden not in text


def test_no_verdict_or_exit_code_changes():
    def outcomes():
        found = [command("show", "latest~1", "--json"), command("history", "--check", "--json")]
        found.append(command("compare", "latest~2", "latest~1", "--json"))
        documents = [json.loads(done.stdout) for done in found]
        for document in documents:
            document["caveats"] = [caveat["code"] for caveat in document.get("caveats", ())]
            document["budgets"] = [b | {"reason": None} for b in document.get("budgets", ())]
        return documents

    store = Store()
    shutil.copytree(ROOT / "tests/fixtures/store-1", store.folder)
    before = outcomes()
    for path in store.runs.glob("*/result.json"):
        result = Result.model_validate_json(path.read_bytes())
        path.write_text(reworded(result, "assuming ").model_dump_json(), "utf-8")
    assert outcomes() == before


def test_a_case_is_shown_by_its_texts_whatever_its_label():
    result = made.swept()
    for row in result.results:
        row.case_label = row.case_label.replace("=", ": ")
    assert re.search(r"rate +channels .*\n +250 Hz +4 ", terminal.render_all([result], ()))


@pytest.mark.parametrize("result", [*RESULTS.values(), made.swept()])
def test_a_result_stored_without_these_fields_gets_them(result):
    later = {"budgets": {"reason_code", "assumption"}, "results": {"case_texts"}}
    stored = result.model_dump_json(exclude={k: {"__all__": v} for k, v in later.items()})
    assert Result.model_validate_json(stored) == result


def test_a_comparison_names_the_run_of_each_caveat():
    first = made.wifi(label="old", caveats=[])
    compared = benchctl.compare([first, made.wifi(id="2", label="new")])
    assert [(c.run, c.message) for c in compared.caveats if c.run] == [("2", "Repeats rise.")]
    assert "drift: In new: Repeats rise." in terminal.render([compared], ())
