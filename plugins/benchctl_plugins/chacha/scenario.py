"""The declaration of `chacha.packets`."""

from collections.abc import Mapping, Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from benchctl import Metric, Rate, Requirement, Size, Target, UsageError
from benchctl_plugins.shared.devices.scenario import CompiledScenario, DeviceParams, count_metrics


class PacketParams(DeviceParams):
    rounds: Literal[8, 12, 20] = Field(20, description="The cipher's rounds.")
    packet: Size = Field(8, ge=1, le=2**30, description="The size of a packet.")
    key_bits: Literal[128, 256] = Field(256, description="The size of the key.")
    keystream: Literal["continuous", "no-straddle", "fresh"] = Field(
        "continuous",
        description="Use every byte of each 64-byte block; drop a tail that is shorter than a "
        "packet; or start a new block for each packet.",
    )
    packet_rate: Rate = Field(
        250.0, gt=0, description="Packets a second. It only multiplies `cpu`."
    )
    implementation: Literal["portable", "libsodium"] = Field(
        "portable", description="Our C, or on a host the libsodium inside PyNaCl."
    )
    pin: int | None = Field(None, ge=0, description="On a host: run on this core only (Linux).")

    @model_validator(mode="after")
    def _suits_libsodium(self) -> Self:
        if self.implementation == "libsodium":
            if (self.rounds, self.key_bits) != (20, 256):
                raise ValueError("libsodium has only rounds: 20 with key_bits: 256")
            if self.keystream != "fresh" and self.packet % 64:
                raise ValueError(
                    "libsodium starts a new block for each packet: "
                    "set keystream: fresh, or make packet a multiple of 64 B"
                )
        return self


class Packets(CompiledScenario):
    """What ChaCha's rounds cost for each packet of a radio link.

    One portable C implementation, with its loop in C, encrypts packets in place; it is checked
    against a known answer first. The time per packet is the total over many packets, since a new
    block of keystream is a cost that comes in bursts. The worst packet is the one that starts the
    most blocks, timed with warm caches. Key setup, authentication and the radio are left out.

    On a host the arms take turns in short blocks. A board counts cycles. QEMU counts instructions,
    so a time there is a bound and not a measurement. Cases that differ only in `packet_rate` share
    one measurement.
    """

    name = "chacha.packets"
    params = PacketParams
    module = "benchctl_plugins.chacha.measure"
    metrics = (
        Metric("time", "s", "lower", "mean", "Encrypting one packet, on average."),
        Metric("cpu", "ratio", "lower", "mean", "Share of a core at `packet_rate`."),
        *count_metrics("per packet"),
        Metric("worst_time", "s", description="The packet that starts the most blocks."),
        Metric("packets_per_second", "1/s", "higher", "mean", "What one core could do.", True),
        Metric("throughput", "B/s", "higher", "mean", "The same in bytes (not in QEMU).", True),
    )

    def requirements_for(self, params: PacketParams) -> Sequence[Requirement]:
        return [Requirement("pynacl>=1.5", "nacl")] if params.implementation == "libsodium" else []

    def multipliers(self, params: PacketParams) -> Mapping[str, str]:
        return {} if "packet_rate" in params.flashed else {"packet_rate": "cpu"}

    def check_target(self, params: PacketParams, role: str, target: Target) -> None:
        if params.implementation == "libsodium" and target.device() is not None:
            raise UsageError(
                f"libsodium is a reference for hosts, and does not run on {target.url}",
                "Leave that arm out, or choose other benchmarks with --only.",
            )
        super().check_target(params, role, target)

    def seconds(self, params: PacketParams) -> float:
        return 0.1 + params.packet * 2e-8
