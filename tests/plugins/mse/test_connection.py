import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchctl_plugins.mse.measure import link
from benchctl_plugins.mse.measure.ciphers import METHODS
from benchctl_plugins.mse.measure.connection import Endpoint, listen, resolve
from benchctl_plugins.mse.measure.keys import HandshakeError
from benchctl_plugins.mse.measure.pieces import Content, receive_pieces, send_pieces
from benchctl_plugins.mse.measure.protocol import Initiator
from benchctl_plugins.mse.measure.stream import Stream
from benchctl_plugins.mse.measure.wire import PIECE_BYTES

INFO_HASH = b"\xaa" * 20
PATIENT = 60


def meet(dial, answer):
    """Runs the two ends of one loopback connection, and returns their finished futures."""
    with listen("127.0.0.1") as listener, ThreadPoolExecutor(2) as pool:
        address = resolve(*listener.getsockname())
        return pool.submit(dial, address), pool.submit(lambda: answer(listener.accept()[0]))


def against(misbehave, endpoint, role):
    """What `endpoint` raises in this role when its peer runs `misbehave` on the socket."""

    def peer(sock):
        with sock, suppress(OSError):
            misbehave(sock)
            while sock.recv(4096):
                pass

    if role == "initiator":
        return meet(endpoint.dial, peer)[0].exception()
    _, answered = meet(lambda to: peer(socket.create_connection(to.location)), endpoint.answer)
    return answered.exception()


roles = st.sampled_from(["initiator", "receiver"])


@pytest.mark.parametrize("cipher", ["none", *METHODS])
def test_pieces_cross_a_connection_and_are_hidden_on_the_wire(cipher):
    endpoint, content = Endpoint(INFO_HASH, cipher, timeout=PATIENT), Content(9 * PIECE_BYTES)
    dialled, answered = meet(endpoint.dial, endpoint.answer)
    with closing(dialled.result()) as a, closing(answered.result()) as b:
        assert all(s.socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY) for s in (a, b))
        with ThreadPoolExecutor(1) as pool:
            pool.submit(send_pieces, a, content)
            assert list(receive_pieces(b, content)) == list(range(9))
        b.write(b"in the clear")
        assert (a.socket.recv(99) == b"in the clear") == (cipher in ("none", "header-only"))


@pytest.mark.parametrize(("position", "error"), [(5, "damaged"), (20_000, "hash check")])
def test_one_wrong_bit_in_a_piece_is_caught(position, error):
    class Recorder(bytearray):
        write = bytearray.extend

    sent, content = Recorder(), Content(PIECE_BYTES)
    send_pieces(sent, content)
    sent[position] ^= 1
    with pytest.raises(HandshakeError, match=error):
        list(receive_pieces(Stream(None, unread=bytes(sent)), content))


@settings(max_examples=20)
@given(st.binary(min_size=628, max_size=900), roles, st.sampled_from(["none", "rc4"]))
def test_garbage_ends_in_a_clean_error_without_waiting_for_the_deadline(garbage, role, cipher):
    endpoint = Endpoint(INFO_HASH, cipher, timeout=PATIENT)
    error = against(lambda sock: sock.sendall(garbage), endpoint, role)
    assert isinstance(error, HandshakeError) and "stalled" not in str(error)


@settings(max_examples=15)
@given(st.integers(0, 300), roles)
def test_a_peer_that_stalls_anywhere_meets_the_deadline(count, role):
    start = Initiator(INFO_HASH, pads=(300, 0)).feed()[:count]
    began = time.monotonic()
    error = against(lambda sock: sock.sendall(start), Endpoint(INFO_HASH, timeout=0.05), role)
    assert isinstance(error, HandshakeError) and "stalled" in str(error)
    assert time.monotonic() - began < 10


@pytest.mark.parametrize("role", ["initiator", "receiver"])
def test_trickling_bytes_does_not_put_off_the_deadline(role):
    def trickle(sock):
        for _ in range(700):  # were the deadline per read, this would end as an overlong pad
            sock.sendall(b"x")
            time.sleep(0.01)

    assert "stalled" in str(against(trickle, Endpoint(INFO_HASH, timeout=0.2), role))


@pytest.mark.parametrize("cipher", ["none", "rc4"])
def test_a_wrong_info_hash_ends_both_sides(cipher):
    dialled, answered = meet(
        Endpoint(bytes(20), cipher, timeout=PATIENT).dial,
        Endpoint(INFO_HASH, cipher, timeout=PATIENT).answer,
    )
    assert "another info hash" in str(answered.exception())
    assert "closed the connection" in str(dialled.exception())


class FakeTime:
    now = 0.0

    def perf_counter(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds + 0.003


def test_a_link_absorbs_oversleeping_but_does_not_bank_idle_time(monkeypatch):
    monkeypatch.setattr(link, "time", clock := FakeTime())
    capped = link.PeerLink(1e6)
    for _ in range(1000):
        capped.carry(1000)
    assert clock.now == pytest.approx(1, abs=0.004)
    clock.now += 5
    for _ in range(1000):
        capped.carry(1000)
    assert clock.now == pytest.approx(7 - capped.BUFFER_SECONDS, abs=0.008)
