"""The `serial:` target, against the real firmware on a pty."""

import os
import re
import shlex
import socket
import sys
import threading
from types import SimpleNamespace

import pytest
import serial
from serial import rfc2217

from benchctl_plugins.devices.measure.serial_stream import receive
from benchctl_plugins.devices.targets import SerialPort
from benchctl_plugins.shared.devices.measure.client import FirmwareClient
from benchctl_plugins.shared.devices.measure.monitor import Monitor
from benchctl_plugins.shared.devices.measure.port import Port
from benchctl_plugins.shared.programs import command_line
from benchctl_worker import Failure
from tests.plugins.devices.standins import Babbler, Board, Pty, one_line, serial_log, write_spec
from tests.support import benchctl, benchctl_json, row

STREAM = {"rate": "500 Hz", "duration": "0.2 s", "security": "chacha20-poly1305"}


def test_a_stream_from_a_board_loses_exactly_its_damaged_lines(tmp_path):
    def wire(line):
        return re.sub(rb"(n=\d*7 push=)", rb"\1I (55) wifi: beacon timeout\r\n", line)

    spec = write_spec(tmp_path, "device.stream", STREAM | {"duration": "0.12 s"})
    with Board(wire) as board:
        result = benchctl_json("run", spec, "--target", board.target)
    assert row(result, metric="loss")["counts"] == {"hits": 6, "total": 60}
    assert row(result, metric="heap_min")["value"] == 85000
    for metric in ("push_time", "seal_time", "cycles", "throughput", "jitter"):
        assert not row(result, metric=metric)["bounded"]
    facts = {"chip": "stand-in", "clock": 10**9, "tick_rate": 1000, "rssi": -37, "wifi_channel": 10}
    assert result["environment"]["device"].items() >= facts.items()
    assert "emulated" not in {caveat["code"] for caveat in result["caveats"]}
    assert serial_log(tmp_path).count("beacon timeout") == 6


def test_a_board_paces_its_samples_and_drops_those_that_find_the_ring_full():
    with Board(SLOW_US="2000") as board:
        port = Port(board.path, 115200)
        client = FirmwareClient(Monitor(port, lambda text: None), 30)
        overrun = receive(client, 2, 10000, 500, sealed=False)
        start = overrun.samples[-1].arrival
        paced = receive(client, 2, 50, 11, sealed=False)
        port.close()
    assert int(overrun.totals["dropped"]) == 500 - len(overrun.samples) > 300
    assert len(paced.samples) == 11
    assert paced.samples[-1].arrival - start >= 0.2


def test_a_board_counts_cycles_at_its_own_clock(tmp_path):
    spec = write_spec(tmp_path, "chacha.packets", {"clock": "80 MHz"})
    with Board() as board:
        result = benchctl_json("run", spec, "--target", board.target)
    cycles = row(result, metric="cycles")
    assert row(result, metric="time")["value"] == pytest.approx(cycles["value"] / 1e9)
    assert not cycles["exact"]
    assert "clock-differs" in {caveat["code"] for caveat in result["caveats"]}


@pytest.mark.parametrize(
    ("device", "timeout", "said"),
    [
        (lambda: Board(lambda line: None if b" n=9 " in line else line), 60, "was disconnected"),
        (lambda: Babbler(b"rst:0x3 (SW_RESET),boot:0x13\r\n"), 60, "boot loop"),
        # An ESP8266 that reboots for ever, heard at the wrong baud rate.
        (lambda: Babbler(b"\x8c\xe2\x00\xfc\n"), 0.3, "No benchctl firmware answered"),
        (
            lambda: Board(
                lambda line: line.replace(b" n=9 ", b"Brownout detector was triggered\n")
            ),
            60,
            "sampleBrownout detector was triggered",
        ),
    ],
    ids=["unplugged", "boot loop", "garbage", "brownout"],
)
def test_a_board_in_trouble_ends_the_run_with_exit_3(device, timeout, said, tmp_path):
    spec = write_spec(tmp_path, "device.stream", STREAM | {"timeout": f"{timeout} s"})
    with device() as board:
        done = benchctl("run", spec, "--target", board.target, expect=3)
    assert said in one_line(done.stderr)
    assert len(serial_log(tmp_path).splitlines()) > 1


