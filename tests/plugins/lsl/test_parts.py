import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchctl import Metric
from benchctl_plugins.lsl import caveats
from benchctl_plugins.lsl.measure.sealing import KeyExchange, Padding, Sealing, hkdf_sha256
from benchctl_plugins.shared.liblsl import config_text
from benchctl_worker import Failure
from tests.toy import synthetic_case


def test_hkdf_gives_the_first_answer_of_rfc_5869():
    key = hkdf_sha256(b"\x0b" * 22, bytes(range(13)), bytes(range(0xF0, 0xFA)))
    assert key.hex() == "3cb25f25faacd57a90434f64d0362f2a2d2d0a90cf1a5a4c5db02d56ecc4c5bf"


def test_both_ends_get_one_key_and_refuse_an_impostor():
    outlet, inlet, impostor = (KeyExchange(role, "s") for role in ("outlet", "inlet", "outlet"))
    offers = outlet.offer(), inlet.offer()
    key = inlet.accept("outlet", outlet.identity, offers[0])
    assert outlet.accept("inlet", inlet.identity, offers[1]) == key
    with pytest.raises(Failure, match="not signed"):
        inlet.accept("outlet", outlet.identity, impostor.offer())


@given(st.integers(0, 2**63), st.binary(min_size=1, max_size=64), st.integers(0))
def test_any_flipped_bit_is_rejected(number, sample, position):
    sealing = Sealing(bytes(32))
    frame = bytearray(sealing.seal(number, sample))
    assert sealing.open(bytes(frame)) == (number, sample)
    assert len(Padding().seal(number, sample)) == len(frame)
    frame[position // 8 % len(frame)] ^= 1 << position % 8
    assert sealing.open(bytes(frame)) is None


def test_a_users_config_cannot_turn_multicast_on(tmp_path):
    own = tmp_path / "own.cfg"
    own.write_text("[multicast]\nResolveScope = global\n[security]\nenabled = true ; on\n")
    text = config_text(["127.0.0.1"], "s", str(own))
    assert "global" not in text and "ResolveScope = machine" in text
    assert "enabled = true\n" in text


@pytest.mark.parametrize(("growth", "raised"), [(0.02, True), (0.00005, False)])
def test_growing_latency_is_a_backlog(growth, raised):
    case = synthetic_case({"a": [1e-4 + np.linspace(0, growth, 300)]}, Metric("latency", "s"))
    case.params["a"] = {"chunk": 1, "rate": 1000}
    assert bool(list(caveats.backlog(case, "a"))) == raised


@pytest.mark.parametrize(("latency", "raised"), [(0.247, True), (0.012, False)])
def test_a_queue_that_stands_from_the_start_is_a_backlog(latency, raised):
    case = synthetic_case({"a": [np.full(3000, latency)]}, Metric("latency", "s"))
    case.params["a"] = {"chunk": 500, "rate": 90_000}
    assert [bool(caveat.doubt) for caveat in caveats.backlog(case, "a")] == [True] * raised


def test_backlog_is_read_from_the_stretch_and_not_from_the_turns():
    case = synthetic_case({"a": [np.full(300, 1e-4)]}, Metric("latency", "s"))
    case.params["a"] = {"chunk": 1, "rate": 1000}
    case.stretches = synthetic_case(
        {"a": [np.linspace(0, 0.9, 300)]}, case.metrics["latency"]
    ).trials
    assert [caveat.size for caveat in caveats.backlog(case, "a")] == [pytest.approx(0.6, abs=0.01)]
