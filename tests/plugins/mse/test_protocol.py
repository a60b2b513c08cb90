import itertools

import gmpy2
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from benchctl_plugins.mse.measure.ciphers import METHODS, decryptor, encryptor
from benchctl_plugins.mse.measure.keys import PRIMES, HandshakeError, KeyPair, derive
from benchctl_plugins.mse.measure.protocol import MAX_PAD, Initiator, Receiver
from benchctl_plugins.mse.measure.wire import greeting

INFO_HASH = b"\xaa" * 20
PRIVATE_A = bytes(range(1, 21))
PRIVATE_B = bytes.fromhex("15161718191a1b1c1d1e1f202122232425262870")

pad = st.integers(0, MAX_PAD)
oversized = st.integers(MAX_PAD + 1, 3000)
splits = st.lists(st.integers(1, 700), min_size=1, max_size=8)


def ends(pads=(0, 0, 0, 0), cipher="rc4", bits=768, info_hash=INFO_HASH):
    return (
        Initiator(info_hash, [cipher], bits=bits, key_pair=KeyPair(bits, PRIVATE_A), pads=pads[:2]),
        Receiver(INFO_HASH, [cipher], bits=bits, key_pair=KeyPair(bits, PRIVATE_B), pads=pads[2:]),
    )


def feed(end, data=b""):
    """All that this end has to say before it needs more bytes."""
    reply = end.feed(data)
    return reply + feed(end) if reply and not end.agreement else reply


def converse(initiator, receiver, sizes=(9999,), payloads=(b"", b"")):
    """Delivers bytes in pieces of these sizes; returns the payload that each end read.

    Each end sends its payload right behind its last handshake message.
    """
    pair, sizes = (initiator, receiver), itertools.cycle(sizes)
    inboxes, read = [receiver.feed(), initiator.feed()], [b"", b""]
    while any(inboxes):
        for me, end in enumerate(pair):
            size = next(sizes)
            data, inboxes[me] = inboxes[me][:size], inboxes[me][size:]
            if end.agreement:
                read[me] += (end.agreement.decrypt or bytes)(data)
                continue
            inboxes[1 - me] += feed(end, data)
            if end.agreement:
                read[me] += end.agreement.payload
                inboxes[1 - me] += (end.agreement.encrypt or bytes)(payloads[me])
    return read


def test_known_answer():
    a, b = KeyPair(768, PRIVATE_A), KeyPair(768, PRIVATE_B)
    secret = a.shared_secret(b.public)
    assert secret == b.shared_secret(a.public)
    assert (len(secret), secret[:4].hex()) == (96, "0050c07a")
    derived = derive(secret, INFO_HASH)
    assert derived.key_a.hex() == "dbe47e536cf06473c44a69a4d1e7d95927a5b318"
    assert derived.key_b.hex() == "0ba2c6c2a58b626b0992914783dab930b5534e55"

    initiator, receiver = ends()
    third = initiator.feed(receiver.feed(initiator.feed()))
    assert third[:20].hex() == "e4d23d3d56123f90ab9d9031cae9c834a062184b"
    assert third[20:40].hex() == "1a5255e096f9b3bf1fb43c91f11164bba8eaf8ad"
    assert third[40:48].hex() == "62081eae5a51318f"
    assert receiver.feed(third)[:8].hex() == "af488d53458d9835"


@pytest.mark.parametrize("bits", PRIMES)
def test_each_group_is_a_safe_prime(bits):
    prime = PRIMES[bits]
    assert prime.bit_length() == bits
    assert gmpy2.is_prime(prime) and gmpy2.is_prime(prime // 2)


@pytest.mark.parametrize("cipher", [name for name in METHODS if name != "header-only"])
def test_a_cipher_hides_the_text_and_keeps_its_place(cipher):
    text, encrypt = bytes(100), encryptor(cipher, INFO_HASH)
    first, second = encrypt(text), encrypt(text)
    assert len({text, first, second}) == 3
    assert decryptor(cipher, INFO_HASH)(first + second) == text + text


@given(
    st.tuples(pad, pad, pad, pad),
    splits,
    st.sampled_from(list(METHODS)),
    st.sampled_from(list(PRIMES)),
    st.binary(max_size=68),
)
@example((MAX_PAD,) * 4, [1], "rc4", 768, b"")
@example((MAX_PAD,) * 4, [9999], "header-only", 768, b"first")
def test_any_split_and_any_pads_give_the_same_outcome(pads, sizes, cipher, bits, first):
    initiator, receiver = ends(pads, cipher, bits)
    initiator.first_payload = first
    read = converse(initiator, receiver, sizes, (b"from a" * 9, b"from b" * 9))
    assert read == [b"from b" * 9, first + b"from a" * 9]
    assert initiator.agreement.cipher == receiver.agreement.cipher == cipher


@given(st.integers(0, 3), oversized, splits)
@example(0, MAX_PAD + 1, [9999])
@example(1, MAX_PAD + 1, [9999])
@example(2, MAX_PAD + 1, [9999])
@example(3, MAX_PAD + 1, [9999])
def test_an_oversized_pad_is_refused(which, length, sizes):
    pads = tuple(length if index == which else 0 for index in range(4))
    with pytest.raises(HandshakeError, match="pad"):
        converse(*ends(pads), sizes)


@given(st.binary(min_size=20, max_size=20).filter(INFO_HASH.__ne__), splits)
def test_a_wrong_info_hash_is_refused(info_hash, sizes):
    with pytest.raises(HandshakeError, match="another info hash"):
        converse(*ends(info_hash=info_hash), sizes)


@given(st.binary(min_size=628, max_size=628), st.integers(1, 628), st.integers(0, 1))
def test_garbage_is_refused_within_628_bytes(garbage, size, which):
    end = ends()[which]
    with pytest.raises(HandshakeError):
        for start in range(0, len(garbage), size):
            feed(end, garbage[start : start + size])
    assert end.agreement is None
    with pytest.raises(HandshakeError, match="over"):
        end.feed(b"more")


@pytest.mark.parametrize("key", [0, 1, int(PRIMES[768]) - 1, 2**768 - 1], ids=range(4))
def test_a_degenerate_public_key_is_refused(key):
    with pytest.raises(HandshakeError, match="outside the group"):
        feed(Receiver(INFO_HASH), key.to_bytes(96, "big"))


def test_a_plain_peer_is_named_as_such():
    with pytest.raises(HandshakeError, match="plain BitTorrent"):
        Receiver(INFO_HASH).feed(greeting(INFO_HASH))


def test_the_receiver_selects_its_favourite_among_those_offered():
    initiator = Initiator(INFO_HASH, ["header-only", "rc4"])
    converse(initiator, Receiver(INFO_HASH, ["aes-128-cfb", "rc4", "header-only"]))
    assert initiator.agreement.cipher == "rc4"
    with pytest.raises(HandshakeError, match="does not offer rc4"):
        converse(Initiator(INFO_HASH, ["header-only"]), Receiver(INFO_HASH, ["rc4"]))


def test_the_initiator_refuses_a_method_that_it_did_not_offer():
    initiator, receiver = ends()
    last = bytearray(receiver.feed(initiator.feed(receiver.feed(initiator.feed()))))
    last[11] ^= 0x03  # RC4 becomes plaintext
    with pytest.raises(HandshakeError, match="not offered"):
        initiator.feed(bytes(last))
