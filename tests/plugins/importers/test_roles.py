import random

import pytest

from benchctl import Store, UsageError
from tests.plugins.importers.advice import after_advice, in_ms, offers, read
from tests.support import benchctl, benchctl_json, row


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "t.csv"
        path.write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        return path

    return save


SWEPT = {(16, "a"): [1.5], (16, "b"): [1.25], (256, "a"): [9.5], (256, "b"): [7.25]}
SWEPT_ROWS = " / 16,1.5,1.25 / 256,9.5,7.25"
POOLED = {("a",): [1.5, 1.4, 1.6], ("b",): [2.5, 2.6, 2.4]}

AT_ONCE = {
    **{
        name: (f"{name},a_ms,b_ms{SWEPT_ROWS}", SWEPT)
        for name in ("n", "size", "Bytes", "channels", "ArraySize", "num_keys", "Param: size")
    },
    "size without units": (f"size,a,b{SWEPT_ROWS}", SWEPT),
    "size last": ("a_ms,b_ms,size / 1.5,1.25,16 / 9.5,7.25,256", SWEPT),
    "long": ("impl,k,time_ms / a,16,1.5 / b,16,1.25 / a,256,9.5 / b,256,7.25", SWEPT),
    "a speed-up": ("n,a,b,speedup / 16,1.5,1.25,1.2 / 256,9.5,7.25,1.31", SWEPT),
    "timestamps": ("t_ms,a_ms,b_ms / 0,1.5,2.5 / 100,1.4,2.6 / 200,1.6,2.4", POOLED),
    "timestamps in each arm": (
        "op,iter,start_us,dur_ms / a,0,500,1.5 / a,1,900,1.4 / a,2,1300,1.6 "
        "/ b,0,10,2.5 / b,1,20,2.6 / b,2,30,2.4",
        POOLED,
    ),
    "a column for each repeat": (
        "tool,run1,run2,run3,avg / a,1.5,1.4,1.6,1.5 / b,2.5,2.6,2.4,2.5",
        POOLED,
    ),
    "one arm named as a time": (
        "run,a_time,b / 1,1.5,2.5 / 2,1.4,2.6 / 3,1.6,2.4",
        {("a_time",): [1.5, 1.4, 1.6], ("b",): [2.5, 2.6, 2.4]},
    ),
    "colours": (
        "arm,value / \x1b[1;32ma\x1b[0m,1.5 / a,1.4 / a,\x1b[31m1.6\x1b[m / b,2.5 / b,2.6 / b,2.4",
        POOLED,
    ),
    "schemes": (
        "scheme,a,b / x,1.5,1.25 / y,9.5,7.25",
        {("x", "a"): [1.5], ("x", "b"): [1.25], ("y", "a"): [9.5], ("y", "b"): [7.25]},
    ),
    "schemes in numbered rows": (
        "id,test,a / 1,x,1.5 / 2,x,1.4 / 3,y,9.5 / 4,y,9.4",
        {("x",): [1.5, 1.4], ("y",): [9.5, 9.4]},
    ),
    "a parameter that rises under the name of a clock": (
        "arm,T,repeat,value / a,24,1,1 / a,24,2,2 / a,48,1,3 / a,48,2,4",
        {(24, "a"): [1, 2], (48, "a"): [3, 4]},
    ),
    "summaries": (
        "name,latency ms (min),latency ms (avg),latency ms (max) / a,1,2,4 / b,2,3,7",
        {("a",): 2, ("b",): 3},
    ),
    "a column of units": (
        "name,iterations,time,time_unit / a,1000,1500,us / b,200,2.5,ms",
        {("a",): [1.5], ("b",): [2.5]},
    ),
    "round measurements in no order": (
        "a,b / 100,123 / 200,251 / 110,137",
        {("a",): [100, 200, 110], ("b",): [123, 251, 137]},
    ),
    "a clock without a unit in a long table": (
        "arm,run,Zeit,y_ms / a,1,9001,1.5 / b,1,9012,2.5 / a,2,9023,1.4 / b,2,9031,2.6 "
        "/ a,3,9044,1.6 / b,3,9052,2.4",
        POOLED,
    ),
    "a time beside the values of a long table": (
        "arm,elapsed_s,value / a,3.1,1.5 / b,2.9,2.5",
        {("a",): [1.5], ("b",): [2.5]},
    ),
    "versions that look like dates": (
        "version,time_ms / 3.9.1,1.5 / 3.9.1,1.4 / 3.11.2,2.5 / 3.11.2,2.6",
        {("3.9.1",): [1.5, 1.4], ("3.11.2",): [2.5, 2.6]},
    ),
    "arms with the names of other things": (
        "run,heap,std_sort / 1,1.5,2.5 / 2,1.4,2.6",
        {("heap",): [1.5, 1.4], ("std_sort",): [2.5, 2.6]},
    ),
}


@pytest.mark.parametrize("kind", AT_ONCE)
def test_firm_evidence_decides(saved, kind):
    text, expected = AT_ONCE[kind]
    assert in_ms(read(saved(text), "--unit", "ms")) == expected


