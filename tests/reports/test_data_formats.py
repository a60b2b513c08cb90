import csv
import io
import json
from xml.etree import ElementTree

import pytest

from benchctl import Problem, Result
from tests.reports import made


def lines_of(result):
    return list(csv.DictReader(io.StringIO(made.render("csv", result))))


def junit(*results):
    return ElementTree.fromstring(made.render("junit", *results))


def test_csv_has_full_precision_in_base_units():
    result = made.wifi()
    _, sealed, budget, cell = lines_of(result)
    row = result.results[1]
    assert (sealed["kind"], sealed["arm"], sealed["caveats"]) == ("result", "sealed", "drift")
    assert [float(sealed[n]) for n in ("value", "low", "high")] == [row.value, *row.interval]
    assert float(sealed["p"]) == pytest.approx(0.0492, abs=1e-4)
    assert (budget["kind"], budget["verdict"]) == ("budget", "pass")
    place = [cell[name] for name in ("table", "row", "column", "value", "note")]
    assert place == ["Decomposition", "combiner", "cost", "2.13e-06", "*"]


def test_csv_has_a_column_for_each_swept_parameter():
    line = lines_of(made.swept())[2]
    assert (line["case.rate"], line["case.channels"]) == ("250.0", "64")


@pytest.mark.parametrize("name", ["=1+1", "+x", "-x", "@x", "\t=x"])
def test_csv_holds_no_formula(name):
    cells = [cell for line in lines_of(made.named(name)) for cell in line.values()]
    assert any(cell.startswith("'") for cell in cells)
    assert not [cell for cell in cells if cell.strip().startswith(name.strip())]


@pytest.mark.parametrize("name", [*made.AWKWARD, 'a,"b"'])
def test_names_stay_text(name):
    result = made.named(name)
    assert lines_of(result)[1]["arm"].removeprefix("'") == name
    assert json.loads(made.render("json", result))["results"][1]["arm"] == name
    assert junit(result).find(".//testcase").get("name").endswith(f"k={name}, {name}")


def test_json_is_the_result_or_a_list_of_them():
    result = made.wifi()
    assert Result.model_validate_json(made.render("json", result)) == result
    assert len(json.loads(made.render("json", result, result))) == 2


def test_junit_has_a_test_for_each_verdict():
    result = made.swept()
    for budget, verdict in zip(
        result.budgets, ["fail", "inconclusive", "warn", "fail"], strict=False
    ):
        budget.verdict = verdict
    result.budgets[3].advisory = True
    root = junit(result)
    outcomes = [[c.tag for c in test if c.tag != "system-out"] for test in root.iter("testcase")]
    assert outcomes == [["failure"], ["skipped"], [], ["skipped"], [], []]
    assert [root.get(name) for name in ("tests", "failures", "skipped")] == ["6", "1", "2"]
    assert len({test.get("name") for test in root.iter("testcase")}) == 6


def test_junit_is_not_green_for_what_was_not_measured():
    problem = Problem(message="no \x1b[31mcompiler\x00", benchmark="stream")
    root = junit(made.wifi(status="interrupted", problems=[problem]))
    assert root.get("errors") == "2"


def test_junit_carries_tables_and_caveats():
    output = junit(made.wifi()).find("testsuite/system-out").text
    assert "combiner" in output and "Let it settle." in output
