"""Cross-compiles the firmware, and boots it in QEMU behind a socket:// port."""

from __future__ import annotations

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchctl_plugins.shared.native.compiler import Compiler
from benchctl_worker import Failure, split_words

from .chips import EXAMPLE_KERNELS, FIRMWARE, Chip, install_remedy, library_files


def build(
    chip: Chip, cache: Path, compiler: str | None, flags: str, kernels: Sequence[Path] = ()
) -> Path:
    tool = Compiler(compiler or chip.compiler, install_remedy(chip.package))
    port = FIRMWARE / "ports" / "qemu"
    files = [*library_files(), *sorted(port.glob("*.c")), port / "include" / "string.h"]
    files += [port / f"{chip.name}.S", port / f"{chip.name}.ld"]
    files += [] if kernels else [EXAMPLE_KERNELS]
    options = [*chip.flags.split(), "-ffreestanding", "-nostdlib", *split_words(flags), "-lgcc"]
    return tool.build(options, files, cache / f"{chip.name}.elf", kernels)


@contextlib.contextmanager
def boot(chip: Chip, image: Path) -> Iterator[str]:
    """Yields the URL of the chip's UART. The chip starts when that is opened."""
    if shutil.which(chip.qemu) is None:
        raise Failure(f"{chip.qemu} was not found.", install_remedy("qemu-system-misc"))
    if os.name == "nt":
        raise Failure("qemu:// targets do not run on Windows.", "Run benchctl inside WSL.")
    with tempfile.TemporaryFile() as errors:
        # QEMU inherits a socket that already listens, so there is no race for a free port.
        with socket.create_server(("127.0.0.1", 0)) as listener:
            url = f"socket://127.0.0.1:{listener.getsockname()[1]}"
            options = (
                f"{chip.machine} -display none -monitor none -nic none -serial chardev:uart "
                f"-chardev socket,id=uart,fd={listener.fileno()},server=on,wait=on,nodelay=on"
            )
            qemu = subprocess.Popen(
                [chip.qemu, *options.split(), "-kernel", str(image)],
                stdin=subprocess.DEVNULL,
                stdout=errors,
                stderr=errors,
                pass_fds=[listener.fileno()],
            )
        try:
            yield url
        except Failure as failure:
            with contextlib.suppress(subprocess.TimeoutExpired):
                qemu.wait(0.1)
            if qemu.returncode is None:
                raise
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip()[-600:]
            raise Failure(
                f"{chip.qemu} ended with status {qemu.returncode}:\n{said}",
                "Check that it is QEMU 7.2 or later.",
            ) from failure
        finally:
            qemu.kill()
            qemu.wait()
