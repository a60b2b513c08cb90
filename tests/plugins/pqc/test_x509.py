import subprocess

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.mldsa import MLDSA65PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, load_der_public_key

from benchctl_plugins.pqc.measure.x509 import OIDS, Authority, signed_with
from benchctl_plugins.shared.pqc.measure.selfcheck import flipped
from tests.support import need_program

ALGORITHMS = ["ed25519", "ml-dsa-65", "ml-dsa-65-ed25519", "alt-signature"]


def authority_of(backend, algorithm):
    return Authority([(name, backend.signer(name)) for name in signed_with(algorithm)])


def chain(authority):
    root = authority.issue(authority.NAME, authority.public_keys, authority=True)
    leaf = authority.issue("leaf", authority.new_subject_keys())
    return map(x509.load_der_x509_certificate, (root, leaf))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_certificate_verifies_only_unaltered_and_under_its_issuer(backend, algorithm):
    authority = authority_of(backend, algorithm)
    keys = authority.load_public_keys()
    certificate = authority.issue("leaf", authority.new_subject_keys())
    assert authority.verify(keys, certificate)
    assert not authority.verify(authority_of(backend, algorithm).load_public_keys(), certificate)
    for index in range(0, len(certificate), 13):
        assert not authority.verify(keys, flipped(certificate, index))
    parsed = x509.load_der_x509_certificate(certificate)
    assert parsed.signature_algorithm_oid.dotted_string == OIDS[signed_with(algorithm)[0]]
    assert parsed.subject.rfc4514_string() == "CN=leaf"


@pytest.mark.parametrize("algorithm", ["ed25519", "ml-dsa-65", "alt-signature"])
def test_cryptography_accepts_the_chain(backend, algorithm):
    root, leaf = chain(authority_of(backend, algorithm))
    leaf.verify_directly_issued_by(root)
    assert root.extensions.get_extension_for_class(x509.KeyUsage).value.key_cert_sign
    assert not leaf.extensions.get_extension_for_class(x509.BasicConstraints).value.ca


def test_a_good_ed25519_signature_does_not_excuse_a_bad_ml_dsa_one(backend):
    authority = authority_of(backend, "alt-signature")
    certificate = authority.issue("leaf", authority.new_subject_keys())
    stranger = authority_of(backend, "alt-signature").load_public_keys()[1]
    assert not authority.verify([authority.load_public_keys()[0], stranger], certificate)


def test_the_alternative_key_is_a_standard_one(backend):
    authority = authority_of(backend, "alt-signature")
    root, _ = chain(authority)
    extension = root.extensions.get_extension_for_oid(x509.ObjectIdentifier("2.5.29.72"))
    key = load_der_public_key(extension.value.value)
    assert key == MLDSA65PublicKey.from_public_bytes(authority.public_keys[1])


def test_a_verifier_that_knows_no_ml_dsa_accepts_the_alternative_form(backend, tmp_path):
    need_program("openssl")
    certificates = chain(authority_of(backend, "alt-signature"))
    for name, certificate in zip(("root", "leaf"), certificates, strict=True):
        (tmp_path / name).write_bytes(certificate.public_bytes(Encoding.PEM))
    command = ["openssl", "verify", "-CAfile", "root", "leaf"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "leaf: OK\n"
