"""The MSE handshake of both ends, as a state machine without I/O.

    initiator -> receiver   public key, pad
    receiver -> initiator   public key, pad
    initiator -> receiver   marker, torrent, RC4(zeros, methods offered, pad, first payload)
    receiver -> initiator   RC4(zeros, method selected, pad)

Each end is a generator that pauses whenever it lacks bytes, so its code reads in wire order.
"""

from __future__ import annotations

import os
import random
from collections.abc import Generator, Sequence
from typing import NamedTuple, TypeVar

from .ciphers import METHODS, Transform, decryptor, encryptor
from .keys import HandshakeError, KeyPair, derive
from .wire import GREETING_PREFIX

MAX_PAD = 512
VERIFICATION = bytes(8)

T = TypeVar("T")
Steps = Generator[None, None, T]


class Agreement(NamedTuple):
    """What a finished handshake leaves. Without transforms, the payload is in the clear."""

    cipher: str
    encrypt: Transform | None
    decrypt: Transform | None
    payload: bytes  # already received, and decrypted


class Handshake:
    """One end of the MSE handshake.

    Send what `feed` returns and feed it what arrives, until `agreement` is set.
    Call it without bytes at the start and after each reply: a reply is handed over before the
    work that it does not need, so that both ends compute at once. `ciphers` are in order of
    preference; `pads` are the lengths of the pad after the public key and of the encrypted pad.
    """

    def __init__(
        self,
        info_hash: bytes,
        ciphers: Sequence[str] = ("rc4",),
        *,
        bits: int = 768,
        key_pair: KeyPair | None = None,
        pads: tuple[int, int] | None = None,
    ) -> None:
        self.agreement: Agreement | None = None
        self._info_hash = info_hash
        self._ciphers = ciphers
        self._bits = bits
        self._key_pair = key_pair
        self._pads = pads or (random.randint(0, MAX_PAD), random.randint(0, MAX_PAD))
        self._inbox = self._outbox = b""
        self._steps: Steps[Agreement] | None = self._run()

    def feed(self, data: bytes = b"") -> bytes:
        steps, self._steps = self._steps, None
        if steps is None:
            raise HandshakeError("the handshake is over")
        self._inbox += data
        try:
            next(steps)
            self._steps = steps
        except StopIteration as finished:
            self.agreement = finished.value
        reply, self._outbox = self._outbox, b""
        return reply

    def _run(self) -> Steps[Agreement]:
        raise NotImplementedError

    def _opening(self) -> tuple[KeyPair, bytes]:
        key_pair = self._key_pair or KeyPair(self._bits)
        return key_pair, key_pair.public + os.urandom(self._pads[0])

    def _send(self, message: bytes) -> Steps[None]:
        self._outbox = message
        yield

    def _take_public_key(self) -> Steps[bytes]:
        start = yield from self._take(len(GREETING_PREFIX))
        if start == GREETING_PREFIX:
            raise HandshakeError("the peer sent a plain BitTorrent handshake")
        return start + (yield from self._take(self._bits // 8 - len(start)))

    def _take(self, count: int) -> Steps[bytes]:
        while len(self._inbox) < count:
            yield
        taken, self._inbox = self._inbox[:count], self._inbox[count:]
        return taken

    def _take_number(self, width: int, decrypt: Transform) -> Steps[int]:
        return int.from_bytes(decrypt((yield from self._take(width))), "big")

    def _skip_past(self, marker: bytes) -> Steps[None]:
        reach = MAX_PAD + len(marker)
        while (position := self._inbox.find(marker, 0, reach)) < 0:
            if len(self._inbox) >= reach:
                raise HandshakeError(f"the peer's pad did not end within {MAX_PAD} bytes")
            yield
        self._inbox = self._inbox[position + len(marker) :]

    def _methods_message(self, methods: int) -> bytes:
        return VERIFICATION + methods.to_bytes(4, "big") + _with_length(bytes(self._pads[1]))

    def _take_methods(self, decrypt: Transform) -> Steps[int]:
        methods = yield from self._take_number(4, decrypt)
        pad = yield from self._take_number(2, decrypt)
        if pad > MAX_PAD:
            raise HandshakeError(f"the peer announced a pad of {pad} bytes, over {MAX_PAD}")
        decrypt((yield from self._take(pad)))
        return methods

    def _agree(
        self,
        cipher: str,
        keys: tuple[bytes, bytes],
        rc4: tuple[Transform, Transform],
        first_payload: bytes = b"",
    ) -> Agreement:
        """`keys` and `rc4` each hold the sending direction, then the receiving one."""
        rest, self._inbox = self._inbox, b""
        if cipher == "header-only":
            return Agreement(cipher, None, None, first_payload + rest)
        encrypt, decrypt = rc4
        if cipher != "rc4":
            encrypt, decrypt = encryptor(cipher, keys[0]), decryptor(cipher, keys[1])
        return Agreement(cipher, encrypt, decrypt, first_payload + decrypt(rest))


class Initiator(Handshake):
    first_payload = b""  # travels inside the handshake, which saves a round trip

    def _run(self) -> Steps[Agreement]:
        key_pair, opening = self._opening()
        yield from self._send(opening)
        secret = key_pair.shared_secret((yield from self._take_public_key()))
        derived = derive(secret, self._info_hash)
        encrypt = encryptor("rc4", derived.key_a)
        offered = {METHODS[cipher]: cipher for cipher in self._ciphers}
        offer = self._methods_message(sum(offered)) + _with_length(self.first_payload)
        yield from self._send(derived.marker + derived.torrent + encrypt(offer))

        decrypt = decryptor("rc4", derived.key_b)
        # RC4 is its own inverse: this is how the receiver's zeros look on the wire.
        yield from self._skip_past(decrypt(VERIFICATION))
        selected = yield from self._take_methods(decrypt)
        if selected not in offered:
            raise HandshakeError(f"the peer selected method {selected:#x}, which was not offered")
        return self._agree(offered[selected], (derived.key_a, derived.key_b), (encrypt, decrypt))


class Receiver(Handshake):
    def _run(self) -> Steps[Agreement]:
        key_pair, opening = self._opening()
        peer_public = yield from self._take_public_key()
        yield from self._send(opening)
        derived = derive(key_pair.shared_secret(peer_public), self._info_hash)
        encrypt, decrypt = encryptor("rc4", derived.key_b), decryptor("rc4", derived.key_a)

        yield from self._skip_past(derived.marker)
        if (yield from self._take(len(derived.torrent))) != derived.torrent:
            raise HandshakeError("the peer asked for another info hash")
        if decrypt((yield from self._take(len(VERIFICATION)))) != VERIFICATION:
            raise HandshakeError("the peer encrypts with another key")
        offered = yield from self._take_methods(decrypt)
        cipher = next((name for name in self._ciphers if METHODS[name] & offered), None)
        if cipher is None:
            raise HandshakeError(f"the peer does not offer {' or '.join(self._ciphers)}")
        length = yield from self._take_number(2, decrypt)
        first_payload = decrypt((yield from self._take(length)))
        self._outbox = encrypt(self._methods_message(METHODS[cipher]))
        return self._agree(
            cipher, (derived.key_b, derived.key_a), (encrypt, decrypt), first_payload
        )


def _with_length(data: bytes) -> bytes:
    return len(data).to_bytes(2, "big") + data
