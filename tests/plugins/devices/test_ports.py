"""USB adapters and chips' own USB ports, as far as stand-ins can show them."""

import errno
import os
import shlex
import sys
import time
from types import SimpleNamespace

import pytest

import benchctl as api
from benchctl_plugins.shared import programs
from benchctl_plugins.shared.devices.measure import port
from tests.plugins.devices.standins import Babbler, Board, Pty, write_spec

CP2102, TINYUSB = (0x10C4, "CP2102"), (0x303A, "ESP32S3_DEV")
JTAG = 0x303A, "USB JTAG/serial debug unit"


class Lines:
    """A pyserial port that keeps each state of (DTR, RTS) that reaches the board."""

    in_waiting = 0

    def __init__(self, usbser):
        vars(self).update(dtr=True, rts=True, states=[], usbser=usbser)

    def __setattr__(self, name, value):
        vars(self)[name] = value
        if self.states and (name == "dtr" or (name == "rts" and not self.usbser)):
            self.open()

    def open(self):
        if [(self.dtr, self.rts)] != self.states[-1:]:
            self.states.append((self.dtr, self.rts))

    def read(self, size):
        return b""

    def reset_input_buffer(self):
        pass


@pytest.fixture
def attach(monkeypatch):
    def attach(usb, windows=False):
        lines = Lines(usbser=windows)
        listed = [SimpleNamespace(device="COM3", vid=usb[0], product=usb[1])] if usb else []
        monkeypatch.setattr("serial.tools.list_ports.comports", lambda: listed)
        monkeypatch.setattr("serial.serial_for_url", lambda *_, **__: lines)
        monkeypatch.setattr(port, "_IS_WINDOWS", windows)
        monkeypatch.setattr(port, "_SILENCE", -1)
        return port.Port("COM3", 115200), lines.states

    return attach


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize(("usb", "asserted"), [(CP2102, False), (JTAG, False), (TINYUSB, True)])
def test_only_a_usb_stack_gets_dtr_and_only_a_reset_resets(attach, usb, asserted, windows):
    opened, states = attach(usb, windows)
    opened.read()
    assert states[0] == (not windows, not windows)
    assert states[-1] == (asserted, asserted)
    assert (False, True) not in states
    assert opened.is_paced == (usb == CP2102)
    opened.reset_chip()
    assert states[states.index((False, True)) + 1] == (False, False)
    assert states[-1] == (asserted, asserted)


def test_a_silent_port_of_an_unknown_kind_is_tried_with_dtr(attach):
    opened, states = attach(None)
    assert states[-1] == (False, False)
    opened.read()
    assert states[-1] == (True, False)


@pytest.mark.parametrize(("firmware", "sums"), [(921_600, True), (2_000_000, False)])
def test_the_default_baud_finds_a_firmware_at_either_speed(firmware, sums, tmp_path):
    termios = pytest.importorskip("termios")

    def wire(line):
        is_tuned = termios.tcgetattr(board.far)[4] == getattr(termios, f"B{firmware}")
        return line if is_tuned else b"\xf8\x80"

    params = {"channels": 64, "security": "chacha20-poly1305", "duration": "0.1 s"}
    board = Board(wire)
    with board:
        spec = write_spec(tmp_path, "device.stream", params)
        result = api.run(spec, api.Options(targets=[board.target]))
    assert result.row(metric="loss").counts.hits == 0
    assert result.environment["device"]["baud"] == firmware
    assert ("checksums-only" in {caveat.code for caveat in result.caveats}) == sums


def test_the_shipped_stream_fits_a_cp2102():
    options = api.Options(targets=["serial:COM3"], overrides=["baud=921600"])
    assert api.make_plan("esp32-stream", options).benchmarks


def test_a_port_may_be_away_after_flashing_and_go_again_before_the_trial(tmp_path):
    link, flashed = tmp_path / "ttyACM0", tmp_path / "flashed"

    class BootLoader(Pty):
        """It appears late, and goes once it has been opened."""

        def serve(self):
            termios = pytest.importorskip("termios")
            while not flashed.exists() and not self.done.wait(0.01):
                pass
            time.sleep(0.2)
            link.symlink_to(self.path)
            while termios.tcgetattr(self.far)[4] != termios.B115200 and not self.done.wait(0.01):
                pass
            link.unlink()
            link.symlink_to(firmware.path)

    params = {
        "flash": f"{shlex.quote(sys.executable)} -c \"open('flashed', 'w')\"",
        "log_metrics": {"time": {"field": "t", "unit": "us"}},
        "duration": "0.1 s",
        "timeout": "60 s",
    }
    with Babbler(b'{"t": 41}\n') as firmware, BootLoader():
        spec = write_spec(tmp_path, "device.log", params)
        result = api.run(spec, api.Options(targets=[f"serial:{link}"]))
    assert result.row(metric="time").value == pytest.approx(41e-6)


def test_on_windows_a_python_script_gets_the_python_on_the_path(tmp_path, monkeypatch):
    for name in ("idf.py", "pio.cmd", "python"):
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(programs, "_IS_WINDOWS", True)
    script = programs.runnable(["idf.py", "flash"], "elsewhere")
    assert script[1:] == [str(tmp_path / "idf.py"), "flash"]
    assert os.name == "nt" or script[0] == str(tmp_path / "python")
    assert programs.runnable(["pio", "run"], "elsewhere") == [str(tmp_path / "pio.cmd"), "run"]
    unrunnable = programs.cannot_start("flash", ["go.sh"], OSError(errno.ENOEXEC, "bad format"))
    assert "interpreter" in unrunnable.remedy
