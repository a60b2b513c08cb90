"""The declarations of the `mse` scenarios that have two ends."""

from collections.abc import Iterator, Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from benchctl import (
    Bandwidth,
    BenchmarkView,
    CaseView,
    Caveat,
    Duration,
    Finding,
    Metric,
    Params,
    Size,
)
from benchctl_plugins.mse import waiting
from benchctl_plugins.mse.clients import CLIENT_MEMORY, PeerParams, PeerScenario
from benchctl_plugins.mse.common import (
    PSUTIL,
    REQUIREMENTS,
    ConnectionCipher,
    GroupBits,
    MseScenario,
)

ROLES = ("initiator", "receiver")
START_SECONDS = 0.15
#: For the user's client to start, or to choose us as a peer to serve.
CLIENT_SECONDS = 2.0
#: Linux delays an ACK by at least 40 ms, and other systems by more.
DELAYED_ACK_SECONDS = 0.035


class ConnectionParams(Params):
    cipher: ConnectionCipher = "rc4"
    dh_bits: GroupBits = 768
    timeout: Duration = Field(5.0, gt=0, le=3600, description="How long a peer may stall.")

    @model_validator(mode="after")
    def _libtorrent_speaks_it(self) -> Self:
        if getattr(self, "peer", None) != "libtorrent":
            return self
        if self.cipher.startswith("aes"):
            raise ValueError("libtorrent has no AES; set cipher to none, header-only or rc4")
        if self.dh_bits != 768:
            raise ValueError("libtorrent has only the standard group; set dh_bits to 768")
        return self


class HandshakeParams(PeerParams, ConnectionParams):
    connections: int = Field(200, ge=1, le=100_000, description="Handshakes in each trial.")
    reuse_key_pair: bool = Field(
        False, description="Each end of benchctl's keeps one DH key pair for all its handshakes."
    )
    peer: str = Field(
        "benchctl", description="The other end: benchctl, libtorrent, or your client's HOST:PORT."
    )
    peer_role: Literal["receiver", "initiator"] = Field(
        "receiver", description="The role that libtorrent takes."
    )
    info_hash: str | None = Field(
        None, description="A torrent that the client at HOST:PORT serves, as 40 hex digits."
    )
    pause: Duration = Field(
        0.0, ge=0, le=3600, description="Untimed wait between handshakes, for a peer with limits."
    )
    quick_ack: bool = Field(
        True,
        description="Acknowledge another client's segments at once (Linux), so that its use of "
        "Nagle's algorithm stalls nothing.",
    )

    @model_validator(mode="after")
    def _suits_the_peer(self) -> Self:
        if self.peer != "libtorrent" and self.peer_role == "initiator":
            raise ValueError("only libtorrent can be told to connect; set peer_role to receiver")
        return self


