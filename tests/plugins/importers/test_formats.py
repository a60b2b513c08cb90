import json
import subprocess

import pytest

from benchctl import Store, UsageError, import_files, read_imports
from tests.support import benchctl, need_program


@pytest.fixture
def imported(tmp_path):
    def read(content):
        path = tmp_path / "results"
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return import_files([path])[0]

    return read


def notes(result):
    return " ".join(caveat.message for caveat in result.caveats if caveat.code == "as-read")


LIBOQS = """\
Target platform:  aarch64-Linux-6.6
OQS version:      0.12.0 (major: 0, minor: 12, patch: 0)
Git commit:       abcdef0123456789
Started at 2025-06-07 08:09:10
Operation | Iterations | Total time (s) | Time (us): mean | pop. stdev \
| CPU cycles: mean | pop. stdev
--- | ---:| ---:| ---:| ---:| ---:| ---:
Sig-A | | | | | |
sign | 30000 | 3.000 | 100.000 | 40.000 | 250000 | 9000
public key bytes: 32, secret key bytes: 64, signature bytes: 96
Sig-B | | | | | |
sign | 6000 | 3.000 | 500.000 | 5.000 | 1250000 | 9000
Ended at 2025-06-07 08:09:16
"""


def test_liboqs_gives_each_schemes_summaries_and_their_stability(imported):
    result = imported(LIBOQS)
    time = result.row(benchmark="Sig-A", case={"operation": "sign"}, metric="time")
    assert (time.value, time.stat, time.samples.n) == (pytest.approx(100e-6), "mean", 30000)
    assert result.row(benchmark="Sig-B", metric="cycles").value == 1_250_000
    assert (result.date, result.git.commit) == ("2025-06-07T08:09:10+00:00", None)
    assert result.environment["main"]["libraries"] == {"liboqs": "0.12.0"}
    [table] = result.tables
    assert [(r[0], round(r[-1].value, 6), r[-1].mark) for r in table.rows] == [
        ("Sig-A sign", 0.4, "*"),
        ("Sig-B sign", 0.01, ""),
    ]
    (Store().open().folder / "result.json").unlink()
    assert "Latency and stability" in benchctl("show", "--all").stdout


def test_liboqs_without_a_cycle_counter_or_cut_short(imported):
    result = imported(LIBOQS.replace("CPU cycles", "High-prec time (ns)"))
    assert {row.metric for row in result.results} == {"time"}
    assert "cut short" in notes(imported(LIBOQS[: LIBOQS.index("Sig-B")]))
    with pytest.raises(UsageError, match="line 11 is not a whole row"):
        imported(LIBOQS[: LIBOQS.index("0.000 | 5.000")])


def test_a_quantum_safe_snapshot_keeps_its_date_commit_and_machine(imported):
    metadata = {"recorded_at": "2025-02-03T04:05:06+01:00", "git_commit": "ab" * 20}
    metadata |= {"cpu_model": "Chip 9", "logical_cpus": 4, "liboqs": "0.14.0"}
    rows = [{"name": "keygen", "median_us": 9, "p95_us": 11, "cov_pct": 4}]
    result = imported({"metadata": metadata, "results": rows})
    assert (result.date, result.git.commit) == ("2025-02-03T03:05:06+00:00", "ab" * 20)
    facts = {"cpu": "Chip 9", "cores": 4, "libraries": {"liboqs": "0.14.0"}}
    assert result.environment["main"] == facts
    assert result.tables[0].rows[0][-1].mark == "~"


OPENSSL = """\
Doing sha256 for 3s on 16 size blocks: 1000 sha256's in 2.99s
version: 3.5.0
type             16 bytes     64 bytes
sha256            1500.25k12345678.50k
aes-128 cbc           0.00      2000.00k
                   sign    verify    encrypt   decrypt   sign/s verify/s  encr./s  decr./s
rsa  2048 bits 0.000500s 0.000020s 0.000025s 0.000625s   2000.0  50000.0  40000.0   1600.0
                              op      op/s
 253 bits ecdh (X25519)   0.0000s  25000.0
                keygen    encaps    decaps keygens/s  encaps/s  decaps/s
     rsa2048 0.050000s 0.000020s 0.000500s      20.0   50000.0    2000.0
                keygen     signs    verify keygens/s    sign/s  verify/s
     rsa2048 0.040000s 0.000500s 0.000020s      25.0    2000.0   50000.0
"""


