"""The user's cipher, and what it must pass before it is timed."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from benchctl_plugins.shared.own_code.measure.counterpart import counterpart
from benchctl_plugins.shared.own_code.measure.examination import (
    Examination,
    answer_or_none,
    load_implementation,
)
from benchctl_worker import Trial

CONTRACT = (
    "A cipher has encryptor(key) and, unless that undoes itself, decryptor(key); for AES they "
    "take (key, iv). Each returns a function from bytes to bytes, which goes on from call to call."
)
KEY_BYTES, DROPPED = 20, bytes(1024)
#: An RC4 key, and its keystream after the bytes that MSE drops.
AFTER_THE_DROP = "dbe47e536cf06473c44a69a4d1e7d95927a5b318", "62081eae5a51318f"
#: An odd number, so that the next call starts within a block.
FIRST_CALL = 37


class StandardCipher:
    """The other side of the check: plain RC4, or AES with this key and IV."""

    def __init__(self, name: str, secrets: tuple[bytes, ...]) -> None:
        from .ciphers import standard

        self._cipher = standard(name, *secrets)

    def encrypt(self, data: bytes) -> bytes:
        return bytes(self._cipher.encryptor().update(data))


class OwnCipher:
    """Making one checks it, and says so in the result."""

    def __init__(self, trial: Trial) -> None:
        name, own = trial.params["implementation"], load_implementation(trial)
        self._exam = Examination(name, CONTRACT)
        self._exam.require_methods(own, ["encryptor"])
        self._makers = own.encryptor, getattr(own, "decryptor", own.encryptor)
        self._claim = trial.params.get("algorithm") or trial.params["cipher"]
        self._is_standard = self._claim == trial.params["cipher"]
        is_aes = self._is_standard and self._claim != "rc4"
        self._sizes = (int(self._claim.split("-")[1]) // 8, 16) if is_aes else (KEY_BYTES,)
        self.secrets = self._new_secrets()
        # The second call is of the size that is timed.
        plain = os.urandom(FIRST_CALL + trial.params["size"] + 64)
        sealed = self._check_alone(plain, [FIRST_CALL, FIRST_CALL + trial.params["size"]])
        trial.note("algorithm", self._claim)
        trial.note("checks", list(self._exam.passed))
        # An RC4 may drop MSE's first bytes itself, or leave that to its caller.
        key, keystream = map(bytes.fromhex, AFTER_THE_DROP)
        self._has_dropped = self._claim == "rc4" and own.encryptor(key)(bytes(8)) == keystream
        if self._is_standard and trial.first:
            self._check_claim(trial, plain, sealed)

    def make(self, decrypts: bool) -> Callable[[bytes], bytes]:
        """One direction of a connection, with RC4's first bytes dropped as MSE has it."""
        transform: Callable[[bytes], bytes] = self._makers[decrypts](*self.secrets)
        if self._claim == "rc4" and not self._has_dropped:
            transform(DROPPED)
        return transform

    def _new_secrets(self) -> tuple[bytes, ...]:
        return tuple(map(os.urandom, self._sizes))

    def _through(self, transform: Any, data: bytes, cuts: list[int]) -> bytes:
        self._exam.require(callable(transform), f"it made {type(transform).__name__}, no function")
        parts = (data[start:end] for start, end in zip([0, *cuts], [*cuts, len(data)]))
        return b"".join(self._exam.on_the_wire(transform(part), "its output") for part in parts)

    def _check_alone(self, plain: bytes, cuts: list[int]) -> bytes:
        exam, (encryptor, decryptor) = self._exam, self._makers
        with exam.step("round trip"):
            sealed = self._through(encryptor(*self.secrets), plain, cuts)
            exam.require(len(sealed) == len(plain), f"{len(plain)} bytes became {len(sealed)}")
            opened = self._through(decryptor(*self.secrets), sealed, cuts)
            exam.require(opened == plain, "decrypting did not give the message back")
        with exam.step("one stream"):
            whole = self._through(encryptor(*self.secrets), plain, [])
            exam.require(whole == sealed, "the same bytes in one call and in three came out unlike")
        with exam.step("wrong key"):
            other = self._through(encryptor(*self._new_secrets()), plain, cuts)
            for at in (0, (len(plain) - 32) // 2, len(plain) - 32):
                alike = other[at : at + 32] == sealed[at : at + 32]
                exam.require(not alike, f"from byte {at} on, another key gave the same output")
        with exam.step("tampered ciphertext"):
            changed = answer_or_none(
                decryptor(*self.secrets), bytes([sealed[0] ^ 1]) + sealed[1:64]
            )
            exam.require(changed != plain[:64], "with a byte changed, it gave the same message")
        return sealed

    def _check_claim(self, trial: Trial, plain: bytes, sealed: bytes) -> None:
        skipped = DROPPED if self._has_dropped else b""
        with counterpart(trial, StandardCipher, self._claim, self.secrets) as ask:
            expected = ask("encrypt", skipped + plain)[len(skipped) :]
        with self._exam.step("the same output as benchctl's"):
            self._exam.require(
                sealed == expected,
                f"its output is not that of cryptography's {self._claim}",
                "If it is another cipher, say which in `algorithm`.",
            )
        trial.note("checked_against", "cryptography")
