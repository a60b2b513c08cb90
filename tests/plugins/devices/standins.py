"""What stands in for boards in tests."""

import contextlib
import functools
import json
import os
import select
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest

from benchctl_plugins.shared.devices.measure import emulator
from benchctl_plugins.shared.devices.measure.chips import CHIPS, EXAMPLE_KERNELS, library_files
from benchctl_plugins.shared.devices.measure.client import FirmwareClient
from benchctl_plugins.shared.devices.measure.monitor import Monitor
from benchctl_plugins.shared.devices.measure.port import Port
from tests.support import need_program

BUILDS = tempfile.TemporaryDirectory()


def write_spec(folder, scenario, params, **keys):
    path = folder / "spec.yaml"
    benchmark = {"scenario": scenario, "params": params, "repeats": 1, **keys}
    path.write_text(json.dumps({"benchmarks": [benchmark]}))
    return path


def serial_log(tmp_path):
    [path] = (tmp_path / "store").glob("runs/*/logs/serial.log")
    return path.read_text()


def one_line(text):
    return " ".join(text.split())


def need_emulator(*names):
    for name in names or CHIPS:
        need_program(CHIPS[name].compiler, CHIPS[name].qemu)


@contextlib.contextmanager
def emulated(name, kernels=()):
    need_emulator(name)
    chip = CHIPS[name]
    flags = "-O2 -Wall -Wextra -Werror"
    image = emulator.build(chip, Path(BUILDS.name), None, flags, kernels)
    with emulator.boot(chip, image) as url:
        port = Port(url, 115200)
        try:
            yield FirmwareClient(Monitor(port, lambda text: None), 60)
        finally:
            port.close(wait=False)


def compile_for_host(name, *sources):
    need_program("cc")
    includes = {f"-I{path.parent}" for path in library_files()}
    output = Path(BUILDS.name) / name
    subprocess.run(["cc", "-O2", *includes, *sources, "-o", output], check=True)
    return output


@functools.cache
def host_firmware():
    library = [path for path in library_files() if path.suffix == ".c"]
    port = Path(__file__).with_name("pty_port.c")
    return compile_for_host("firmware", *library, EXAMPLE_KERNELS, port)


class Pty:
    """A serial port whose far end is `self.far`. Subclasses `serve` it, in a thread."""

    def __init__(self):
        tty = pytest.importorskip("tty", reason="needs a pty")
        self.far, self._near = os.openpty()
        tty.setraw(self._near)
        os.set_blocking(self.far, False)
        self.path = os.ttyname(self._near)
        self.target = f"serial:{self.path}"
        self.done = threading.Event()
        self._thread = threading.Thread(target=self._serve_then_unplug)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self.done.set()
        self._thread.join()

    def say(self, data):
        while data and not self.done.is_set():
            if select.select([], [self.far], [], 0.05)[1]:
                data = data[os.write(self.far, data) :]

    def serve(self):
        self.done.wait()

    def _serve_then_unplug(self):
        try:
            self.serve()
        finally:
            os.close(self.far)
            os.close(self._near)


class Babbler(Pty):
    def __init__(self, text):
        super().__init__()
        self._text = text

    def serve(self):
        while not self.done.wait(0.02):
            self.say(self._text)


class Board(Pty):
    """The real firmware, compiled for the host. `wire` may alter a line; None pulls the plug."""

    def __init__(self, wire=lambda line: line, program=None, **env):
        self._program, self._wire, self._env = program or host_firmware(), wire, env
        super().__init__()

    def serve(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with subprocess.Popen([self._program], env=self._env, **pipes) as firmware:
            try:
                self._relay(firmware)
            finally:
                firmware.kill()

    def _relay(self, firmware):
        pending = b""
        while not self.done.is_set():
            ready = select.select([self.far, firmware.stdout], [], [], 0.05)[0]
            if self.far in ready:
                firmware.stdin.write(os.read(self.far, 4096))
            if firmware.stdout in ready:
                *lines, pending = (pending + firmware.stdout.read(65536)).split(b"\n")
                for line in lines:
                    if (data := self._wire(line + b"\n")) is None:
                        return
                    self.say(data)
