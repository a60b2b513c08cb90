"""For each parser, a check that must hold for any bytes, and some valid inputs to start from.

A check lets the parser's own error pass, and nothing else.
"""

import io
import json
import math
import struct
import tempfile
import zipfile
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from zlib import crc32

SCRATCH = tempfile.TemporaryDirectory(prefix="benchctl-fuzz-")
SEEDS = Path(__file__).resolve().parent / "seeds"


def _as_file(data, name):
    path = Path(SCRATCH.name, name)
    path.write_bytes(data)
    return path


def spec():
    from benchctl import Options, Plan, Registry, UsageError
    from benchctl.planning.planner import make_plans
    from benchctl.planning.specs import shipped_specs
    from benchctl_spec.errors import SpecError

    registry = Registry.installed()

    def check(data):
        path, options = _as_file(data, "spec.yaml"), Options(quick=len(data) % 2 == 0)
        try:
            [plan] = make_plans([path], options, registry, load_plugins=False)
        except (SpecError, UsageError) as error:
            str(error).encode()
        else:
            Plan.model_validate_json(plan.model_dump_json())

    return check, [path.read_bytes() for path in shipped_specs()]


def units():
    from benchctl_spec.units import BASE_UNITS, UnitError, format_quantity, parse_quantity

    def check(data):
        for unit in BASE_UNITS:
            try:
                value = parse_quantity(data.decode(errors="replace"), unit)
            except UnitError:
                continue
            assert math.isfinite(value)
            if 1e-290 < abs(value) < 1e290:
                again = parse_quantity(format_quantity(value, unit, digits=6), unit)
                assert math.isclose(again, value, rel_tol=1e-5), (value, again)

    texts = ["30 s", "1.5e3µs", "16 KiB", "100 Mbit/s", "1 000 Hz", "-5%", "1,5 ms", "1_000"]
    return check, [text.encode() for text in texts]


def importers():
    import shutil

    from benchctl import ImportOptions, Registry, Store, UsageError, import_files

    registry, store = Registry.installed(), Store(Path(SCRATCH.name, "store"))

    def check(data):
        options = ImportOptions(unit="ms" if len(data) % 2 else None)
        with suppress(UsageError):
            [result] = import_files([_as_file(data, "f")], options, store=store, registry=registry)
            stored = store.open(result.id).result(registry)
            assert len(stored.results) == len(result.results) > 0
            shutil.rmtree(store.folder)

    return check, [path.read_bytes() for path in sorted(SEEDS.iterdir())]


def _one_format(name, *seed_files):
    """An importer without the store, which is too slow for the fuzzer to get far."""
    from benchctl import ImportOptions, Registry, UsageError, read_imports

    registry = Registry.installed()

    def check(data):
        options = ImportOptions(
            format=name if len(data) % 4 else None, unit="ms" if len(data) % 2 else None
        )
        with suppress(UsageError):
            [reading] = read_imports(_as_file(data, "f"), options, registry=registry)
            assert reading.account.isprintable()
            for row in reading.imported.rows:
                stated = [own.values() for own in (row.summary or {}, *row.summaries)]
                assert all(math.isfinite(x) for own in (*row.repeats, *stated) for x in own)

    return check, [(SEEDS / file).read_bytes() for file in seed_files]


def workbook():
    """The input is a workbook if it starts as one, and else the sheet of an undamaged one."""
    import openpyxl

    check_file, _ = _one_format("table")
    book, saved, sheet = openpyxl.Workbook(), io.BytesIO(), "xl/worksheets/sheet1.xml"
    for row in (["run", "a (ms)", "b"], [1, 1.5, timedelta(seconds=2)], [2, "1,5", 0.25]):
        book.active.append(row)
    book.active["C3"].number_format = '0.0 "ms"'
    book.save(saved)
    with zipfile.ZipFile(saved) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}

    def check(data):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, part in (parts | {sheet: data}).items():
                archive.writestr(name, part)
        check_file(data if data.startswith(b"PK") else packed.getvalue())

    return check, [parts[sheet], saved.getvalue()]


