"""`benchctl firmware`: writes the firmware out as a project for a board's own tools."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import click

from benchctl import UsageError
from benchctl_plugins.shared.devices.measure.lines import FIRMWARE_BAUD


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
@click.option(
    "--source",
    "sources",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="A C file of your kernels, as in `sources`. It is built from where it is. Repeatable.",
)
def firmware(port: str, folder: Path, baud: int, sources: tuple[Path, ...]) -> None:
    """Write the firmware for a real board into a new folder.

    Build and flash it with ESP-IDF, Arduino or PlatformIO. These two ports have never run on
    hardware; the library beneath them is tested in QEMU.
    """
    from benchctl_plugins.shared.devices.measure import chips

    source = chips.FIRMWARE / "ports" / port
    # Arduino wants a sketch to be named after its folder.
    renamed = {Path("sketch.ino"): Path(f"{folder.resolve().name}.ino")}
    files = {path.relative_to(source): path for path in source.rglob("*") if path.is_file()}
    code = Path("main" if port == "esp-idf" else ".")
    library = [*chips.library_files(), *([] if sources else [chips.EXAMPLE_KERNELS])]
    files |= {code / path.name: path for path in library}
    texts = {renamed.get(name, name): path.read_text("utf-8") for name, path in files.items()}
    texts = {
        name: text.replace(f"BENCH_BAUD {FIRMWARE_BAUD}", f"BENCH_BAUD {baud}")
        for name, text in texts.items()
    }
    texts |= {code / name: text for name, text in _links(sources)}
    try:
        if folder.exists() and any(folder.iterdir()):
            raise UsageError(f"{folder} is not empty", "Name a new folder.")
        for name, text in texts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"cannot write {folder}: {error.strerror}", "Name another.") from error
    kernels = "" if sources else f" Add kernels in {code / 'user_kernels.c'}."
    click.echo(f"Wrote {len(texts)} files to {folder}.{kernels}")
    click.echo("This port has never run on hardware, so it may need mending.")


def _links(sources: tuple[Path, ...]) -> Iterator[tuple[str, str]]:
    """A file that includes each source, so that no copy can fall behind it."""
    for number, path in enumerate(sources, 1):
        name = path.name if path.suffix == ".h" else f"user_{number}_{path.name}"
        yield name, f'#include "{path.as_posix()}"\n'
