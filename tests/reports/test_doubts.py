"""What every view says of figures that may mislead."""

import pytest

from benchctl import Caveat
from benchctl.model.results import Basis
from benchctl_reports import terminal
from tests.reports import made

CACHED = "only a cache's hits were timed"


def words(result, format="terminal"):
    text = terminal.render([result], ()) if format == "terminal" else made.render(format, result)
    return " ".join(text.split())


def doubted(arm):
    old, new = made.rows_of("parse", {"old": made.PLAIN, "new": [v / 100 for v in made.SEALED]})
    {"old": old, "new": new}[arm].doubt = CACHED
    new.versus.doubt, new.versus.baseline_doubt, new.versus.change = new.doubt, old.doubt, "unclear"
    return [old, new]


@pytest.mark.parametrize("format", ["terminal", "md"])
@pytest.mark.parametrize(("arm", "told"), [("new", CACHED), ("old", f"for old, {CACHED}")])
def test_the_headline_carries_a_doubt_and_claims_no_gain(format, arm, told):
    text = words(made.result_of(doubted(arm)), format)
    assert "new cannot be judged against old" in text and f"79 ms, and {told}" in text
    assert "cut" not in text and "does not survive Holm" not in text


def test_a_lone_value_carries_its_doubt():
    [row] = made.rows_of("parse", {"default": made.PLAIN}, doubt=CACHED)
    assert words(made.result_of([row])).startswith(
        f"The median latency is 79 ms (75 to 82), but {CACHED}"
    )


def test_caveats_on_the_values_alone_share_one_line():
    caveats = [
        Caveat(code=code, message="It varies.", remedy="Wait.", arm=arm, values_only=True)
        for code in ("noisy", "bimodal")
        for arm in ("plain", "sealed")
    ]
    lines = terminal.render([made.wifi(caveats=caveats)], ()).splitlines()
    line, after = lines[lines.index("Caveats") + 1 :][:2]
    assert line.strip().startswith("noisy, bimodal:") and "comparisons stand" in line
    assert after == ""
    assert "It varies." in words(made.wifi(caveats=caveats), "md")


@pytest.mark.parametrize("format", ["terminal", "junit"])
def test_a_merged_caveat_quotes_the_worst(format):
    caveats = [
        Caveat(code="slow", message=f"Off by {size}.", remedy="Wait.", arm=f"a{size}", size=size)
        for size in (2, 9, 4)
    ]
    text = words(made.wifi(caveats=caveats), format)
    assert "a9, and 2 more" in text and "Off by 9." in text and "Off by 2." not in text


@pytest.mark.parametrize("format", ["terminal", "md"])
def test_it_says_how_many_calls_it_rests_on_and_whose_code_was_loaded(format):
    result = made.wifi()
    for row, calls in zip(result.results, (3000, 2000), strict=True):
        row.basis = Basis(
            calls=calls, seconds=0.08, retaken=1, stretch_calls=900, stretch_seconds=2
        )
    result.benchmarks[0].cases[0].loaded = {
        arm: {"parser": f"/{arm}/parser", "python": "/lib"} for arm in ("plain", "sealed")
    }
    text = words(result, format)
    assert "at least 2,000 calls (80 ms), with 2 disturbed blocks" in text
    assert "once in 900 calls (2 s)" in text
    assert "parser: plain loaded /plain/parser; sealed loaded /sealed/parser" in text
    assert "loaded /lib" not in text