def test_openssl_speed_gives_rates_and_never_its_rounded_times(imported):
    result = imported(OPENSSL)
    rates = {(row.benchmark, *row.case.values()): row.value for row in result.results}
    assert (rates["sha256", 16], rates["sha256", 64]) == (1_500_250, 12_345_678_500)
    assert (rates["rsa 2048 bits", "decrypt"], rates["253 bits ecdh (X25519)", "op"]) == (
        1600,
        25e3,
    )
    assert (rates["rsa2048 (KEM)", "keygen"], rates["rsa2048 (signature)", "keygen"]) == (20, 25)
    assert len(rates) == 14
    assert "aes-128 cbc 16" in notes(result)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("+H:16\n+F:6:sha256:9000.67\n", "without -mr"),
        ("Forked child 0\n" + OPENSSL, "without -multi"),
        (OPENSSL[:-9], "line 13 lacks"),
    ],
)
def test_openssl_output_that_would_mislead_is_refused(imported, text, words):
    with pytest.raises(UsageError, match=words):
        imported(text)


def test_the_real_openssl(imported):
    need_program("openssl")
    command = ["openssl", "speed", "-seconds", "1", "-bytes", "64", "sha256"]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    [row] = imported(text).results
    assert (row.case, row.value) == (
        {"size": 64},
        pytest.approx(float(text.split()[-1][:-1]) * 1e3),
    )


GO = """\
goos: linux
pkg: example.org/sorts
cpu: Chip 9
BenchmarkSort/fast/size=10-8	1000	100 ns/op	80.00 MB/s	2.000 hits/op	16 B/op	1 allocs/op
BenchmarkSort/fast/size=10-8	1000	300 ns/op	40.00 MB/s	2.000 hits/op	16 B/op	1 allocs/op
BenchmarkChatty-8              	hello
hello
    5000	    7.5 ns/op
--- FAIL: BenchmarkBroken-8
PASS
"""


def test_gos_count_gives_samples_and_each_process_a_repeat(imported):
    result = imported(GO)
    time = result.row(benchmark="Sort/fast", case={"size": 10}, metric="time")
    assert (time.repeats, time.samples.n) == ([pytest.approx(200e-9)], 2)
    assert result.row(metric="throughput").value == 60e6
    assert result.row(metric="allocated").value == 16
    assert result.row(benchmark="Chatty").value == pytest.approx(7.5e-9)
    assert "BenchmarkBroken-8" in notes(result)
    assert "hits/op" in notes(result)
    assert len(imported(GO * 3).row(benchmark="Chatty").repeats) == 3


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["A", "A-4"], [("A", {"gomaxprocs": 1}), ("A", {"gomaxprocs": 4})]),
        (["SHA-256", "MD5"], [("SHA-256", {}), ("MD5", {})]),
        (["H/SHA-256", "H/SHA-512"], [("H/SHA-256", {}), ("H/SHA-512", {})]),
        (["SHA-256-4", "SHA-512-4"], [("SHA-256", {}), ("SHA-512", {})]),
    ],
)
def test_a_number_that_ends_a_go_name_is_never_pooled(imported, names, expected):
    result = imported("".join(f"Benchmark{name} 10 5 ns/op\n" for name in names))
    assert [(row.benchmark, row.case) for row in result.results] == expected


def test_gos_packages_and_machines_are_not_repeats(imported):
    assert len(imported(GO + GO.replace("sorts", "maps")).benchmarks) == 4
    with pytest.raises(UsageError, match="more than one cpu"):
        imported(GO + GO.replace("Chip 9", "Chip 10"))


def jmh(mode, unit, **primary):
    metric = {"score": 3.0, "scoreError": "NaN", "scoreUnit": unit, **primary}
    params = {"size": "10"}
    return {
        "benchmark": "a.B.c",
        "mode": mode,
        "threads": 1,
        "params": params,
        "primaryMetric": metric,
    }


def test_jmhs_forks_are_repeats_and_give_its_own_score(imported):
    result = imported(
        [
            jmh("avgt", "us/op", rawData=[[1, 1, 4], [4, 4, 4]]),
            jmh("thrpt", "ops/ms", rawData=[]),
            jmh("sample", "ns/op", rawDataHistogram=[[[[1, 3], [9, 1]]]]),
        ]
    )
    average = result.row(benchmark="a.B.c (avgt)", case={"size": 10})
    assert average.repeats == pytest.approx([2e-6, 4e-6])
    rate = result.row(metric="rate")
    assert (rate.value, rate.better) == (pytest.approx(3000), "higher")
    assert result.row(benchmark="a.B.c (sample)").value == pytest.approx(3e-9)


JMH_CSV = """\
"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit","Param: n"
"a.B.c","avgt",1,25,12.500000,0.300000,"ns/op",4
"a.B.c:·gc.count","avgt",1,25,7.000000,NaN,"counts",4
"a.B.c","avgt",1,25,99.250000,1.100000,"ns/op",64
"""


