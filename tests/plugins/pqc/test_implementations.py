"""Users' own KEMs and signers: what is refused, and the tables that the others get."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import kyber_py
import numpy as np
import pytest

import benchctl
from benchctl_plugins.shared.pqc.measure import own_checks
from benchctl_worker import Failure
from tests.support import ROOT
from tests.toy import write_spec

FEW = {"iterations": 4, "warmup": 1}
KYBER = """
from kyber_py.kyber import Kyber768
from kyber_py.ml_kem import ML_KEM_768

class Kem:
    library = ML_KEM_768

    def keygen(self):
        return self.library.keygen()

    def encapsulate(self, public):
        return self.library.encaps(public)[::-1]

    def decapsulate(self, secret, ciphertext):
        return self.library.decaps(secret, ciphertext)

class Round3(Kem):
    library = Kyber768

class Constant(Kem):
    def encapsulate(self, public):
        return bytes(1088), bytes(32)

    def decapsulate(self, secret, ciphertext):
        return bytes(32)

class Prehashed:
    def keygen(self):
        from nacl.signing import SigningKey
        secret = SigningKey.generate()
        return bytes(secret.verify_key), secret

    def sign(self, secret, message):
        return secret.sign(b"context" + message).signature

    def verify(self, public, message, signature):
        from nacl.signing import VerifyKey
        return bool(VerifyKey(public).verify(b"context" + message, signature))
"""


def digest(*parts):
    return hashlib.sha256(b"".join(parts)).digest()


def kem(**changes):
    """A toy that passes every check, with these methods in place of its own."""
    methods = {
        "keygen": lambda: (key := os.urandom(32), key),
        "encapsulate": lambda public: (sent := os.urandom(200), digest(public, sent)),
        "decapsulate": digest,
    }
    return SimpleNamespace(**methods | changes)


def using(combine):
    """Both ends agree, on whatever `combine(key, ciphertext)` gives."""
    return kem(
        encapsulate=lambda key: (sent := os.urandom(200), combine(key, sent)), decapsulate=combine
    )


def signer(sign=digest, **changes):
    methods = {
        "keygen": lambda: (key := os.urandom(32), key),
        "sign": sign,
        "verify": lambda key, message, signature: sign(key, message) == signature,
    }
    return SimpleNamespace(**methods | changes)


def check(own):
    params = {"implementation": "own.py:It", "algorithm": "unstated", "message_size": 100}
    trial = SimpleNamespace(params=params, first=True, note=lambda *_: None)
    return (own_checks.SignerCheck if hasattr(own, "sign") else own_checks.KemCheck)(trial, own)


@pytest.mark.parametrize(
    ("own", "said"),
    [
        (using(lambda key, sent: bytes(32)), "'fresh secrets'"),
        (using(lambda key, sent: digest(key)), "'fresh secrets'"),
        (using(lambda key, sent: digest(sent)), "'wrong key'"),
        (using(lambda key, sent: digest(key, sent[:32])), "'tampered ciphertext'"),
        (using(lambda key, sent: digest(key, sent[:2], sent[34:])), "byte 16 of 200"),
        (using(lambda key, sent: b""), "shared secret is empty"),
        (using(lambda key, sent: None), "shared secret is NoneType, not bytes"),
        (kem(keygen=lambda: (b"k" * 32, b"k" * 32)), "'fresh keys'"),
        (kem(keygen=lambda: os.urandom(32)), "keygen returned bytes, not two values"),
        (kem(encapsulate=lambda key: (digest(key), bytes(200))), r"'round trip'.*\(32 bytes\)"),
        (kem(decapsulate=lambda key, sent: 1 / 0), "'round trip'.*ZeroDivisionError"),
        (kem(decapsulate=None), "has no method decapsulate"),
        (signer(verify=lambda *_: True), "'tampered message'"),
        (signer(verify=lambda *_: None), "'round trip'.*verify returned None"),
        (signer(lambda key, message: digest(key, message[:64])), "'tampered message'"),
        (signer(lambda key, message: digest(message)), "'wrong key'"),
        (signer(verify=lambda k, m, s: digest(k, m)[:8] == s[:8]), "'tampered signature'"),
        (signer(lambda key, message: digest(key, message).hex()), "signature is str, not bytes"),
    ],
)
def test_a_wrong_implementation_is_refused_at_a_named_step(own, said):
    with pytest.raises(Failure, match=said):
        check(own)


def test_sound_ones_pass_with_their_sizes_and_are_checked_again_after_timing():
    assert check(signer()).sizes == {"public_key": 32, "secret_key": 32, "signature": 32}
    checked = check(own := kem())
    assert checked.sizes["ciphertext"] == 200
    checked.check_again()
    own.decapsulate = lambda key, sent: bytes(32)
    with pytest.raises(Failure, match="after timing"):
        checked.check_again()


def run(folder, *benchmarks, **top):
    (folder / "own.py").write_text(KYBER)
    filled = [{"name": f"b{at}", "repeats": 1, **each} for at, each in enumerate(benchmarks)]
    return benchctl.run(write_spec(folder, *filled, **top))


def tables(result):
    return {(table.benchmark, table.title): table for table in result.tables}


def test_what_agrees_with_itself_but_not_with_the_standard_gets_no_time(tmp_path):
    def arm(scenario, name, **more):
        return {"scenario": scenario, "params": {"implementation": f"own.py:{name}", **more}}

    result = run(
        tmp_path,
        arm("pqc.kem", "Round3", algorithm="MLKEM768", **FEW),
        arm("pqc.signature", "Prehashed", algorithm="ed25519", **FEW),
        arm("pqc.concurrency", "Constant"),
        arm("pqc.kem", "Round3", algorithm="round-3", **FEW),
    )
    steps = ["benchctl encapsulates to its key", "benchctl verifies its signature", "fresh secrets"]
    assert [problem.message.split("'")[1] for problem in result.problems] == steps
    assert {row.benchmark for row in result.results} == {"b3"}
    [row] = tables(result)["b3", "Checked before timing"].rows
    assert row == ["own.py:Round3", "round-3", "only itself"]


def test_kyber_py_gets_every_table_in_a_python_that_has_nothing_else(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    shutil.copytree(Path(kyber_py.__path__[0]), tmp_path / "lib/kyber_py")
    python = "venv/Scripts/python.exe" if os.name == "nt" else "venv/bin/python"
    own = {"implementation": "own.py:Kem", "python": python, "env": {"PYTHONPATH": "lib"}}
    own["algorithm"] = "ml-kem-768"
    result = run(
        tmp_path,
        {"scenario": "pqc.kem", "params": FEW, "arms": {"ours": {}, "own": own}},
        {"scenario": "pqc.concurrency", "params": own | {"users": 4, "pool": "processes"}},
        {"scenario": "timing.leakage", "params": own | {"samples": 20}},
    )
    assert not result.problems
    found = tables(result)
    assert ["ml-kem-768", "own.py:Kem", "1184", "2400", "1088"] in found[
        "b0", "Sizes in bytes"
    ].rows
    assert "For own, whose Python has no cryptography" in found["b0", "Latency and stability"].note
    assert result.row(benchmark="b0", arm="own", metric="floor_cov").value > 0
    assert result.row(benchmark="b1", metric="latency").samples.n == 4
    assert "valid and random ciphertexts" in found["b2", "Fixed against random"].note
    for name in ("b0", "b1", "b2"):
        assert found[name, "Checked before timing"].rows[0][2] in ("liboqs", "cryptography")


def test_the_shipped_example_splits_its_hybrid_by_the_parts_that_it_names():
    few = {**FEW, "users": 4, "samples": 20}
    options = benchctl.Options(quick=True, repeats=1, overrides=few)
    result = benchctl.run(ROOT / "specs/pqc-own.yaml", options)
    assert not result.problems
    whole, *parts = (
        np.array(result.row(benchmark="kem", arm=arm, metric="time").repeats)
        for arm in ("hybrid", "x25519", "ml-kem")
    )
    combiner = result.row(arm="hybrid", metric="combiner")
    assert combiner.repeats == pytest.approx(whole - sum(parts))
    # benchctl's X-Wing is not made of the user's parts.
    assert len(tables(result)["kem", "Hybrid decomposition"].rows) == 1


PLUGIN = """
from benchctl import NamedBackend, hookimpl

