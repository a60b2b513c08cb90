"""X.509 certificates, signed by any back end.

`cryptography` builds only certificates that its own keys sign, and neither hybrid form, so the
DER is written here. It does the parsing.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from typing import Any

from cryptography import x509

from benchctl_plugins.shared.pqc.measure.schemes import (
    ALT_SIGNATURE,
    COMPOSITE,
    ED25519,
    ML_DSA,
    Signer,
)

OIDS = {
    ED25519: "1.3.101.112",
    ML_DSA: "2.16.840.1.101.3.4.3.18",
    COMPOSITE: "1.3.6.1.5.5.7.6.48",
}
SEQUENCE, SET, EXTENSIONS = 0x30, 0x31, 0xA3


def signed_with(algorithm: str) -> tuple[str, ...]:
    """The certificate's own signature algorithm, then the alternative one if it has one."""
    return (ED25519, ML_DSA) if algorithm == ALT_SIGNATURE else (algorithm,)


def der(tag: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    if len(body) < 0x80:
        return bytes([tag, len(body)]) + body
    length = len(body).to_bytes((len(body).bit_length() + 7) // 8, "big")
    return bytes([tag, 0x80 | len(length)]) + length + body


def _extent(data: bytes, start: int) -> tuple[int, int]:
    """Where the body of the element at `start` begins and ends."""
    length, body = data[start + 1], start + 2
    if length & 0x80:
        body += length & 0x7F
        length = int.from_bytes(data[start + 2 : body], "big")
    return body, body + length


def body_of(element: bytes) -> bytes:
    return element[slice(*_extent(element, 0))]


def children(element: bytes) -> list[bytes]:
    start, end = _extent(element, 0)
    found = []
    while start < end:
        stop = _extent(element, start)[1]
        found.append(element[start:stop])
        start = stop
    return found


def oid(dotted: str) -> bytes:
    first, second, *rest = map(int, dotted.split("."))
    body = bytearray()
    for arc in (40 * first + second, *rest):
        shifts = range(7 * ((arc.bit_length() - 1) // 7), 0, -7)
        body += bytes([*(0x80 | arc >> shift & 0x7F for shift in shifts), arc & 0x7F])
    return der(0x06, bytes(body))


def _bits(data: bytes) -> bytes:
    return der(0x03, b"\0", data)


def _time(moment: datetime) -> bytes:
    text = moment.strftime("%Y%m%d%H%M%SZ").encode()
    return der(0x17, text[2:]) if moment.year < 2050 else der(0x18, text)


def _extension(identifier: bytes, value: bytes, critical: bool = False) -> bytes:
    return der(SEQUENCE, identifier, b"\x01\x01\xff" if critical else b"", der(0x04, value))


COMMON_NAME, BASIC_CONSTRAINTS, KEY_USAGE = oid("2.5.4.3"), oid("2.5.29.19"), oid("2.5.29.15")
# ITU-T X.509 (10/2019), section 9.8.
ALT_KEY, ALT_ALGORITHM, ALT_VALUE = oid("2.5.29.72"), oid("2.5.29.73"), oid("2.5.29.74")
VERSION_3 = der(0xA0, b"\x02\x01\x02")


def _name(common_name: str) -> bytes:
    return der(SEQUENCE, der(SET, der(SEQUENCE, COMMON_NAME, der(0x0C, common_name.encode()))))


class Authority:
    """Issues and verifies certificates with one signer, or with a signer and an alternative."""

    NAME = "benchctl test authority"

    def __init__(self, signers: Sequence[tuple[str, Signer]]) -> None:
        self._signers = [signer for _, signer in signers]
        self._algorithms = [der(SEQUENCE, oid(OIDS[name])) for name, _ in signers]
        pairs = [signer.keygen() for signer in self._signers]
        self._secrets = [secret for secret, _ in pairs]
        self.public_keys = [public for _, public in pairs]

    def new_subject_keys(self) -> list[bytes]:
        return [signer.keygen()[1] for signer in self._signers]

    def load_public_keys(self) -> list[Any]:
        return [signer.load_public(key) for signer, key in zip(self._signers, self.public_keys)]

    def issue(self, subject: str, keys: Sequence[bytes], authority: bool = False) -> bytes:
        now = datetime.now(timezone.utc)
        key_infos = [der(SEQUENCE, kind, _bits(key)) for kind, key in zip(self._algorithms, keys)]
        head = [VERSION_3, der(0x02, b"\x40", os.urandom(15))]
        fields = [
            _name(self.NAME),
            der(SEQUENCE, _time(now - timedelta(hours=1)), _time(now + timedelta(days=90))),
            _name(subject),
            key_infos[0],
        ]
        is_authority = der(SEQUENCE, b"\x01\x01\xff" if authority else b"")
        usage = der(0x03, b"\x02\x04" if authority else b"\x07\x80")  # certificates, or data
        extensions = [
            _extension(BASIC_CONSTRAINTS, is_authority, critical=True),
            _extension(KEY_USAGE, usage, critical=True),
        ]
        if len(self._signers) > 1:
            extensions += [
                _extension(ALT_KEY, key_infos[1]),
                _extension(ALT_ALGORITHM, self._algorithms[1]),
            ]
            inner = self._signers[1].sign(self._secrets[1], _body(head + fields, extensions))
            extensions.append(_extension(ALT_VALUE, _bits(inner)))
        body = _body([*head, self._algorithms[0], *fields], extensions)
        signature = self._signers[0].sign(self._secrets[0], body)
        return der(SEQUENCE, body, self._algorithms[0], _bits(signature))

    def verify(self, keys: Sequence[Any], certificate: bytes) -> bool:
        """Parses it, and checks its dates, its issuer and every signature, with loaded keys."""
        try:
            parsed = x509.load_der_x509_certificate(certificate)
        except ValueError:
            return False
        body, outer_algorithm, _ = children(certificate)
        version, serial, algorithm, *fields = children(body)
        if not (
            parsed.not_valid_before_utc <= datetime.now(timezone.utc) <= parsed.not_valid_after_utc
            and fields[0] == _name(self.NAME)
            and algorithm == outer_algorithm == self._algorithms[0]
            and self._signers[0].verify(keys[0], body, parsed.signature)
        ):
            return False
        if len(self._signers) == 1:
            return True
        # The alternative signature covers the body without itself and the first algorithm.
        extensions = {children(each)[0]: each for each in children(body_of(fields.pop()))}
        value = extensions.pop(ALT_VALUE, None)
        expected = _extension(ALT_ALGORITHM, self._algorithms[1])
        if value is None or extensions.get(ALT_ALGORITHM) != expected:
            return False
        signature = body_of(body_of(children(value)[-1]))[1:]
        signed = _body([version, serial, *fields], list(extensions.values()))
        return self._signers[1].verify(keys[1], signed, signature)


def _body(fields: Sequence[bytes], extensions: Sequence[bytes]) -> bytes:
    return der(SEQUENCE, *fields, der(EXTENSIONS, der(SEQUENCE, *extensions)))
