import contextlib
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchctl import ImportOptions, InputFile, UsageError
from benchctl_plugins.importers.table.reader import read

CLEAN = "repeat,plain,sealed\n1,10.25,11.5\n2,12.5,13.75\n3,1011,12.25\n"
EXPECTED = {"plain": [[0.01025], [0.0125], [1.011]], "sealed": [[0.0115], [0.01375], [0.01225]]}
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
BODY = CLEAN.partition("\n")[2]
LONG = """\
arm,repeat,value
plain,1,10.25
sealed,2,13.75
plain,2,12.5
sealed,1,11.5
sealed,3,12.25
plain,3,1011
"""


def table(text, **options):
    return read(InputFile(Path("t.csv"), text, None, ImportOptions(**{"unit": "ms", **options})))


def arms(text, **options):
    return {row.arm: row.repeats for row in table(text, **options).rows}


def lines(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


SAME = {
    "clean": CLEAN,
    "full-width": CLEAN.replace("10.25", "\uff11\uff10\uff0e25").replace(
        "plain", "plain\uff08ms\uff09"
    ),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "markdown": lines(CLEAN.replace("\n", "\n---,---,---\n", 1), lambda r: f"|{r}|").replace(
        ",", "|"
    ),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "decimal commas in quotes": re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "sep line": "sep=;\n" + EUROPEAN,
    "thousands": CLEAN.replace("1011", '"1,011"'),
    "european thousands": EUROPEAN.replace("1011", "1.011"),
    "spaced thousands": EUROPEAN.replace("1011", "1\u202f011,0"),
    "exponent": CLEAN.replace("1011", "1.011E+03"),
    "kept as text": CLEAN.replace("1011", "'1011").replace("12.5", '="12.5"'),
    "title": "Latency, 3 runs\n\n" + CLEAN,
    "padded title": "Latency;;\nRate;1000;\n;;\n" + EUROPEAN,
    "comments": "# made by a script, v2\n" + CLEAN.replace("\n2,", "\n# pause\n2,"),
    "commented out": CLEAN.replace("\n2,", "\n#2,99,99\n2,"),
    "hash numbers": re.sub(r"\n(\d)", r"\n#\1", CLEAN),
    "numpy": "# " + CLEAN.replace(",", " "),
    "blank rows": CLEAN.replace("\n", "\n\n,,\n"),
    "blank columns": lines(CLEAN, lambda line: f",{line},,"),
    "repeated header": CLEAN.replace("\n3,", "\nrepeat,plain,sealed\n3,"),
    "totals": CLEAN + "Mean,344.58,12.5\nStd. Dev.,577,1.1\n",
    "footer": CLEAN + "\nMeasured on the lab's Pi\n",
    "no numbering": lines(CLEAN, lambda line: line.partition(",")[2]),
    "pandas": ",plain,sealed\n" + BODY,
    "pandas twice": ","
    + CLEAN.replace("\n1", "\n0,1").replace("\n2", "\n1,2").replace("\n3", "\n2,3"),
    "other numbering": "Run #,plain,sealed\n" + BODY,
    "named repeats": re.sub(r"\n(\d)", r"\nrun \1", CLEAN),
    "sorted by value": "repeat,plain,sealed\n3,1011,12.25\n1,10.25,11.5\n2,12.5,13.75\n",
    "notes": CLEAN.replace("sealed", "sealed,notes").replace("13.75", "13.75,2nd try"),
    "difference": lines(CLEAN, lambda line: line + (",diff" if "plain" in line else ",1.25")),
    "long": LONG,
    "long with a total": LONG + "Total,12,1071.25\n",
    "dashes": CLEAN.replace("\n", "\n-,-,-\n", 1),
    "long by order": "variant,time\nplain,10.25\nplain,12.5\nplain,1011\n"
    "sealed,11.5\nsealed,13.75\nsealed,12.25\n",
    "long with its own words": LONG.replace("arm,repeat,value", "security,iteration,latency"),
}


@pytest.mark.parametrize("way", SAME)
def test_a_table_reads_like_the_clean_one(way):
    assert arms(SAME[way]) == EXPECTED
    assert table(SAME[way]).paired


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"repeat,plain{u},sealed{u}\n{BODY}"
            for u in (" (ms)", " [ms]", "_ms", " / ms", " in ms")
        ),
        "repeat,plain,sealed\n,ms,ms\n" + BODY,
        re.sub(r"(,[\d.]+)", r"\1 ms", CLEAN).replace("1011 ms", "1.011 s"),
        "repeat,plain (ms),sealed (µs)\n1,10.25,11500\n2,12.5,13750\n3,1011,12250\n",
        lines(LONG, lambda line: line + (",unit" if "arm" in line else ",ms")),
    ],
)
def test_the_table_can_state_its_unit(text):
    assert arms(text, unit=None) == EXPECTED


