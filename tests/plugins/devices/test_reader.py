"""Whatever a board does to its lines, a number that is read is one that was sent."""

import base64
import itertools
import struct
from collections import deque
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchctl_plugins.devices.measure import serial_stream
from benchctl_plugins.devices.measure.log_fields import LogFields, boot_facts, numbers
from benchctl_plugins.shared.devices.measure import client, lines, monitor
from benchctl_worker import Failure

INTRUDERS = [b"I (1234) wifi: state 5 -> 0\r\n", b"\x1b[0;33mW (77) i2c: 42 retries\x1b[0m\r\n"]
positions = st.integers(0, 500)


def insert(line, at, data):
    at = 1 + at % (len(line) - 2)
    return line[:at] + data + line[at:]


def replace(line, at, byte):
    at %= len(line) - 1
    return line[:at] + bytes([byte if byte != line[at] else byte ^ 1]) + line[at + 1 :]


harmless = st.one_of(
    st.just(lambda line: line),
    st.just(lambda line: b"\x1b[0;32mI (31) bench: " + line[:-1] + b"\x1b[0m\r\n"),
    st.binary(max_size=60).map(lambda garbage: lambda line: garbage + line),
)
harmful = st.one_of(
    st.builds(
        lambda at, data: lambda line: insert(line, at, data),
        positions,
        st.sampled_from([*INTRUDERS, b"\n", b"7", b"12\n"]),
    ),
    st.builds(
        lambda at, byte: lambda line: replace(line, at, byte),
        positions,
        st.sampled_from(b"0123456789abcdef $*=\xff\x00"),
    ),
    st.builds(lambda at: lambda line: line[: at % (len(line) - 1)], positions),
)
faults = st.lists(st.tuples(harmless, st.just(True)) | st.tuples(harmful, st.just(False)))
chunk_sizes = st.lists(st.integers(1, 80), min_size=1)


class Wire:
    """A port with a scripted device behind it, and a clock that moves only while it is silent."""

    url = "wire"

    def __init__(self, answer, chunks=(4096,)):
        self._answer, self._chunks = answer, itertools.cycle(chunks)
        self.waiting, self.now = b"", 0.0

    def monotonic(self):
        return self.now

    perf_counter = monotonic

    def write(self, data):
        [command] = lines.decode(data.decode())
        if command.kind == "hello":
            self.waiting += lines.encode(command.id, "hello", {"protocol": 1})
        else:
            self.waiting += self._answer(command)

    def read(self):
        size = next(self._chunks)
        data, self.waiting = self.waiting[:size], self.waiting[size:]
        self.now += 0 if data else 0.5
        return data

    def use(self, action):
        with (
            mock.patch.object(client, "time", self),
            mock.patch.object(monitor, "time", self),
            mock.patch.object(serial_stream, "time", self),
        ):
            return action(client.FirmwareClient(monitor.Monitor(self, lambda text: None), 10))


@given(st.binary(max_size=300), st.lists(harmless | harmful, max_size=2), chunk_sizes)
def test_a_damaged_answer_is_asked_for_again(boot_garbage, damage, chunks):
    damage = deque(damage)

    def answer(command):
        fields = {"calls": 8, "ticks": 123456, "empty": 56, "result": 99}
        line = lines.encode(command.id, "run", fields)
        stale = lines.encode("old1", "run", fields | {"ticks": 1})
        return stale + (damage.popleft()(line) if damage else line)

    wire = Wire(answer, chunks)
    wire.waiting = boot_garbage
    assert wire.use(lambda device: device.run("k", 8, {}))[:3] == (8, 123400, 99)


@given(faults, harmless | harmful, chunk_sizes)
def test_a_damaged_sample_is_lost_and_no_other_is(damage, last_damage, chunks):
    damage = [(lambda line: line, True), *damage]
    totals = {"made": len(damage), "dropped": 0, "empty": 5}

    def answer(command):
        if command.kind == "totals":
            return b"\n" + lines.encode(command.id, "totals", totals)
        sent = b""
        for number, (fault, _) in enumerate(damage):
            data = base64.b64encode(struct.pack("<I", number * 0x9E3779B1 % 2**32)).decode()
            fields = {"n": number, "push": 1005 + number, "data": data}
            sent += fault(lines.encode(command.id, "sample", fields))
        return sent + last_damage(lines.encode(command.id, "totals", totals))

    stream = Wire(answer, chunks).use(
        lambda device: serial_stream.receive(device, 1, 100, len(damage), sealed=False)
    )
    assert [(sample.number, sample.push) for sample in stream.samples] == [
        (number, 1000 + number) for number, (_, intact) in enumerate(damage) if intact
    ]


