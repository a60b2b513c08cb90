import json

import numpy as np
import pytest

from benchctl import Store
from benchctl_plugins.pqc import stability
from tests.support import ROOT, benchctl, benchctl_json, row

BRIEF = ("--quick", "--repeats", 2, "--set", "iterations=20", "--set", "warmup=2")
KEM, SIGNATURES = (ROOT / f"specs/pqc-{name}.yaml" for name in ("kem", "signatures"))


def spec(folder, scenario, **more):
    benchmark = {"name": "one", "scenario": scenario, "repeats": 2, **more}
    (folder / "spec.yaml").write_text(json.dumps({"name": "one", "benchmarks": [benchmark]}))
    return folder / "spec.yaml"


def table(result, title, benchmark):
    [found] = (t for t in result["tables"] if (t["title"], t["benchmark"]) == (title, benchmark))
    return found


@pytest.fixture(params=["liboqs", "no_liboqs"])
def library(request):
    """What `auto` should choose."""
    request.getfixturevalue(request.param)
    return "liboqs" if request.param == "liboqs" else "cryptography"


def test_the_kem_spec_gives_every_table(library):
    result = benchctl_json("run", KEM, *BRIEF, "--set", "users=30")
    facts = result["environment"]["main"]
    assert ("liboqs" in facts["libraries"]) == (library == "liboqs")
    assert facts["libraries"][library]
    assert facts[f"{library}_extensions"]
    for operation in ("keygen", "encapsulate", "decapsulate", "handshake"):
        case = {"operation": operation}
        whole, classical, quantum = (
            np.array(row(result, case=case, arm=arm, metric="time")["repeats"])
            for arm in ("x-wing", "x25519", "ml-kem-768")
        )
        combiner = row(result, case=case, arm="x-wing", metric="combiner")
        assert combiner["repeats"] == pytest.approx(whole - classical - quantum)
        assert combiner["interval"][0] <= combiner["value"] <= combiner["interval"][1]
    assert len(table(result, "Hybrid decomposition", "kem")["rows"]) == 8
    assert ["1216", "32", "1120"] in [r[2:] for r in table(result, "Sizes in bytes", "kem")["rows"]]
    latency = table(result, "Latency and stability", "kem")
    assert len(latency["rows"]) == 20
    assert "stability, not leakage" in latency["note"]
    assert len(table(result, "Latency and stability", "primitives")["rows"]) == 3
    for pool in ("threads", "processes"):
        assert row(result, arm=pool, metric="latency")["samples"]["n"] == 60
        wall = np.array(row(result, arm=pool, metric="wall_time")["repeats"])
        assert row(result, arm=pool, metric="throughput")["repeats"] == pytest.approx(30 / wall)
    assert len(table(result, "Scaling on a pool of 2", "concurrency")["rows"]) == 2


def test_the_signature_spec_gives_every_table(library):
    result = benchctl_json("run", SIGNATURES, *BRIEF, "--repeats", 1)
    assert "rejection sampling" in table(result, "Latency and stability", "signature")["note"]
    assert len(table(result, "Hybrid decomposition", "signature")["rows"]) == 4
    sizes = {r[0]: r for r in table(result, "Sizes in bytes", "certificate")["rows"]}
    assert library in sizes["alt-signature"][1]
    assert int(sizes["alt-signature"][2]) > 1952 + 3309 + 32 + 64


def test_cov_is_taken_per_repeat_on_the_trimmed_times(tmp_path):
    result = benchctl_json("run", spec(tmp_path, "pqc.primitive"))
    run = Store(tmp_path / "store").open("latest")
    repeats = run.series(run.result().row(metric="time"))
    kept = [np.sort(series.values)[10:-10] for series in repeats]
    assert [len(times) for times in kept] == [980, 980]
    expected = [times.std(ddof=1) / times.mean() for times in kept]
    assert row(result, metric="cov")["repeats"] == pytest.approx(expected)


def test_cov_marks_and_standing():
    assert [stability.mark(cov) for cov in (0.029, 0.03, 0.05, 0.051)] == ["", "~", "~", "*"]
    excesses = (-0.05, 0.01), (0.001, 0.3), (-0.01, 0.02), None
    assert [stability.standing(each) for each in excesses] == ["at", "above", "unclear", "unclear"]


def test_two_back_ends_compare_as_a_speed_up(liboqs, tmp_path):
    path = spec(tmp_path, "pqc.kem", params={"iterations": 20, "public_key": "bytes"})
    for backend in ("cryptography", "liboqs"):
        benchctl("run", path, "--set", f"backend={backend}", "--set", "operation=encapsulate")
    compared = benchctl_json("compare", "latest~1", "latest", expect=(0, 1))
    first, second = (r for r in compared["results"] if r["metric"] == "time")
    ratios = np.log(first["repeats"]).mean() - np.log(second["repeats"]).mean()
    assert second["versus"]["speedup"] == pytest.approx(np.exp(ratios))
    assert "liboqs" in {difference["fact"] for difference in compared["differences"]}


def test_a_sweep_over_algorithms_says_why_it_has_no_decomposition(tmp_path):
    sweep = {"algorithm": ["x25519", "ML-KEM-768", "x-wing"]}
    path = spec(tmp_path, "pqc.kem", sweep=sweep, params={"iterations": 5}, repeats=1)
    assert "no-decomposition" in {c["code"] for c in benchctl_json("run", path)["caveats"]}


@pytest.mark.parametrize(
    ("params", "code", "said"),
    [
        ({"algorithm": "ml-kem-786"}, 2, "Did you mean 'ml-kem-768'?"),
        ({"algorithm": "ml-kem-512", "backend": "cryptography"}, 2, "has no 'ml-kem-512'"),
        ({"algorithm": "x-wing", "backend": "pynacl"}, 2, "only x25519"),
        ({"backend": "liboqs"}, 3, "no liboqs in OQS_INSTALL_PATH"),
    ],
)
def test_what_cannot_run_is_refused(no_liboqs, tmp_path, params, code, said):
    done = benchctl("run", spec(tmp_path, "pqc.kem", params=params), expect=code)
    assert said in " ".join((done.stdout + done.stderr).split())