IN_DOUBT = {
    "an unknown name": (f"Taille,a,b{SWEPT_ROWS}", SWEPT),
    "an unknown name beside units": (f"tag_count,a_ms,b_ms{SWEPT_ROWS}", SWEPT),
    "no name": (f",a,b{SWEPT_ROWS}", SWEPT),
    "a comma in the name": (f'"keys, total",a,b{SWEPT_ROWS}', SWEPT),
    "iterations": (f"iterations,a,b{SWEPT_ROWS}", SWEPT),
    "a parameter with a unit": (
        "arm,message_bytes,time_ms / a,16,1.5 / b,16,1.25 / a,256,9.5 / b,256,7.25",
        SWEPT,
    ),
    "a clock": ("time,a,b / 0.101,1.5,2.5 / 0.207,1.4,2.6 / 0.303,1.6,2.4", POOLED),
    "a clock along a sweep": (
        "n,when,a,b / 16,1700594,15,12 / 256,1701254,95,72",
        {(16, "a"): [15], (16, "b"): [12], (256, "a"): [95], (256, "b"): [72]},
    ),
    "a counter": ("Kierros,a,b / 1,1.5,2.5 / 2,1.4,2.6 / 3,1.6,2.4", POOLED),
    "a setting": ("loops,a,b / 1000,1.5,2.5 / 1000,1.4,2.6 / 1000,1.6,2.4", POOLED),
    "counts": ("arm,time,swaps / a,1.5,7 / b,2.5,9", {("a",): [1.5], ("b",): [2.5]}),
    "a bare mean": ("arm,mean,sd / a,4,1.5 / b,5,2.5", {("a",): 4, ("b",): 5}),
    "what the timed code worked out": (
        "method,time,result / a,1.5,7482.77 / b,2.5,7482.76",
        {("a",): [1.5], ("b",): [2.5]},
    ),
    "two columns of names": (
        "lang,os,time / c,bsd,1 / go,bsd,2 / c,mac,3 / go,mac,4",
        {("bsd", "c"): [1], ("bsd", "go"): [2], ("mac", "c"): [3], ("mac", "go"): [4]},
    ),
}


@pytest.mark.parametrize("kind", IN_DOUBT)
def test_the_first_advice_gives_the_right_reading(saved, kind):
    text, expected = IN_DOUBT[kind]
    assert in_ms(after_advice(saved(text), "--unit", "ms")[0]) == expected


def test_the_other_advice_gives_the_other_reading(saved):
    _, pooled = after_advice(saved("who,a,b / P1,1.5,2.5 / P2,1.4,2.6 / P3,1.6,2.4"), "--unit=ms")
    assert in_ms(pooled) == POOLED


def test_a_rising_column_is_offered_as_cases_too(saved):
    times = {digits: 1.5 + digits % 7 for digits in range(1, 120, 10)}
    path = saved(" / ".join(["digits,a_ms", *(f"{n},{time}" for n, time in times.items())]))
    readings = after_advice(path, "--unit", "ms")
    assert {(n, "a"): [time] for n, time in times.items()} in map(in_ms, readings)


@pytest.mark.parametrize(
    ("row", "size"),
    [("1.024;1,5", 1024), ("1,024;1.5", 1024), ("1 024;1,5", 1024), ("1,024;2", "1,024")],
)
def test_a_case_loses_its_thousands_marks_where_the_values_show_the_decimal_one(saved, row, size):
    assert read(saved(f"size;a_ms / {row} / 16;3"), "--case-columns=size").rows[0].case == {
        "size": size
    }


def test_min_is_a_minimum_beside_a_unit_or_a_statistic_and_else_said_to_be_minutes(saved):
    [least] = read(saved("arm,latency ms (min) / a,2")).rows
    assert (least.metric.name, least.repeats) == ("latency (min)", [[0.002]])
    [cycles] = read(saved("arm,sign [cycles] (mean),sign [cycles] (min) / a,900,800")).rows
    assert (cycles.metric.unit, cycles.summary) == ("count", {"mean": 900, "min": 800})
    with pytest.raises(UsageError, match="has no unit"):
        read(saved("arm,time (min),time (max) / a,2,3"), "--columns", "time (min)")
    builds = read(saved("run,build (min) / 1,2"))
    assert builds.rows[0].repeats == [[120]]
    assert "was read as minutes" in builds.notes[0]


def test_every_role_can_be_stated(saved):
    path = saved(
        "arm,size,run,n,notes / 16,a,7,1,1.5 / 16,b,7,1,1.25 / 256,a,8,1,9.5 / 256,b,8,1,7.25"
    )
    roles = "--case-columns arm --arm-column size --ignore-columns run --repeat-column #4"
    assert in_ms(read(path, *roles.split(), "--columns", "notes", "--unit", "ms")) == SWEPT
    with pytest.raises(UsageError, match="both name the column"):
        read(path, "--columns", "n", "--case-columns", "n")


