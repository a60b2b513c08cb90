"""Device targets. They only describe a device; the measuring module opens it."""

import os
import re
import shutil
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from benchctl import Diagnosis, Target, UsageError
from benchctl_plugins.shared.devices.measure.chips import CHIPS, install_remedy


class SerialPort(Target):
    scheme = "serial"
    usage = "serial:PORT"
    description = "A board on a USB port, or behind an rfc2217:// or socket:// server."

    def __init__(self, url: str) -> None:
        super().__init__(url)
        # People also write serial:///dev/ttyUSB0 and serial://COM3.
        self.port = re.sub(r"^serial:?(//(?!\./))?", "", url)
        if not self.port:
            raise UsageError(
                f"'{url}' names no port",
                "Write serial:/dev/ttyUSB0, serial:COM3 or serial:rfc2217://HOST:PORT. "
                "`benchctl doctor` lists the ports.",
            )
        if self.port.startswith(("socket://", "rfc2217://")) and not _has_address(self.port):
            scheme = self.port.partition(":")[0]
            raise UsageError(
                f"'{url}' needs a host and a port number", f"Write serial:{scheme}://HOST:PORT."
            )

    def device(self) -> dict[str, Any]:
        # The worker starts in the spec's folder, not here.
        is_file = os.sep == "/" and "://" not in self.port
        return {"port": os.path.abspath(os.path.expanduser(self.port)) if is_file else self.port}

    @classmethod
    def diagnose(cls) -> Iterator[Diagnosis]:
        from serial.tools.list_ports import comports

        ports = sorted(comports(), key=lambda port: port.device)
        if not ports:
            yield Diagnosis("serial ports", True, "none found")
        for port in ports:
            yield _access(port.device, port.description.replace("n/a", ""))

    def lacks(self) -> Iterator[Diagnosis]:
        path = self.device()["port"]
        if "://" in path or os.name == "nt":  # only opening these would tell
            return
        if os.path.exists(path):
            yield _access(path, "")
        else:
            remedy = "Plug the board in. `benchctl doctor` lists the ports."
            yield Diagnosis(self.url, False, "no such port", remedy)


def _access(path: str, description: str) -> Diagnosis:
    from benchctl_plugins.shared.devices.measure.port import permission_remedy

    if os.name == "nt" or os.access(path, os.R_OK | os.W_OK):
        return Diagnosis(f"serial:{path}", True, description)
    return Diagnosis(f"serial:{path}", False, "permission denied", permission_remedy(path))


def _has_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return bool(parts.hostname and parts.port)
    except ValueError:
        return False


class Qemu(Target):
    scheme = "qemu"
    usage = "qemu://esp8266, qemu://esp32c3"
    description = "benchctl's firmware on an emulated chip, where instructions are counted."

    def __init__(self, url: str) -> None:
        super().__init__(url)
        self.chip = url.removeprefix("qemu:").strip("/")
        if self.chip not in CHIPS:
            raise UsageError(
                f"'{url}' is not a chip that can be emulated",
                f"Use {' or '.join(f'qemu://{chip}' for chip in CHIPS)}; an ESP8285 has the "
                "ESP8266's core. For any other chip, use a board: serial:PORT.",
            )

    def device(self) -> dict[str, Any]:
        return {"chip": self.chip}

    @classmethod
    def diagnose(cls) -> Iterator[Diagnosis]:
        for chip in CHIPS:
            yield from cls(f"qemu://{chip}").lacks()

    def lacks(self) -> Iterator[Diagnosis]:
        chip = CHIPS[self.chip]
        packages = {chip.compiler: chip.package, chip.qemu: "qemu-system-misc"}
        if missing := [program for program in packages if shutil.which(program) is None]:
            remedy = install_remedy(" ".join(packages[program] for program in missing))
            yield Diagnosis(self.url, False, f"needs {' and '.join(missing)}", remedy)
        else:
            yield Diagnosis(self.url, True, ", ".join(packages))
