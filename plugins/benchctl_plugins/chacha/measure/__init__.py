"""Measures `chacha.packets`: `operation` on a host, and the role `device` on a microcontroller."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from benchctl_plugins.shared.native.library import host_compiler, time_loop
from benchctl_worker import Operation, Trial

from . import known
from .native import Library, PacketLoop, SodiumPacketLoop

_compiler = cache(host_compiler)


def device(trial: Trial) -> None:
    from .on_device import measure

    measure(trial)


def operation(trial: Trial) -> list[Operation]:
    """Hands the C loops to the timing engine."""
    params = trial.params
    compiler = _compiler(params["compiler"])
    library = Library(compiler, params["flags"], Path(trial.cache))
    trial.library("compiler", compiler.version)
    if params["implementation"] == "libsodium":
        sodium = SodiumPacketLoop(library, params)
        trial.note("libsodium", Path(sodium.file).name)
        if sodium.is_generator:
            trial.caveat(
                "libsodium-generator",
                "This PyNaCl hides libsodium's ChaCha20, so it was timed through libsodium's "
                "seeded generator, which also clears each packet first.",
                "For the cipher alone, put a shared libsodium (libsodium.dll) on the PATH.",
            )
        loops: list[Callable[[int], object]] = [sodium.packets, sodium.packets]
    else:
        link, worst = PacketLoop(library, params), PacketLoop(library, params)
        packets, blocks = known.cycle(params)
        known.check_blocks(link.packets(packets), blocks)
        known.check_blocks(worst.worst_packets(1), known.worst_blocks(params))
        loops = [link.packets, worst.worst_packets]
    return [
        Operation(loop=partial(time_loop, loops[0]), finish=partial(_record_rates, trial)),
        Operation(loop=partial(time_loop, loops[1]), metric="worst_time"),
    ]


def _record_rates(trial: Trial, times: list[float], blocks: int) -> None:
    traits: dict[str, Any] = {"blocks": blocks, "batched": trial.params.get("iterations") is None}
    trial.record("cpu", [time * trial.params["packet_rate"] for time in times], **traits)
    for metric, amount in (("packets_per_second", 1), ("throughput", trial.params["packet"])):
        trial.record(metric, [amount / time for time in times], weights=times, **traits)
