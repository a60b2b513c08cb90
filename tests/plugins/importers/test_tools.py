import gzip
import json
import subprocess

import pytest

from benchctl import ImportOptions, Store, UsageError, import_files
from tests.support import need_program, shared_file


@pytest.fixture
def imported(tmp_path):
    def read(document, **options):
        path = tmp_path / "results.json"
        path.write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())
        return import_files([path], ImportOptions(**options))[0]

    return read


def codes(result):
    return {caveat.code for caveat in result.caveats}


def test_real_files_give_the_figures_of_their_index():
    index = shared_file("imports/index.json")
    entries = json.loads(index.read_text(encoding="utf-8"))["files"]
    results = import_files([index.parent / entry["file"] for entry in entries])
    assert len(results) >= 10
    for entry, result in zip(entries, results, strict=True):
        expected, row = entry["expect"], result.results[0]
        assert result.source == entry["tool"]
        assert row.samples.median == pytest.approx(expected["seconds"], rel=1e-12, abs=0)
        assert sum(r.metric == "time" for r in result.results) == entry["benchmarks"]
        assert row.arm.format(**row.case) == expected["name"] or expected["name"] in row.benchmark
        stored = Store().open(result.id).series(row)
        assert sum(len(series.values) for series in stored) == expected["samples"]
        assert ("summary-only" in codes(result)) == (expected["samples"] == 0)


PYPERF = {
    "version": "1.0",
    "metadata": {"name": "sort", "hostname": "lab", "date": "2024-05-06 07:08:09"},
    "benchmarks": [{"runs": [{"warmups": [[1, 9]]}, {"values": [1, 2, 9]}, {"values": [4, 5, 6]}]}],
}


def test_pyperfs_processes_are_repeats(imported):
    result = imported(gzip.compress(json.dumps(PYPERF).encode()))
    [row] = result.results
    assert (row.benchmark, row.repeats, row.samples.n) == ("sort", [2, 5], 6)
    assert (result.date, result.benchmarks[0].machine) == ("2024-05-06T07:08:09+00:00", "lab")


def test_old_pyperf_files_and_memory_modes(imported):
    benchmark = {"common_metadata": {"name": "a", "unit": "byte"}, "runs": [{"samples": [64]}]}
    [row] = imported({"version": 5, "benchmarks": [benchmark]}).results
    assert (row.metric, row.unit, row.value) == ("memory", "B", 64)


def test_pytest_benchmarks_rounds_are_one_repeat(imported):
    [row] = imported({"benchmarks": [{"name": "a", "stats": {"data": [1, 2, 9]}}]}).results
    assert (row.repeats, row.interval, row.samples.n) == ([2], None, 3)


def test_no_samples_are_made_from_a_summary(imported):
    stats = {"median": 2, "mean": 4, "stddev": 1, "rounds": 50}
    [row] = imported({"benchmarks": [{"name": "a", "stats": stats}]}).results
    assert (row.value, row.interval, row.samples.p95, row.samples.cov) == (2, None, None, 0.25)


def test_hyperfines_commands_are_unpaired_arms_without_their_failed_runs(imported):
    first = {"command": "a", "times": [1, 2, 50, 60], "exit_codes": [0, 0, 1, None]}
    result = imported({"results": [first, {"command": "a", "times": [0, 3, 4]}]})
    assert {row.arm: row.repeats for row in result.results} == {"a": [1, 2], "a (2)": [0, 3, 4]}
    assert result.results[1].versus.paired is False
    assert any("2 of the 4 runs" in caveat.message for caveat in result.caveats)


def test_a_scan_by_the_real_hyperfine_keeps_its_arms(tmp_path):
    need_program("hyperfine")
    path = tmp_path / "scan.json"
    options = ["-N", "--runs", "3", "-L", "n", "1,2", "--export-json", path]
    subprocess.run(["hyperfine", *options, "echo 1 {n}", "true"], check=True, capture_output=True)
    [result] = import_files([path], ImportOptions(baseline="true"))
    assert [(r.case, r.arm, len(r.repeats)) for r in result.results if r.metric == "time"] == [
        ({"n": n}, arm, 3) for n in (1, 2) for arm in ("true", "echo 1 {n}")
    ]


def test_google_benchmarks_aggregates_and_errors_are_not_samples(imported):
    def entry(name, time, unit="us", **more):
        kind = "aggregate" if "aggregate_name" in more else "iteration"
        return {"run_name": name, "run_type": kind, "real_time": time, "time_unit": unit, **more}

    benchmarks = [
        entry("a", 1),
        entry("a", 3000, "ns"),
        entry("a", float("nan"), aggregate_name="cv"),
        entry("b", 5, "ms", aggregate_name="mean", repetitions=3),
        entry("c", 0, error_occurred=True),
    ]
    a, b = imported({"benchmarks": benchmarks}).results
    assert (a.repeats, a.samples.n) == ([pytest.approx(2e-6)], 2)
    assert (b.value, b.stat, b.samples.median) == (0.005, "mean", None)


@pytest.mark.parametrize("grouped", [True, False])
def test_the_quantum_safe_harness(imported, grouped):
    rows = [
        {"name": "keygen", "iterations": 1000, "median_us": 36.9, "p95_us": 40.5, "cov_pct": 4},
        {"name": "sign", "median_us": 2, "samples_us": [1, 2, 3]},
    ]
    keygen, sign = imported({"results": {"classical": rows} if grouped else rows}).results
    stated = (keygen.samples.n, keygen.samples.median, keygen.samples.p95, keygen.samples.cov)
    assert stated == pytest.approx((1000, 36.9e-6, 40.5e-6, 0.04))
    assert (sign.samples.n, sign.repeats) == (3, [2e-6])


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (b"", "empty"),
        (b"PK\x03\x04", "Save the sheet as CSV"),
        (b"\x89PNG\r\n\x00", "not a text file"),
        (json.dumps(PYPERF).encode()[:-9], "line 1, column .* not valid JSON"),
        (gzip.compress(b"a,b\n1,2", mtime=0)[:-9], "cannot decompress"),
        pytest.param(b"[" * 100_000, "too deep", id="deep"),
        ({"name": "package"}, "The formats are: pyperf"),
        ({"benchmarks": [{"runs": [{"values": ["1"]}]}]}, "expected a finite number"),
        ({"benchmarks": [{"runs": [{"values": [float("nan")]}]}]}, "expected a finite number"),
        ({"benchmarks": [{"runs": [3]}]}, "unexpected type"),
        ({"benchmarks": [{"runs": []}]}, "no measurements"),
        ({"benchmarks": [{"stats": {"median": 1}}]}, "'name' is missing"),
        ({"benchmarks": [{"name": "a", "stats": {}}]}, "no samples"),
        ({"schema_version": 3, "results": [{"command": "a"}]}, "only 2 is known"),
        ({"results": [{"command": "a", "times": [1], "exit_codes": [1]}]}, "failed"),
        ({"results": [{"command": "a", "times": [1] * 50_001}]}, "the limit is 50,000"),
    ],
)
def test_a_bad_file_is_refused_and_stores_nothing(imported, document, words):
    with pytest.raises(UsageError, match=words):
        imported(document)
    assert Store().ids() == []


def test_the_size_limit_counts_what_is_decompressed(imported):
    with pytest.raises(UsageError, match="at most 50 MB"):
        imported(gzip.compress(bytes(50_000_001), compresslevel=1))


def test_names_cannot_carry_terminal_codes(imported):
    [row] = imported({"results": [{"command": "\x1b[2J\ud800", "times": [1]}]}).results
    assert row.arm == "?[2J?"
