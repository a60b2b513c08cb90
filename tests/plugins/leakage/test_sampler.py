import gc
import hmac
import itertools
import random

import pytest

from benchctl_plugins.leakage.measure import sampler, subjects
from benchctl_plugins.shared.pqc.measure.backends import Backend

FIXED, RANDOM = b"fixed", b"random"


def test_inputs_are_separate_objects_made_beforehand_in_random_order():
    events, seen = [], []

    def make(value):
        events.append("make")
        return value

    def call(argument):
        events.append("call")
        seen.append((argument, gc.isenabled()))

    subject = sampler.Subject(call, lambda: make(FIXED), lambda: make(RANDOM))
    sampler.sample([subject], 400, random.Random(1))
    assert [event for event, _ in itertools.groupby(events)] == ["make", "call"]
    assert len({id(argument) for argument, _ in seen}) == len(seen)
    assert 350 < len(list(itertools.groupby(seen))) < 470
    assert gc.isenabled()
    assert not any(collecting for _, collecting in seen)


def test_each_time_goes_to_the_class_of_its_input(monkeypatch):
    now = [0]

    def call(argument):
        now[0] += len(argument)

    monkeypatch.setattr(sampler.time, "perf_counter_ns", lambda: now[0])
    subject = sampler.Subject(call, lambda: FIXED, lambda: RANDOM)
    times = sampler.sample([subject, subject.null()], 1234, random.Random(1))
    assert times == [([5] * 1234, [6] * 1234), ([6] * 1234, [6] * 1234)]


@pytest.mark.parametrize(
    "make",
    [
        subjects.leaky_control,
        lambda: subjects.comparison(hmac.compare_digest, 1),
        lambda: subjects.tag_check("cryptography", "aes-256-gcm", 64),
        lambda: subjects.tag_check("cryptography", "chacha20-poly1305", 64),
        lambda: subjects.tag_check("pynacl", "chacha20-poly1305", 64),
    ],
)
def test_both_classes_of_a_comparison_get_the_same_answer(make):
    subject = make()
    inputs = [subject.fixed(), *(subject.random() for _ in range(1000))]
    assert {subject.call(each) for each in inputs} == {False}
    assert len({len(each) for each in inputs}) == 1


def test_valid_ciphertexts_vary_as_invalid_ones_do():
    subject = subjects.decapsulation(Backend("cryptography"), "ml-kem-768")
    inputs = [subject.fixed(), subject.fixed(), subject.random(), subject.random()]
    assert len({subject.call(each) for each in inputs}) == 4


@pytest.mark.parametrize("library", ["cryptography", "pynacl"])
def test_the_fixed_class_of_a_key_is_one_key(library):
    backend = Backend(library)
    for subject in (subjects.x25519(backend), subjects.ed25519_signing(backend, 32)):
        inputs = [subject.fixed(), subject.fixed(), subject.random(), subject.random()]
        first, *others = (subject.call(subject.load(each)) for each in inputs)
        assert [first == other for other in others] == [True, False, False]