class HandshakeScenario(PeerScenario):
    """What Message Stream Encryption adds to setting up a BitTorrent connection.

    An initiator and a receiver run as separate processes, and make one TCP connection at a time,
    with TCP_NODELAY. The time runs from before connect() until the initiator has checked the
    receiver's BitTorrent handshake, so it holds the key generation of both ends. Pads are random,
    of 0 to 512 bytes. Failed handshakes count against success, and have no time. Where arms take
    turns, the first tenth of each turn has none either.

    Where libtorrent is the initiator, the receiver keeps the time instead: from accept() until
    the first message that libtorrent sends once it has accepted the handshake.
    """

    name = "mse.handshake"
    params = HandshakeParams
    roles = ROLES
    module = "benchctl_plugins.mse.measure.handshake_roles"
    takes_turns = True
    metrics = (
        Metric("time", "s", description="Setting up one connection."),
        Metric("success", "ratio", "higher", "proportion", "Handshakes that were completed."),
        Metric("client_cpu", "s", "lower", "mean", "With `client`: its CPU time for each."),
        CLIENT_MEMORY,
    )

    def metrics_for(self, params: HandshakeParams) -> Sequence[Metric]:
        return self.metrics if params.client else self.metrics[:2]

    def seconds(self, params: HandshakeParams) -> float:
        start = CLIENT_SECONDS if params.client else START_SECONDS
        return start + params.connections * (0.0005 + params.pause)

    def doubts(self, case: CaseView) -> Iterator[Caveat]:
        return waiting.handshake_doubts(case)

    def deadline(self, params: HandshakeParams) -> float:
        # The network decides how long this takes, and each handshake has a deadline of its own.
        return 60 + params.connections * (2 * params.timeout + params.pause)

    def review(self, benchmark: BenchmarkView) -> Iterator[Finding]:
        yield from super().review(benchmark)
        for case in benchmark.cases:
            plain = [case.row(a, "time") for a in case.arms if case.params[a]["cipher"] == "none"]
            # MSE takes three round trips where a plain connection takes two.
            expected = 2 * max((row.value or 0 for row in plain if row), default=0)
            for arm in case.arms:
                row = case.row(arm, "time")
                foreign = case.params[arm]["peer"] != "benchctl" or "client" in case.params[arm]
                if plain and foreign and row and (row.value or 0) > expected + DELAYED_ACK_SECONDS:
                    yield case.caveat(
                        "nagle-stall",
                        "MSE adds far more than its round trip and its arithmetic. The peer may "
                        "be waiting for a delayed ACK, which takes 40 ms or more.",
                        "Set TCP_NODELAY in the peer, or measure from Linux with quick_ack: true.",
                        arm,
                    )


class TransferParams(PeerParams, ConnectionParams):
    size: Size = Field(
        128 * 2**20, ge=1, le=2**36, description="Sent in each trial, in whole pieces."
    )
    bandwidth: Bandwidth | None = Field(
        None, ge=1000, description="Caps the link, by emulation. Unset, nothing is capped."
    )
    peer: Literal["benchctl", "libtorrent"] | str = Field(
        "benchctl", description="The client at both ends; or HOST:PORT of yours, to download from."
    )

    @model_validator(mode="after")
    def _only_our_sender_is_capped(self) -> Self:
        if self.bandwidth and self.is_users_client:
            raise ValueError("benchctl cannot cap your client; leave bandwidth out")
        return self


