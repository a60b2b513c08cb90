import hmac
from functools import partial

import pytest

from benchctl_plugins.pqc.measure.pool import Pool
from benchctl_plugins.shared.pqc.measure import locate, selfcheck, with_liboqs
from benchctl_plugins.shared.pqc.measure.backends import Backend
from benchctl_plugins.shared.pqc.measure.hybrids import HkdfHybrid
from benchctl_worker import Failure

KEM_SIZES = {
    "x25519": (32, 32),
    "ml-kem-768": (1184, 1088),
    "ml-kem-1024": (1568, 1568),
    "x-wing": (1216, 1120),
    "hkdf-hybrid": (1216, 1120),
}
SIGNATURE_SIZES = {
    "ed25519": (32, 64),
    "ml-dsa-44": (1312, 2420),
    "ml-dsa-65": (1952, 3309),
    "ml-dsa-87": (2592, 4627),
    "ml-dsa-65-ed25519": (1984, 3373),
}


@pytest.mark.parametrize("algorithm", KEM_SIZES)
def test_kems_pass_their_check_with_the_standard_sizes(backend, algorithm):
    sizes = selfcheck.checked_kem(backend, algorithm)[1]
    assert (sizes["public_key"], sizes["ciphertext"]) == KEM_SIZES[algorithm]


@pytest.mark.parametrize("algorithm", SIGNATURE_SIZES)
def test_signers_pass_their_check_with_the_standard_sizes(backend, algorithm):
    sizes = selfcheck.checked_signer(backend, algorithm)[1]
    assert (sizes["public_key"], sizes["signature"]) == SIGNATURE_SIZES[algorithm]


def test_liboqs_runs_its_other_algorithms_by_name(liboqs):
    backend = Backend()
    assert selfcheck.checked_kem(backend, "ml-kem-512")[1]["ciphertext"] == 768
    for name in ("sntrup761", "falcon-512"):
        if name not in with_liboqs.names("kem") | with_liboqs.names("sig"):
            pytest.skip(f"needs benchctl setup liboqs --with {name}")
    assert selfcheck.checked_kem(backend, "sntrup761")[1]["ciphertext"] == 1039
    assert selfcheck.checked_signer(backend, "falcon-512")[1]["public_key"] == 897


@pytest.mark.parametrize("names", [("liboqs", "cryptography"), ("cryptography", "liboqs")])
def test_each_back_end_understands_the_other(liboqs, names):
    ours, theirs = map(Backend, names)
    for algorithm in KEM_SIZES:
        receiver, sender = ours.kem(algorithm), theirs.kem(algorithm)
        secret, public = receiver.keygen()
        ciphertext, shared = sender.encapsulate(sender.load_public(public))
        assert receiver.decapsulate(secret, ciphertext) == shared
    for algorithm in SIGNATURE_SIZES:
        signer, verifier = ours.signer(algorithm), theirs.signer(algorithm)
        secret, public = signer.keygen()
        assert verifier.verify(verifier.load_public(public), b"hi", signer.sign(secret, b"hi"))


def test_the_hkdf_hybrid_is_hkdf_over_both_secrets_salted_with_both_ciphertexts(backend):
    classical, quantum = backend.kem("x25519"), backend.kem("ml-kem-768")
    kem = HkdfHybrid(classical, quantum)
    secret, public = kem.keygen()
    ciphertext, shared = kem.encapsulate(kem.load_public(public))
    both = quantum.decapsulate(secret[0], ciphertext[:1088])
    both += classical.decapsulate(secret[1], ciphertext[1088:])
    extracted = hmac.digest(ciphertext, both, "sha256")
    assert shared == hmac.digest(extracted, kem.INFO + b"\x01", "sha256")


def test_a_wrong_combiner_that_agrees_with_itself_is_not_timed(backend):
    kem = backend.kem("x-wing")
    kem.LABEL = b"other!"
    with pytest.raises(Failure, match="known shared secret"):
        selfcheck.check_kem(kem, "x-wing")


def test_a_verifier_that_accepts_anything_is_not_timed(backend):
    signer = backend.signer("ml-dsa-65")
    signer.verify = lambda *arguments: True
    with pytest.raises(Failure, match="altered message"):
        selfcheck.check_signer(signer, "ml-dsa-65")


def test_another_algorithm_under_the_name_is_not_timed(backend):
    with pytest.raises(Failure, match="known public key"):
        selfcheck.check_kem(backend.kem("ml-kem-1024"), "ml-kem-768")


def used(backend):
    backend.kem("x-wing")
    return backend.used["x25519"], backend.used["ml-kem-768"]


def test_auto_takes_liboqs_where_it_is_installed(liboqs):
    assert used(Backend()) == ("pynacl", "liboqs")
    assert used(Backend("auto", "cryptography")) == ("cryptography", "liboqs")
    assert used(Backend("cryptography")) == ("cryptography", "cryptography")


@pytest.mark.parametrize("broken", [False, True])
def test_without_liboqs_auto_falls_back_and_liboqs_fails(monkeypatch, broken):
    monkeypatch.setattr(locate, "_load_once", lambda: locate.Unusable("no luck", found=broken))
    backend = Backend()
    assert used(backend) == ("cryptography", "cryptography")
    assert bool(backend.fallback) is broken
    with pytest.raises(Failure, match="no luck"):
        Backend("liboqs").kem("ml-kem-768")
    with pytest.raises(Failure, match="only liboqs"):
        Backend().kem("ml-kem-512")


def test_a_liboqs_built_without_the_algorithm_says_how_to_add_it(liboqs, monkeypatch):
    monkeypatch.setattr(liboqs, "get_enabled_kem_mechanisms", lambda: ("ML-KEM-512",))
    backend = Backend()
    backend.kem("ml-kem-768")
    assert "--with ml-kem-768" in backend.fallback[1]
    with pytest.raises(Failure) as failure:
        Backend("liboqs").kem("ml-kem-786")
    assert "Did you mean 'ml-kem-768'" in failure.value.remedy


@pytest.mark.parametrize("kind", ["threads", "processes"])
def test_a_pool_serves_every_user_and_counts_its_members_cpu_time(kind):
    with Pool(kind, 2, partial(Backend("cryptography").kem, "hkdf-hybrid")) as pool:
        burst = pool.burst(60)
    assert burst.agreed == len(burst.latencies) == len(burst.service_times) == 60
    assert max(burst.latencies) == burst.wall
    assert sum(burst.service_times) <= 2 * burst.wall
    assert burst.cpu > 0.25 * 60 * min(burst.service_times)