@pytest.mark.parametrize(
    "text",
    [
        JMH_CSV,
        JMH_CSV.replace("12.500000", '"12,500000"'),
        JMH_CSV.replace(",", ";").replace('"', ""),
    ],
)
def test_jmhs_csv_holds_summaries(imported, text):
    result = imported(text)
    assert [(row.case, row.value, row.samples.n) for row in result.results] == [
        ({"n": 4}, pytest.approx(12.5e-9), 25),
        ({"n": 64}, pytest.approx(99.25e-9), 25),
    ]
    assert "gc.count" in notes(result)


@pytest.fixture
def asv_results(tmp_path):
    folder = tmp_path / "results"
    (folder / "box").mkdir(parents=True)
    index = {
        "version": 2,
        "b.time_sort": {"unit": "seconds", "param_names": ["kind", "n"], "version": "new"},
        "b.track_size": {"unit": "kB", "param_names": [], "version": "new"},
    }
    (folder / "benchmarks.json").write_text(json.dumps(index))
    (folder / "box" / "machine.json").write_text('{"version": 1, "machine": "box"}')
    for day in range(12):
        document = {
            "version": 2,
            "commit_hash": f"{99 - day}" * 20,
            "date": 1_700_000_000_000 + day * 86_400_000,
            "env_name": "py3.12",
            "params": {"machine": "box", "cpu": "Chip 9"},
            "result_columns": ["result", "params", "version", "samples"],
            "results": {
                "b.time_sort": [[day + 1, None], [["'a'"], ["8", "9"]], "new"],
                "b.track_size": [[2], [], "new" if day else "old", [[1, 2, 6]]],
            },
        }
        (folder / "box" / f"{99 - day}-py3.12.json").write_text(json.dumps(document))
    return folder


def test_asvs_folder_becomes_a_history_by_commit_and_date(asv_results):
    first, *_, last = results = import_files(asv_results)
    assert [r.row(case={"kind": "a", "n": 8}).value for r in results] == list(range(1, 13))
    assert (first.date, first.git.commit) == ("2023-11-14T22:13:20+00:00", "99" * 20)
    assert {(r.name, r.benchmarks[0].machine) for r in results} == {("asv-py3.12", "box")}
    assert (last.row(metric="memory").value, last.row(metric="memory").samples.n) == (2000, 3)
    assert "code has changed since: b.track_size" in notes(first)
    assert "failed or were skipped" in notes(last)
    assert "asv-py3.12 on box: 12 runs" in benchctl("history").stdout


def test_a_folder_is_counted_and_its_empty_results_are_named(asv_results):
    old = {"version": 1, "commit_hash": "ab" * 20, "date": 0, "params": {"machine": "box"}}
    (asv_results / "box" / "a-py2.json").write_text(json.dumps(old | {"results": {"b.time_x": 2}}))
    (asv_results / "box" / "b-py2.json").write_text(
        json.dumps(old | {"results": {"b.time_x": None}})
    )
    done = benchctl("import", asv_results.parent)
    assert "Stored 13 runs, from 1970-01-01 to 2023-11-25" in done.stdout
    assert "b-py2.json: it holds no measurements, and was left out" in done.stderr


def test_a_folder_with_a_damaged_file_or_no_results_is_refused(asv_results):
    (asv_results / "box" / "zz.json").write_text('{"commit_hash": ')
    with pytest.raises(UsageError, match=r"(?s)zz\.json.*move it out"):
        import_files(asv_results)
    (asv_results / "empty").mkdir()
    with pytest.raises(UsageError, match="holds no results"):
        import_files(asv_results / "empty")
    assert Store().ids() == []


def test_the_limits_hold_for_text_and_for_asvs_index(asv_results):
    (asv_results / "benchmarks.json").write_bytes(b" " * 50_000_001)
    with pytest.raises(UsageError, match=r"benchmarks\.json: .* at most 50 MB"):
        read_imports(asv_results)
    path = asv_results / "go.txt"
    path.write_text("BenchmarkA 1 1 ns/op\nPASS\n" * 50_001)
    with pytest.raises(UsageError, match="the limit is 50,000"):
        read_imports(path)


@pytest.mark.parametrize("text", [LIBOQS, OPENSSL, GO, JMH_CSV])
def test_a_file_of_too_many_results_is_refused(imported, monkeypatch, text):
    monkeypatch.setattr("benchctl_plugins.importers.common.MAX_RESULTS", 1)
    with pytest.raises(UsageError, match="at most 1 results"):
        imported(text)


def test_asvs_results_count_together_towards_the_limit(asv_results, monkeypatch):
    monkeypatch.setattr("benchctl_plugins.importers.common.MAX_RESULTS", 1)
    with pytest.raises(UsageError, match="at most 1 results"):
        read_imports(asv_results)