@pytest.mark.parametrize(
    ("text", "cell", "words"),
    [
        ("a;b\n1,234;2,345\n3,456;4,567\n", "A2", "--decimal"),
        ("a;b\n1.234;2.345\n3.456;4.567\n", "A2", "--decimal"),
        ("a\tb\n987\t1.002\n995\t990\n", "B2", "--decimal"),
        ("a;b\n1,5;2.5\n", "B2", "different ways"),
        (CLEAN.replace(".", ","), "", "semicolons"),
        (CLEAN.replace("1011", "1,011"), "D4", "without a header"),
        ("latency\n69,68\n70,5\n", "B2", "--decimal comma"),
        (BODY, "C1", "no header"),
        ("Title,,\n" + BODY, "C2", "no header"),
        ("a,b\nNA,NA\n" + "x,y\n5,6\n", "A3", "not a number"),
        (CLEAN.replace("12.5", "12.5*"), "B3", "not a number"),
        (CLEAN.replace("12.5", "#DIV/0!"), "B3", "not a number"),
        (CLEAN.replace("12.5", "inf"), "B3", "not a number"),
        (CLEAN.replace("12.5", "12-May"), "B3", "not a number"),
        (CLEAN.replace("12.5", "12 Hz"), "B3", "cannot be converted"),
        (CLEAN.replace("12.5", '"12.5'), "B3", "quote"),
        (CLEAN.replace("10.25,11.5", "failed,failed"), "B2", "not a number"),
        ("a,b\n69.68,71.95\n75.9,78.51\n81.71,84.16\n75.76,78.21\n", "A5", "summar"),
        (CLEAN.replace("plain", "plain (us)"), "B1", "but --unit gives ms"),
        (CLEAN.replace("sealed", "Plain"), "C1", "same name"),
        (CLEAN + ",344.58,12.5\n", "A5", "summarises"),
        (CLEAN + "Keskiarvo,344.58,12.5\n", "A5", "not the number of a repeat"),
        ("a,b\n5,6\n7,8\n9,13\n\n7,9\n", "A6", "summar"),
        ("a,b\n5,6\n7,8\nMean\n6,7\n", "A4", "numbers below"),
        (",b\n1.5,2\n3.5,4\n", "A2", "without a header"),
        (CLEAN + BODY, "A5", "same repeat"),
        (CLEAN.replace("repeat", "Kierros"), "A1", "--columns"),
        (LONG.replace("sealed,1", "Sealed,1"), "A5", "almost like"),
        (LONG.replace("sealed,1", "sealed.,1"), "A5", "almost like"),
        (LONG.replace("sealed,1", ",1"), "A5", "Fill it in"),
        ("arm,size,latency\na,4,1.5\nb,4,2.5\n", "C1", "could hold the measurements"),
        ("arm,mean,sd\na,4,1.5\nb,4,2.5\n", "B1", "summary"),
    ],
)
def test_what_is_ambiguous_is_refused_at_its_cell(text, cell, words):
    with pytest.raises(UsageError, match=words) as caught:
        table(text)
    assert caught.value.message.startswith(f"cell {cell}")


def test_a_number_needs_a_unit():
    with pytest.raises(UsageError, match=r"cell B2 .* has no unit"):
        table(CLEAN, unit=None)


def test_options_settle_what_is_ambiguous():
    assert arms("a;b\n1,234;2\n", decimal="comma", unit="s")["a"] == [[1.234]]
    assert arms("a;b\n1,234;2\n", decimal="point", unit="s")["a"] == [[1234]]
    assert arms("a\n69,5\n70\n", decimal="comma", unit="s") == {"a": [[69.5], [70]]}
    assert arms(CLEAN.replace("repeat", "Kierros"), columns=["plain", "sealed"]) == EXPECTED