@pytest.mark.parametrize(
    ("logged", "said"),
    [
        (b"Guru Meditation Error: Core 0 panic'ed\nBacktrace: 0x400d1234\n", "(?s)panicked.*400d"),
        (b"Exception (28):\n", "panicked"),
        (b"\xfeBrownout detector was triggered", "brownout"),
        (b"\x1b[0;31mE (5012) task_wdt: Task watchdog got triggered.\n", "watchdog"),
        (b"Soft WDT reset\r\n", "watchdog"),
        (b"***ERROR*** A stack overflow in task main has been detected.\n", "stack overflowed"),
        (b"User exception (panic/abort/assert)\nStack overflow detected\n", "stack overflowed"),
        (
            b"Guru Meditation Error: Core 1 panic'ed (Unhandled debug exception).\n"
            b"Debug exception reason: Stack canary watchpoint triggered (loopTask)\n",
            "stack overflowed",
        ),
        (b"Guru Meditation Error: Core 0 panic'ed (Interrupt wdt timeout on CPU0)\n", "watchdog"),
        (b"Abort called\n\n ets Jan  8 2013,rst cause:2, boot mode:(3,6)\n", "panicked"),
        (b"abort() was called at PC 0x4\nrst:0x10 (RTCWDT_RTC_RESET)\n", "panicked"),
        (b"Unhandled C++ exception: OOM\n", "out of memory"),
        (b"wdt reset\r\n", "rebooted.*watchdog"),
        (b"rst:0x8 (TG1WDT_SYS_RESET),boot:0x13\n", "rebooted.*watchdog"),
        (b"rst:0xf (RTCWDT_BROWN_OUT_RESET),boot:0x13\n", "rebooted.*brownout"),
        (b"rst:0xc (SW_CPU_RESET),boot:0x13\n", "(?s)rebooted.*SW_CPU_RESET"),
        (b" ets Jan  8 2013,rst cause:4, boot mode:(3,6)\n", "rebooted"),
        (b"\x80\x81" + lines.encode("0", "boot", {}), "rebooted"),
        (b"", "did not answer"),
    ],
)
def test_a_crash_fails_the_trial_and_is_quoted(logged, said):
    with pytest.raises(Failure, match=said):
        Wire(lambda command: logged).use(lambda device: device.run("k", 1, {}))


@pytest.mark.parametrize(
    "logged",
    [
        b"E (2639) task_wdt: esp_task_wdt_init(515): TWDT already initialized\n",
        b"E (2641) task_wdt: esp_task_wdt_reset(707): task not found\n",
        b"Fatal exception:0 flag:6 (External System) epc1:0x00000000\n",
        b"Last reset: wdt reset, 2 days ago\n",
    ],
)
def test_a_harmless_line_is_no_crash(logged):
    fields = {"calls": 1, "ticks": 9, "empty": 2, "result": 0}
    wire = Wire(lambda command: logged + lines.encode(command.id, "run", fields))
    assert wire.use(lambda device: device.run("k", 1, {})).cost == 7


def test_an_ordinary_boot_is_no_crash():
    wire = Wire(None)
    wire.waiting = b"rst:0x1 (POWERON_RESET)\nI (300) task_wdt: Initialized\n"
    wire.waiting += lines.encode("0", "boot", {})
    assert wire.use(lambda device: device.hello) == {"protocol": "1"}


@given(st.binary(max_size=400), chunk_sizes)
def test_lines_do_not_depend_on_how_bytes_are_cut_up(data, chunks):
    with mock.patch.object(lines, "LONGEST_LINE", 40):
        whole, splitter, pieces = lines.LineSplitter().feed(data), lines.LineSplitter(), []
        for size in itertools.cycle(chunks):
            pieces += splitter.feed(data[:size])
            if not (data := data[size:]):
                break
    assert pieces == whole


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        ([], b'{"push": 1234.5, "heap": {"free": 98765}}'),
        ([r"push=(?P<push>[\d.]+) heap=(?P<heap>\d+)"], b"push=1234.5 heap=98765"),
        ([r"(?P<push>[\d.]+),(?P<heap>\d+)"], b"1234.5,98765"),
    ],
)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([(b"", b""), (b"\x1b[0;32mI (99) bench: ", b"\x1b[0m\r")]),
            positions,
            st.lists(st.sampled_from([*INTRUDERS, b"\xff\xfe", b"\x00", b"\xf3\n"]), max_size=3),
        )
    )
)
def test_a_torn_line_of_a_users_log_gives_no_number(patterns, message, sent):
    fields, found = LogFields(patterns), []
    data = b"".join(
        insert(before + message + after + b"\n", at, b"".join(intruders))
        for (before, after), at, intruders in [((b"", b""), 0, []), *sent]
    )
    for line in lines.LineSplitter().feed(data):
        if read := fields.read(line):
            found.append([number for value in read.values() for number in numbers(value)])
    assert found
    assert all(pair == [1234.5, 98765] for pair in found)


def test_only_finite_numbers_are_samples():
    assert numbers([1, "2.5", True, None, "nan", 1e999, {}, "x", 10**400]) == [1, 2.5]


def test_facts_are_read_from_the_boot_log_of_esp_idf():
    log = ["ESP-ROM:esp32c3-api1-20210207", "I (210) cpu_start: cpu freq: 160000000 Hz"]
    log += ["I (900) wifi:security: WPA2-PSK, phy: bgn, rssi: -41"]
    facts = {name: value for line in log for name, value in boot_facts(line).items()}
    assert facts == {"chip": "esp32c3", "clock": "160000000", "rssi": "-41"}
