"""`benchctl firmware`: writes the firmware out as a project for a board's own tools."""

from __future__ import annotations

from pathlib import Path

import click

from benchctl import UsageError
from benchctl_plugins.shared.devices import FIRMWARE_BAUD


@click.command(epilog="Example: benchctl firmware esp-idf bench_firmware")
@click.argument("port", type=click.Choice(["esp-idf", "arduino"]))
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--baud",
    type=click.IntRange(min=300),
    default=FIRMWARE_BAUD,
    show_default=True,
    help="The serial line's speed. If you change it, set the parameter `baud` to match.",
)
def firmware(port: str, folder: Path, baud: int) -> None:
    """Write the firmware for a real board into a new folder.

    Build and flash it with ESP-IDF, Arduino or PlatformIO. These two ports have never been built
    or run on hardware; the library beneath them is tested in QEMU.
    """
    from benchctl_plugins.shared.devices.measure import chips

    source = chips.FIRMWARE / "ports" / port
    # Arduino wants a sketch to be named after its folder.
    renamed = {Path("sketch.ino"): Path(f"{folder.resolve().name}.ino")}
    files = {path.relative_to(source): path for path in source.rglob("*") if path.is_file()}
    code = Path("main" if port == "esp-idf" else ".")
    files |= {code / path.name: path for path in [*chips.library_files(), chips.EXAMPLE_KERNELS]}
    try:
        if folder.exists() and any(folder.iterdir()):
            raise UsageError(f"{folder} is not empty", "Name a new folder.")
        for name, path in files.items():
            text = path.read_text(encoding="utf-8")
            text = text.replace(f"BENCH_BAUD {FIRMWARE_BAUD}", f"BENCH_BAUD {baud}")
            destination = folder / renamed.get(name, name)
            destination.parent.mkdir(parents=True, exist_ok=True)
            destination.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"cannot write {folder}: {error.strerror}", "Name another.") from error
    click.echo(f"Wrote {len(files)} files to {folder}. Add kernels in {code / 'user_kernels.c'}.")
    click.echo("This port has never been built or run on hardware, so it may need mending.")