def test_names_that_look_like_something_else_stay_arms():
    assert list(arms("control,test\n105,110\n107,108\n")) == ["control", "test"]
    assert list(arms("test,control\n105,110\n107,108\n")) == ["test", "control"]
    assert list(arms("run,128,256\n1,5,6\n2,7,8\n")) == ["128", "256"]
    assert list(arms("plan_a,plan_b (v2)\n5,6\n")) == ["plan_a", "plan_b (v2)"]
    assert list(arms("arm,value\nsum,5\nmax,6\nsum,7\nmax,8\n")) == ["sum", "max"]
    assert list(arms("tool,value\nsum,5\nmax,6\nsum,7\nmax,8\n")) == ["sum", "max"]


def test_a_gap_keeps_the_pairs_aligned_and_is_reported():
    imported = table(CLEAN.replace("12.5", "N/A"))
    assert imported.rows[0].repeats == [[0.01025], [], [1.011]]
    assert "B3" in imported.notes[0]


def test_whatever_is_left_out_is_reported():
    assert table(CLEAN).notes == []
    assert "Line 2 was read as the header" in table("a,b\nc,d\n5,6\n").notes[0]
    for way, word in (("totals", "Mean"), ("difference", "diff"), ("footer", "Measured")):
        assert word in " ".join(table(SAME[way]).notes)


def test_an_empty_column_is_reported():
    assert table("a,b\n1.5,\n2.5,\n").notes == ["The column 'b' is empty."]


def test_rows_of_one_repeat_are_its_samples():
    assert arms(LONG + "plain,1,2\n")["plain"][0] == [0.01025, 0.002]


def test_arms_of_different_lengths_cannot_be_paired_by_order():
    assert not table("arm,value\na,1\na,2\nb,3\n").paired
    assert not table(CLEAN, unpaired=True).paired


def test_further_columns_of_a_long_table_are_cases_and_metrics():
    text = "arm,channels,repeat,latency (ms),delivery (%)\n" + "".join(
        f"{arm},{n},{repeat},{n},99\n" for n in (4, 16) for arm in "ab" for repeat in (1, 2)
    )
    rows = table(text, unit=None).rows
    assert [(r.case, r.metric.name, r.metric.better, r.repeats) for r in rows if r.arm == "b"] == [
        ({"channels": 4}, "latency", "lower", [[0.004]] * 2),
        ({"channels": 4}, "delivery", "higher", [[0.99]] * 2),
        ({"channels": 16}, "latency", "lower", [[0.016]] * 2),
        ({"channels": 16}, "delivery", "higher", [[0.99]] * 2),
    ]


def test_a_column_of_labels_in_a_wide_table_gives_cases():
    rows = table("link,run,a,b\nwifi,1,5,6\nwifi,2,5,7\ncable,1,1,2\ncable,2,1,3\n").rows
    assert [row.case["link"] for row in rows] == ["wifi", "wifi", "cable", "cable"]


def test_too_many_cells_are_refused():
    with pytest.raises(UsageError, match="at most 200,000 cells"):
        table("a,b\n" + "1,2\n" * 100_001)
    with pytest.raises(UsageError, match="at most 50,000 rows"):
        table("a,b\n" + "1,2\n" * 50_001)
    with pytest.raises(UsageError, match="at most 50,000 values"):
        table("a,b,c,d,e\n" + "1,2,3,4,5\n" * 10_001)


numbers = st.decimals(0, 10**7, places=2)


@given(
    st.lists(st.tuples(numbers, numbers), min_size=1, max_size=8),
    st.sampled_from([";", "\t", ","]),
    st.sampled_from([",.", ".,", " ,", "'.", "_.", "_,"]),
)
def test_every_locale_reads_back(rows, delimiter, marks):
    def cell(number):
        text = f"{number:,}".translate(str.maketrans(",.", marks)).replace("_", "")
        return f'"{text}"' if delimiter in text else text

    text = f"a{delimiter}b\n" + "".join(delimiter.join(map(cell, row)) + "\n" for row in rows)
    assert arms(text, unit="s")["b"] == [[float(b)] for _, b in rows]


PIECES = [*'\n\n\n,,,;\t" #.', "1", "2", "1.5", "a", "b", "arm", "repeat", "ms", "mean", "NA", "²"]


@settings(max_examples=500)
@given(st.sampled_from(["", CLEAN, LONG]), st.lists(st.sampled_from(PIECES), max_size=25))
def test_nonsense_raises_nothing_but_a_usage_error(start, pieces):
    with contextlib.suppress(UsageError):
        table(start + "".join(pieces))