@hookimpl
def benchctl_backends():
    return [NamedBackend("mine", {"ML-KEM-768": "own.py:Kem"})]
"""


def test_a_plugin_names_a_back_end(tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    arms = {
        "mine": {"backend": "mine", "parts": ["kyber-py", "absent"]},
        "kyber-py": {"backend": "kyber-py"},
    }
    params = FEW | {"operation": "keygen"}
    benchmark = {"scenario": "pqc.kem", "params": params, "arms": arms}
    result = run(tmp_path, benchmark, plugins=["plugin.py"])
    assert not result.problems
    assert [row[0] for row in tables(result)["b0", "Checked before timing"].rows] == list(arms)
    assert all(result.benchmarks[0].cases[0].notes[arm]["uncached"] for arm in arms)
    [caveat] = (caveat for caveat in result.caveats if caveat.code == "no-decomposition")
    assert "names absent" in caveat.message


@pytest.mark.parametrize(
    ("scenario", "params", "said"),
    [
        ("pqc.kem", {"backend": "kyber"}, "did you mean 'kyber-py'"),
        ("pqc.signature", {"backend": "kyber-py"}, "has no 'ml-dsa-65', only ml-kem-512"),
        ("pqc.kem", {"implementation": "own.py"}, "file.py:name"),
        ("pqc.kem", {"implementation": "gone.py:Kem"}, "gone.py"),
        ("pqc.kem", {"implementation": "own.py:Kem", "algorithm": "ml-kem-786"}, "'ml-kem-768'"),
        ("pqc.kem", {"parts": ["x25519"]}, "two arms"),
        ("timing.leakage", {"implementation": "own.py:Kem", "subject": "early-exit"}, "`call`"),
    ],
)
def test_a_slip_is_found_before_anything_runs(tmp_path, scenario, params, said):
    with pytest.raises(benchctl.UsageError, match=said):
        run(tmp_path, {"scenario": scenario, "params": params})
