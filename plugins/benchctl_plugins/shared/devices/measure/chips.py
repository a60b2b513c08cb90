"""The chips that QEMU can stand in for, and where the firmware's sources are."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from benchctl_plugins.shared.devices import firmware
from benchctl_plugins.shared.native.compiler import CHACHA_SOURCES

FIRMWARE = Path(firmware.__file__).parent
EXAMPLE_KERNELS = FIRMWARE / "user_kernels.c"


class Chip(NamedTuple):
    """A microcontroller, with the tools that build for it and emulate it."""

    name: str
    clock: float
    compiler: str
    package: str
    flags: str
    qemu: str
    machine: str


CHIPS = {
    chip.name: chip
    for chip in (
        Chip(
            name="esp8266",
            clock=80e6,
            compiler="xtensa-lx106-elf-gcc",
            package="gcc-xtensa-lx106",
            flags="-mlongcalls -mtext-section-literals",
            qemu="qemu-system-xtensa",
            # The shift sets TICKS_PER_INSTRUCTION in board.c.
            machine="-M lx60-nommu -cpu lx106 -icount shift=6",
        ),
        Chip(
            name="esp32c3",
            clock=160e6,
            compiler="riscv64-unknown-elf-gcc",
            package="gcc-riscv64-unknown-elf",
            flags="-march=rv32imc -misa-spec=2.2 -mabi=ilp32",
            qemu="qemu-system-riscv32",
            machine="-M virt -bios none -icount shift=0",
        ),
    )
}


def library_files() -> list[Path]:
    """The firmware's sources and headers, apart from a port and the user's kernels."""
    return [*sorted(FIRMWARE.glob("src/*.[ch]")), *sorted(CHACHA_SOURCES.glob("bench_chacha.*"))]


def install_remedy(package: str) -> str:
    return f"Install it; on Debian, `sudo apt-get install --no-install-recommends {package}`."