def test_flash_runs_in_each_run_and_then_only_when_its_values_change(tmp_path):
    (tmp_path / "flash.py").write_text("import sys; print(*sys.argv[1:], file=open('log', 'a'))")
    flash = f"{shlex.quote(sys.executable)} flash.py {{port}} -DRATE={{rate}} {{radio}}"
    params = {"duration": "0.02 s", "flash": flash, "radio": "off"}
    sweep = {"rate": ["250 Hz", "1 kHz"], "channels": [1, 2]}
    spec = write_spec(tmp_path, "device.stream", params, sweep=sweep)
    with Board() as board:
        benchctl("run", spec, "--target", board.target)
        benchctl("run", spec, "--target", board.target, "--set", "rate=1 kHz")
    flashed = (tmp_path / "log").read_text().splitlines()
    assert flashed == [f"{board.path} -DRATE={rate} off" for rate in (250, 1000, 1000)]


def test_a_failed_flash_is_quoted(tmp_path):
    flash = f'{shlex.quote(sys.executable)} -c \'exit("Failed to " + "connect")\''
    spec = write_spec(tmp_path, "device.stream", {"flash": flash})
    done = benchctl("run", spec, "--target", f"serial:{tmp_path}/absent", expect=3)
    assert "Failed to connect" in one_line(done.stderr)


def test_a_value_stays_inside_its_argument():
    values = {"name": "a b; {on}", "on": True}
    assert command_line("pio -D 'N={name}' {on}", values) == ["pio", "-D", "N=a b; {on}", "1"]


def test_a_port_that_cannot_be_opened_has_a_remedy(tmp_path):
    with pytest.raises(Failure) as absent:
        Port(str(tmp_path / "absent"), 115200)
    assert "benchctl doctor" in absent.value.remedy
    with Pty() as pty:
        first = Port(pty.path, 115200)
        with pytest.raises(Failure) as busy:
            Port(pty.path, 115200)
        first.close()
    assert "Close the serial monitor" in busy.value.remedy


def test_doctor_explains_a_permission_error(tmp_path, monkeypatch):
    ports = [SimpleNamespace(device=str(tmp_path / name), description="CP2102") for name in "ab"]
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: ports)
    monkeypatch.setattr(os, "access", lambda path, mode: path.endswith("a"))
    usable, denied = SerialPort.diagnose()
    assert (usable.ok, usable.detail) == (True, "CP2102")
    assert not denied.ok
    assert "usermod -aG dialout" in denied.remedy


@pytest.mark.filterwarnings("ignore::DeprecationWarning:serial")
def test_over_rfc2217_the_reset_line_is_never_asserted_alone_unless_asked():
    states = []

    class Lines(serial.serial_for_url("loop://", do_not_open=True).__class__):
        def _update_rts_state(self):
            states.append((self.rts, self.dtr))

        _update_dtr_state = _update_rts_state

    def serve(listener):
        with listener.accept()[0] as connection:
            far = rfc2217.PortManager(Lines("loop://"), SimpleNamespace(write=connection.sendall))
            while data := connection.recv(4096):
                connection.sendall(b"".join(far.filter(data)).upper())

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=[listener], daemon=True).start()
        port = Port(f"rfc2217://127.0.0.1:{listener.getsockname()[1]}", 115200)
        assert (True, False) not in states
        assert states[-1] == (False, False)
        port.reset_chip()
        assert states[-2:] == [(True, False), (False, False)]
        port.write(b"x")
        assert next(filter(None, iter(port.read, None))) == b"X"
        port.close(wait=False)