class Transfer(PeerScenario):
    """What Message Stream Encryption costs a BitTorrent download, in throughput and CPU.

    The initiator, which is the client if one is named, sends 16 KiB piece messages over one TCP
    connection; benchctl's own sends them from memory. The receiver checks every 256 KiB piece
    against its SHA-1 hash, and keeps the time from asking for the first until it has checked the
    last. CPU is user and system time per byte of content. A bandwidth is emulated by a token bucket
    at the sender, without delay or loss. Where arms take turns, throughput comes from those,
    without the first tenth of each, and CPU from one unbroken transfer after them.

    With libtorrent at both ends, one session seeds a temporary file and the other downloads it to
    another, so requests and file I/O are included. The cipher in use is read back from it.

    From your own client, the receiver connects, waits until it is unchoked, and then keeps some
    hundreds of requests open. The client sends in the initiator's place; if benchctl started it,
    the initiator's CPU time is that of its processes.
    """

    name = "mse.transfer"
    params = TransferParams
    roles = ROLES
    module = "benchctl_plugins.mse.measure.transfer_roles"
    takes_turns = True
    metrics = (
        Metric("throughput", "B/s", "higher", "mean", "Content that passed its hash check."),
        Metric("initiator_cpu_per_byte", "s", "lower", "mean", "CPU time to send one byte."),
        Metric("receiver_cpu_per_byte", "s", "lower", "mean", "CPU time to take in one byte."),
        CLIENT_MEMORY,
    )

    def metrics_for(self, params: TransferParams) -> Sequence[Metric]:
        unknown = () if params.client else (CLIENT_MEMORY.name,)
        unseen = ("initiator_cpu_per_byte",) if ":" in params.peer else ()
        return [metric for metric in self.metrics if metric.name not in (*unknown, *unseen)]

    def doubts(self, case: CaseView) -> Iterator[Caveat]:
        return waiting.transfer_doubts(case)

    def seconds(self, params: TransferParams) -> float:
        if params.is_users_client:
            return CLIENT_SECONDS + params.size / 2e8
        uncapped = 3e8 if params.peer == "libtorrent" else 7e8
        return START_SECONDS + params.size / min(params.bandwidth or uncapped, uncapped)

    def seconds_in_turns(self, params: TransferParams) -> float | None:
        # A real client paces itself by the rate so far, so a break would change what it does.
        is_real = params.peer == "libtorrent" or params.is_users_client
        return None if is_real else super().seconds_in_turns(params)

    def deadline(self, params: TransferParams) -> float:
        # The real link may be slow, and a stall is caught by `timeout`.
        return super().deadline(params) + params.size / 1e5

    def review(self, benchmark: BenchmarkView) -> Iterator[Finding]:
        yield from super().review(benchmark)
        capped = [c for c in benchmark.cases if any(p["bandwidth"] for p in c.params.values())]
        if capped:
            yield Caveat(
                code="emulated-link",
                message="The bandwidth is emulated at the sender, with no delay or loss.",
                remedy="For a real link, leave bandwidth out and add --target receiver=ssh://HOST.",
                benchmark=benchmark.plan.name,
            )
        for case in capped:
            cap = case.params[case.baseline]["bandwidth"]
            row = case.row(case.baseline, "throughput")
            if cap and row and row.value and row.value < 0.9 * cap:
                yield case.caveat(
                    "cap-not-reached",
                    f"The baseline reached only {row.value / cap:.0%} of the stated bandwidth, so "
                    "this is not the cost on such a link.",
                    "Lower bandwidth, raise size, or use an idle machine.",
                    case.baseline,
                )


class MemoryParams(ConnectionParams):
    item: Literal["connection", "handshake", "cipher"] = Field(
        "connection", description="An open connection, a handshake under way, or one cipher."
    )
    fewest: int = Field(100, ge=1, description="Items held at the first reading.")
    most: int = Field(1000, le=100_000, description="Items held at the last reading.")

    @model_validator(mode="after")
    def _can_be_measured(self) -> Self:
        if self.most < self.fewest + 100:
            raise ValueError("memory grows by whole pages; set most at least 100 above fewest")
        if self.item != "connection" and self.cipher == "none":
            raise ValueError(f"without MSE there is no {self.item}; set cipher to rc4")
        if self.item == "cipher" and self.cipher == "header-only":
            raise ValueError("header-only keeps no cipher; set cipher to rc4")
        return self


class Memory(MseScenario):
    """The memory of one cipher, one handshake or one open connection of Message Stream Encryption.

    Each end is a fresh process, which holds more and more of the item and reads its private
    memory at ten counts: anonymous pages on Linux, the unique set size elsewhere. The result is the
    least-squares slope, so it includes what OpenSSL and GMP allocate, and leaves out one-off costs
    and the kernel's socket buffers. A handshake is held just after the exchange of public keys.
    """

    name = "mse.memory"
    params = MemoryParams
    roles = ROLES
    module = "benchctl_plugins.mse.measure.memory_roles"
    requirements = (*REQUIREMENTS, PSUTIL)
    metrics = (
        Metric("memory", "B", "lower", "mean", "Bytes per item at the initiator."),
        Metric("receiver_memory", "B", "lower", "mean", "Bytes per item at the receiver.", True),
    )

    def seconds(self, params: MemoryParams) -> float:
        return 2 * START_SECONDS + params.most * (0.0004 if params.item == "connection" else 0)

    def deadline(self, params: MemoryParams) -> float:
        return 60 + params.most * params.timeout