def worker():
    """The input is read as a stream, and then as the header and payload of an undamaged frame."""
    from benchctl import MeasureError
    from benchctl.running.collector import Collector
    from benchctl.store.trial_file import encode_trial, read_trial
    from benchctl_worker.frames import MAGIC, ProtocolError, encode_frame, read_frame

    def check(data):
        text, _, payload = data.partition(b"\n")
        sizes = struct.pack("!III", len(text), len(payload), crc32(text + payload))
        for stream in map(io.BytesIO, (data, MAGIC + sizes + text + payload)):
            collector = Collector("fuzz", {"a": ["time"]}, 0)
            collector.take("main", samples, struct.pack("<d", 1))
            with suppress(ProtocolError, MeasureError):
                while frame := read_frame(stream, on_stray=lambda _: None):
                    collector.take("main", *frame)
                    [trial] = collector.trials()
                    stored = read_trial(_as_file(encode_trial(trial), "trial.npz"))
                    assert list(stored.series["time"].values) == list(trial.series["time"].values)
                    json.dumps(collector.facts, allow_nan=False, ensure_ascii=False).encode()

    samples = {"type": "samples", "arm": "a", "metric": "time", "weighted": False, "traits": {}}
    traits = {"exact": True, "bound": [0, 1], "assumption": "x", "blocks": 2, "trim": 0.1}
    messages = [
        samples | {"traits": traits},
        samples | {"weighted": True},
        {"type": "note", "arm": "a", "key": "k\u00e9", "value": {"x": [1, 2.5, None, "\u00b5"]}},
        {"type": "fact", "arm": "a", "key": "cpu", "value": 1e10},
        {"type": "library", "arm": "a", "key": "zlib", "value": "1.3"},
        {"type": "caveat", "arm": "a", "key": "c", "value": {"message": "m", "remedy": "r"}},
    ]
    payload = struct.pack("<2d", 1.5, 2)
    seeds = [json.dumps(message).encode() + b"\n" + payload for message in messages]
    return check, [*seeds, b"banner" + encode_frame(samples, payload)]


def serial():
    from benchctl_plugins.devices.measure import log_fields
    from benchctl_plugins.shared.devices.measure import lines

    def check(data):
        whole, cut, size = lines.LineSplitter().feed(data), lines.LineSplitter(), len(data) % 61 + 1
        pieces = [data[at : at + size] for at in range(0, len(data), size)]
        assert [line for piece in pieces for line in cut.feed(piece)] == whole
        readers = [log_fields.LogFields([]), log_fields.LogFields([r"took (?P<time>\S+) us"])]
        for line in whole:
            assert lines.printable(line).isprintable()
            lines.decode(line)
            lines.decode(f"${line}*{crc32(line.encode()):08x}")
            log_fields.boot_facts(line)
            for value in (value for reader in readers for value in reader.read(line).values()):
                assert all(map(math.isfinite, log_fields.numbers(value)))

    return check, [
        lines.encode("ab12", "sample", {"n": 1, "data": "AAAA"}),
        b'\x1b[0;32mI (12) app: {"a": {"b": [1, 2e3, "4"]}}\x1b[0m\r\nI (13) app: took 5 us\n',
        b"ESP-ROM:esp32c3-api1\n[  12][I][a.cpp:5] f(): cpu freq: 160 Hz\nwifi: rssi: -50\n",
    ]


def mse():
    """The input is XORed onto what one end sends, so that changes reach the encrypted parts."""
    from benchctl_plugins.mse.measure.keys import HandshakeError, KeyPair
    from benchctl_plugins.mse.measure.protocol import Initiator, Receiver

    keys = KeyPair(private=b"a" * 20), KeyPair(private=b"b" * 20)

    def check(data):
        for victim in (0, 1):
            ends = [
                kind(bytes(20), ("rc4", "header-only"), key_pair=key, pads=(0, 4))
                for kind, key in zip((Initiator, Receiver), keys, strict=True)
            ]
            inboxes, mask = [b"", b""], data
            with suppress(HandshakeError):
                for at in (0, 1) * 5:
                    arrived, inboxes[at] = inboxes[at], b""
                    if at == victim:
                        own, mask = mask[: len(arrived)], mask[len(arrived) :]
                        own = own.ljust(len(arrived), b"\0")
                        arrived = bytes(a ^ b for a, b in zip(arrived, own, strict=True))
                    if not ends[at].agreement:
                        inboxes[1 - at] += ends[at].feed(arrived)
                if not ends[victim].agreement:
                    ends[victim].feed(mask)
            if not any(data):
                assert [end.agreement.cipher for end in ends] == ["rc4", "rc4"]
            if agreement := ends[victim].agreement:
                assert agreement.cipher in ("rc4", "header-only")

    return check, [bytes(size) for size in (0, 114, 156, 800)]


PARSERS = {make.__name__: make for make in (spec, units, importers, worker, serial, mse)}
FORMAT_SEEDS = {
    "table": ("long.csv", "wide.csv", "swept.csv", "summaries.csv"),
    "asv": ("asv-1.json", "asv-2.json"),
    "go": ("go.txt",),
    "jmh": ("jmh.json", "jmh.csv"),
    "liboqs": ("liboqs.txt",),
    "openssl-speed": ("openssl.txt",),
}
PARSERS |= {name: partial(_one_format, name, *files) for name, files in FORMAT_SEEDS.items()}
PARSERS["workbook"] = workbook
