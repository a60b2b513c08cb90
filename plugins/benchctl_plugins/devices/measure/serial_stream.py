"""A stream from benchctl's firmware: samples arrive as records, and each is opened and checked."""

from __future__ import annotations

import base64
import math
import struct
import time
import zlib
from typing import NamedTuple

from benchctl_plugins.shared.devices.measure.client import FirmwareClient
from benchctl_plugins.shared.devices.measure.connecting import connect
from benchctl_plugins.shared.devices.measure.costs import Costs
from benchctl_plugins.shared.devices.measure.lines import baud_needed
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
    with connect(trial) as (client, baud):
        costs = Costs(trial, client)
        sums = _needs_sums(trial, sealed, baud)
        samples, totals = receive(client, params["channels"], params["rate"], count, sealed, sums)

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


def _needs_sums(trial: Trial, sealed: bool, baud: int) -> bool:
    """Whether the line is too slow for whole samples, so that only their checksums can be sent."""
    channels, rate = trial.params["channels"], trial.params["rate"]
    whole, least = (math.ceil(baud_needed(channels, rate, sealed, sums)) for sums in (False, True))
    faster = "Use an adapter that goes faster, and `benchctl firmware --baud`"
    if least > baud:
        raise Failure(
            f"{rate:g} Hz needs {least} baud, but the firmware answered at {baud}.",
            f"{faster}; or lower the rate to {math.floor(rate * baud / least)} Hz.",
        )
    if whole > baud:
        trial.caveat(
            "checksums-only",
            f"Whole samples need {whole} baud and the line has {baud}, so only their checksums "
            "were sent. The device's costs are unchanged; loss and jitter are those of less data.",
            f"{faster}.",
        )
    return whole > baud


def receive(
    client: FirmwareClient, channels: int, rate: float, count: int, sealed: bool, sums: bool = False
) -> StreamOutcome:
    # Fixed, because on a 32-bit chip the carries of Poly1305 make the count depend on the key.
    key = bytes(range(32)) if sealed else b""
    microseconds, nanoseconds = divmod(round(1e9 / rate), 1000)
    request = {"channels": channels, "count": count, "us": microseconds, "ns": nanoseconds}
    identifier = client.send("stream", {**request, "key": key.hex(), "sums": int(sums)})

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
            if sums and "sum" not in record.fields:
                raise Failure(
                    "The line is too slow for whole samples, and this firmware sends no checksums.",
                    "Write it out again with `benchctl firmware`, and flash it.",
                )
            arrived.setdefault(int(record.fields["n"]), (record.fields, arrival))
    if not arrived or int(totals["made"]) != count:
        raise client.monitor.failure(
            f"The stream broke off after {len(arrived)} of {count} samples.",
            "Check the cable, or lower `baud`.",
        )

    empty = client.count(totals["empty"])
    samples = []
    for number, (fields, arrival) in arrived.items():
        _check(number, fields, channels, key)
        seal = client.count(fields["seal"]) - empty if sealed else 0
        samples.append(Sample(number, arrival, client.count(fields["push"]) - empty, seal))
    return StreamOutcome(samples, totals)


def _check(number: int, fields: dict[str, str], channels: int, key: bytes) -> None:
    """The key and the nonce are known, so libsodium can make the very bytes that are due."""
    from nacl.bindings import crypto_aead_chacha20poly1305_ietf_encrypt as seal

    values = [(number * 0x9E3779B1 + channel) % 2**32 for channel in range(channels)]
    due = struct.pack(f"<{channels}I", *values)
    if key:
        due = seal(due, None, struct.pack("<3I", 0, number, 0), key)
    if "sum" in fields:
        is_right = int(fields["sum"]) == zlib.crc32(due)
    else:
        is_right = base64.b64decode(fields["data"]) == due
    if not is_right:
        how = ", as libsodium seals them" if key else ""
        raise Failure(
            f"Sample {number} does not hold the values that were pushed{how}.",
            "Its line's checksum held, so the firmware is at fault: rebuild it with other flags.",
        )
