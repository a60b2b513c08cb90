"""A stream from benchctl's firmware: samples arrive as records, and each is opened and checked."""

from __future__ import annotations

import base64
import math
import struct
import time
from typing import NamedTuple

from benchctl_plugins.shared.devices.measure.client import FirmwareClient
from benchctl_plugins.shared.devices.measure.connecting import connect
from benchctl_plugins.shared.devices.measure.costs import Costs
from benchctl_worker import Failure, Trial

from .arrivals import record_arrivals


class Sample(NamedTuple):
    number: int
    arrival: float
    push: int  # instructions or cycles, as is `seal`
    seal: int


class StreamOutcome(NamedTuple):
    samples: list[Sample]
    totals: dict[str, str]


def measure(trial: Trial) -> None:
    params = trial.params
    count, sealed = round(params["rate"] * params["duration"]), params["security"] != "none"
    with connect(trial) as client:
        costs = Costs(trial, client)
        samples, totals = receive(client, params["channels"], params["rate"], count, sealed)

    pushes = [sample.push for sample in samples]
    both = [sample.push + sample.seal for sample in samples]
    costs.record_times("push_time", pushes)
    costs.record_times("push_p95", [sorted(pushes)[math.ceil(0.95 * len(pushes)) - 1]])
    if sealed:
        costs.record_times("seal_time", [sample.seal for sample in samples])
    costs.record_times("cpu", both, params["rate"])
    costs.record_counts(both)

    lost, dropped = count - len(samples), int(totals["dropped"])
    trial.note("lost", {"ring_full": dropped, "on_the_line": lost - dropped})
    # QEMU is not paced, so its ring never fills: a real chip can only lose more.
    trial.count("loss", lost, count, bound=(1, None) if costs.emulated else None)
    if not costs.emulated:
        record_arrivals(trial, [(sample.number, sample.arrival) for sample in samples])
    for metric in ("heap_free", "heap_min"):
        if metric in totals:
            trial.record(metric, int(totals[metric]))


def receive(
    client: FirmwareClient, channels: int, rate: float, count: int, sealed: bool
) -> StreamOutcome:
    # Fixed, because on a 32-bit chip the carries of Poly1305 make the count depend on the key.
    key = bytes(range(32)) if sealed else b""
    microseconds, nanoseconds = divmod(round(1e9 / rate), 1000)
    request = {"channels": channels, "count": count, "us": microseconds, "ns": nanoseconds}
    identifier = client.send("stream", {**request, "key": key.hex()})

    # Samples are opened afterwards, so that the work does not delay the next one's arrival.
    arrived: dict[int, tuple[dict[str, str], float]] = {}
    totals = None
    patience = client.timeout / 2 + 1 / rate
    while totals is None:
        answers = client.answers(identifier, time.monotonic() + patience)
        record, arrival = next((answer for answer in answers if answer[0]), (None, 0.0))
        if record is None:  # the last record was damaged, or the device has stopped
            totals = client.ask("totals", {})
        elif "made" in record.fields:
            totals = record.fields
        elif "n" in record.fields:
            arrived.setdefault(int(record.fields["n"]), (record.fields, arrival))
    if not arrived or int(totals["made"]) != count:
        raise client.monitor.failure(
            f"The stream broke off after {len(arrived)} of {count} samples.",
            "Check the cable, or lower `baud`.",
        )

    empty = client.count(totals["empty"])
    samples = []
    for number, (fields, arrival) in arrived.items():
        _check(number, base64.b64decode(fields["data"]), channels, key)
        seal = client.count(fields["seal"]) - empty if sealed else 0
        samples.append(Sample(number, arrival, client.count(fields["push"]) - empty, seal))
    return StreamOutcome(samples, totals)


def _check(number: int, data: bytes, channels: int, key: bytes) -> None:
    from nacl.bindings import crypto_aead_chacha20poly1305_ietf_decrypt as open_sealed
    from nacl.exceptions import CryptoError

    remedy = "Its checksum held, so the firmware is at fault: rebuild it with other flags."
    if key:
        try:
            data = open_sealed(data, None, struct.pack("<3I", 0, number, 0), key)
        except CryptoError as error:
            raise Failure(f"libsodium cannot open sample {number}.", remedy) from error
    values = [(number * 0x9E3779B1 + channel) % 2**32 for channel in range(channels)]
    if data != struct.pack(f"<{channels}I", *values):
        raise Failure(f"Sample {number} does not hold the values that were pushed.", remedy)
