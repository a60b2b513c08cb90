"""Every public vector, on every back end that can take it."""

import ctypes
import json

from benchctl_plugins.pqc.measure.x509 import OIDS
from benchctl_plugins.shared.pqc.measure.backends import Backend
from benchctl_plugins.shared.pqc.measure.hybrids import XWing
from benchctl_plugins.shared.pqc.measure.selfcheck import flipped
from benchctl_plugins.shared.pqc.measure.with_liboqs import fixed_randomness
from tests.support import shared_file

TEXT = ("reason", "tcId", "oid", "licence", "notice")


def vectors(name, group=None):
    def decoded(case):
        return {
            key: bytes.fromhex(value) if isinstance(value, str) and key not in TEXT else value
            for key, value in case.items()
        }

    document = json.loads(shared_file(f"vectors/{name}.json").read_text())
    if group is None:
        return decoded(document)
    assert document[group]
    return [decoded(case) for case in document[group]]


def expanded_key(data):
    return ctypes.create_string_buffer(data, len(data))


def test_ml_kem_key_generation(backend):
    kem = backend.kem("ml-kem-768")
    for case in vectors("ml-kem-768", "keyGen"):
        seed = case["d"] + case["z"]
        secret, public = kem.from_seed(seed)
        assert public == case["ek"]
        expanded = backend.used["ml-kem-768"] == "liboqs"
        assert kem.export_secret(secret) == (case["dk"] if expanded else seed)


def test_ml_kem_encapsulation(liboqs):
    kem = Backend("liboqs").kem("ml-kem-768")
    for case in vectors("ml-kem-768", "encapsulation"):
        with fixed_randomness(case["m"]):
            assert kem.encapsulate(case["ek"]) == (case["c"], case["k"])
        assert kem.encapsulate(case["ek"])[0] != kem.encapsulate(case["ek"])[0]


def test_ml_kem_decapsulation(liboqs):
    kem = Backend("liboqs").kem("ml-kem-768")
    for case in vectors("ml-kem-768", "decapsulation") + vectors("ml-kem-768", "encapsulation"):
        assert kem.decapsulate(expanded_key(case["dk"]), case["c"]) == case["k"]


def test_ml_dsa_key_generation(backend):
    signer = backend.signer("ml-dsa-65")
    for case in vectors("ml-dsa-65", "keyGen"):
        secret, public = signer.from_seed(case["seed"])
        assert public == case["pk"]
        expanded = backend.used["ml-dsa-65"] == "liboqs"
        assert signer.export_secret(secret) == case["sk" if expanded else "seed"]


def test_ml_dsa_verification(backend):
    signer = backend.signer("ml-dsa-65")
    for case in vectors("ml-dsa-65", "sigVer"):
        key = signer.load_public(case["pk"])
        good = signer.verify(key, case["message"], case["signature"], case["context"])
        assert good is case["testPassed"]


def test_x_wing_keys_and_decapsulation(backend):
    kem = backend.kem("x-wing")
    for case in vectors("x-wing", "vectors"):
        secret, public = kem.from_seed(case["seed"])
        assert (public, kem.export_secret(secret)) == (case["pk"], case["sk"])
        assert kem.decapsulate(secret, case["ct"]) == case["ss"]


def test_x_wing_encapsulation(liboqs, backend):
    classical, quantum = backend.kem("x25519"), Backend("liboqs").kem("ml-kem-768")
    kem = XWing(classical, quantum)
    for case in vectors("x-wing", "vectors"):
        classical.keygen = lambda case=case: classical.from_seed(case["eseed"][32:])
        with fixed_randomness(case["eseed"][:32]):
            assert kem.encapsulate(kem.load_public(case["pk"])) == (case["ct"], case["ss"])


def test_composite_signatures(backend):
    case, signer = vectors("composite-mldsa65-ed25519"), backend.signer("ml-dsa-65-ed25519")
    secret, public = signer.from_seed(case["sk"])
    key = signer.load_public(public)
    assert public == case["pk"]
    assert OIDS["ml-dsa-65-ed25519"] == case["oid"]
    assert signer.verify(key, case["m"], case["s"])
    assert signer.verify(key, case["m"], case["sWithContext"], case["ctx"])
    assert not signer.verify(key, case["m"], case["sWithContext"])
    for half in (0, -1):
        assert not signer.verify(key, case["m"], flipped(case["s"], half))
    ours = signer.sign(secret, case["m"], case["ctx"])
    assert ours[-64:] == case["sWithContext"][-64:]  # Ed25519 is deterministic
    assert signer.verify(key, case["m"], ours, case["ctx"])