def test_the_user_says_what_the_columns_are_to_one_another(saved):
    path = saved("tool,x_ms,y_ms / a,1,2 / b,3,4")
    assert in_ms(read(path, "--columns-are", "repeats")) == {("a",): [1, 2], ("b",): [3, 4]}
    rows = read(path, "--columns-are", "metrics").rows
    assert {(r.arm, r.metric.name) for r in rows} == {(a, m) for a in "ab" for m in "xy"}


def test_one_unit_is_not_lent_to_unlike_metrics(saved):
    with pytest.raises(UsageError, match="cannot both be in ms"):
        read(saved("arm,time,swaps / a,1.5,7"), "--columns", "time,swaps", "--unit", "ms")


def test_timestamps_alone_are_not_measurements(saved):
    with pytest.raises(UsageError, match="Add a column of durations"):
        read(saved("start,end / 1,1.5 / 2,2.6 / 3,3.5"), "--unit", "s")


@pytest.mark.parametrize(
    "text",
    [
        "Took 3 s, and then 5 more / Done in 4 steps today / error: 5",
        "running 2 tests / test a ... bench: 1,234 ns (+- 12) / test result: ok. 0 passed",
        '{"Action": "start", "Elapsed": 1} / {"Action": "pass", "Elapsed": 2}',
        "<html><body>Nothing here</body></html>",
    ],
)
def test_other_text_is_no_table(saved, text):
    with pytest.raises(
        UsageError, match="not a format that benchctl knows\nThe formats are: pyperf"
    ):
        read(saved(text))


def test_the_command_says_how_it_read_and_its_advice_can_be_pasted(saved):
    path = saved(f"the keys,a_ms,b_ms{SWEPT_ROWS}")
    advice = offers(benchctl("import", path, expect=2).stderr)[0]
    line = f"Read {path} as table: arms 'a_ms', 'b_ms'; cases from 'the keys'; one repeat of each."
    assert benchctl("import", path, *advice, "--dry-run").stdout.splitlines()[0] == line
    assert benchctl_json("import", path, *advice, "--dry-run")["reading"] == line
    assert Store().ids() == []
    assert benchctl("import", path, *advice).stdout.splitlines()[0] == line
    assert row(benchctl_json("show"), arm="b", case={"the keys": 256})["value"] == 0.00725


SYNONYMS = {
    "size": ["n", "size", "Bytes", "threads", "Taille", "k", "load", "iterations"],
    "repeat": ["repeat", "run", "Trial #", "Kierros", "j"],
    "clock": ["start_us", "t_ms", "timestamp", "when", "Zeit"],
    "arm": ["arm", "variant", "algorithm", "tool", "Verfahren", "q"],
    "value": ["value", "time", "latency_ms", "Dauer", "y (ms)"],
}


def made_up(rng, whole=False):
    """A table of known figures, with columns in any order and under any of their names."""
    sizes = rng.choice([[None], [10, 100, 1000], [64, 256], [1, 2, 4, 8], [300, 1700, 42000]])
    repeats, is_long = (
        rng.choice([1, 3, 5, 12]) if sizes[1:] else rng.choice([5, 12]),
        rng.random() < 0.5,
    )
    truth, records, clock = {}, [], 1_700_000
    for size in sizes:
        for repeat in range(1, repeats + 1):
            values = {
                arm: round((size or 5) * rng.uniform(1, 1.2), 3) + 1e-4 for arm in ("old", "new")
            }
            if whole:
                values = {arm: int(37 * value) for arm, value in values.items()}
            for arm, value in values.items():
                truth.setdefault((size, arm) if size else (arm,), []).append(round(value, 4))
            texts = {arm: f"{value:.{0 if whole else 4}f}" for arm, value in values.items()}
            parts = [{"arm": a, "value": v} for a, v in texts.items()] if is_long else [texts]
            for part in parts:
                clock += rng.randrange(500, 900)
                records.append({"size": size, "repeat": repeat, "clock": clock, **part})
    optional = {
        "size": sizes[1:],
        "repeat": repeats > 1 and rng.random() < 0.6,
        "clock": rng.random() < 0.3,
    }
    keys = [key for key in records[0] if optional.get(key, True)]
    rng.shuffle(keys)
    header = [rng.choice(SYNONYMS.get(key, [key])) for key in keys]
    lines = [header, *([str(record[key]) for key in keys] for record in records)]
    return " / ".join(map(",".join, lines)), truth


@pytest.mark.parametrize("whole", [False, True])
def test_shuffled_and_renamed_columns_are_read_rightly_or_refused(saved, whole):
    rng, outcomes = random.Random(21), []
    for _ in range(300):
        text, truth = made_up(rng, whole)
        try:
            assert in_ms(read(saved(text), "--unit", "ms")) == truth, text
            outcomes.append("right")
        except UsageError:
            readings = after_advice(saved(text), "--unit", "ms")
            assert truth in map(in_ms, readings), text
    assert len(outcomes) > 75
