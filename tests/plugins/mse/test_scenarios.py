import importlib.util
import json
import operator
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from benchctl import Store
from benchctl_plugins.mse.connections import HandshakeParams, MemoryParams, TransferParams
from benchctl_plugins.mse.measure.connection import Endpoint, listen
from benchctl_plugins.mse.measure.keys import HandshakeError
from benchctl_plugins.mse.measure.pieces import Content
from benchctl_plugins.mse.measure.throughput import windows
from benchctl_plugins.mse.measure.wire import PIECE_BYTES
from tests.support import ROOT, benchctl, benchctl_json, row, unavailable

INFO_HASH = "ab" * 20


@pytest.fixture
def libtorrent():
    if importlib.util.find_spec("libtorrent") is None:
        unavailable("needs the package libtorrent")


@pytest.fixture
def spec(tmp_path):
    def write(scenario, **fields):
        benchmark = {"name": "b", "scenario": scenario, "repeats": 1, **fields}
        path = tmp_path / "spec.yaml"
        path.write_text(json.dumps({"name": "test", "benchmarks": [benchmark]}))
        return path

    return write


def codes(result):
    return {caveat["code"] for caveat in result["caveats"]}


@contextmanager
def own_client(cipher="rc4", refuses=lambda number: False):
    """A client on loopback, as its author would run it. Yields the parameters that name it."""
    endpoint = Endpoint(bytes.fromhex(INFO_HASH), cipher, timeout=60)
    stopping = threading.Event()

    def serve():
        number = 0
        while not stopping.is_set():
            with suppress(TimeoutError, HandshakeError), listener.accept()[0] as sock:
                number += 1
                if not refuses(number):
                    endpoint.answer(sock)

    with listen("127.0.0.1") as listener:
        listener.settimeout(0.05)
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            port = listener.getsockname()[1]
            yield {"peer": f"127.0.0.1:{port}", "info_hash": INFO_HASH, "connections": 20}
        finally:
            stopping.set()
            thread.join()


def test_the_shipped_spec_gives_every_table():
    options = "--quick", "--repeats", 1, "--turns", "off"
    result = benchctl_json("run", ROOT / "specs/mse.yaml", *options)
    assert result["status"] == "complete"
    assert {r["metric"] for r in result["results"]} == {
        *("time", "success", "key_pair_time", "shared_secret_time", "derivation_time"),
        *("throughput", "write_time", "read_time", "memory", "receiver_memory"),
        *("initiator_cpu_per_byte", "receiver_cpu_per_byte"),
    }
    assert all(r["value"] > 0 for r in result["results"])
    assert {b["metric"] for b in result["budgets"]} >= {"time", "success", "throughput", "memory"}
    assert {"non-standard", "emulated-link"} <= codes(result)
    for r in result["results"]:
        if r["metric"] == "success":
            assert (r["value"], r["samples"]["n"]) == (1, 50)
        if (r["benchmark"], r["metric"]) == ("transfer-capped", "throughput"):
            assert r["value"] <= 100e6 / 8

    def memory(benchmark, arm):
        return row(result, benchmark=benchmark, arm=arm, metric="memory")["value"]

    # RC4's state alone is 256 bytes, all outside Python's heap; a connection has two of them.
    cipher = memory("cipher-memory", "rc4")
    assert 256 < cipher < 10_000
    added = memory("connection-memory", "rc4") - memory("connection-memory", "plain")
    assert added == pytest.approx(2 * cipher, rel=0.25)


def test_the_slope_finds_a_known_size():
    code = (
        "from benchctl_plugins.mse.measure.memory_roles import bytes_per_item\n"
        "for size in 256, 4096: print(bytes_per_item(lambda: b'x' * (size - 33), 100, 1000))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code])
    assert list(map(float, printed.split())) == pytest.approx([256, 4096], rel=0.1)


def test_100_of_100_handshakes_succeed_with_libtorrent_in_each_direction(libtorrent, spec):
    path = spec(
        "mse.handshake",
        params={"peer": "libtorrent", "connections": 100, "timeout": "30 s"},
        sweep={"peer_role": ["receiver", "initiator"]},
        arms={cipher: {"cipher": cipher} for cipher in ("none", "header-only", "rc4")},
    )
    result = benchctl_json("run", path)
    success = [r for r in result["results"] if r["metric"] == "success"]
    assert [(r["value"], r["samples"]["n"]) for r in success] == [(1, 100)] * 6
    assert "non-standard" not in codes(result)


def test_libtorrent_transfers_with_each_cipher_and_keeps_to_the_cap(libtorrent, spec):
    path = spec(
        "mse.transfer",
        params={"peer": "libtorrent", "size": "2 MiB", "timeout": "30 s"},
        arms={
            "plain": {"cipher": "none"},
            "rc4": {"cipher": "rc4"},
            "capped": {"cipher": "rc4", "bandwidth": "16 Mbit/s"},
        },
    )
    result = benchctl_json("run", path)
    assert [r["value"] > 0 for r in result["results"]] == [True] * 9
    assert row(result, arm="capped", metric="throughput")["value"] < 2 * 16e6 / 8


def test_libtorrent_listens_on_loopback_alone_and_looks_for_no_peers(libtorrent):
    from benchctl_plugins.mse.measure.client import running

    before = set(psutil.Process().net_connections())
    with running("127.0.0.1", "rc4", Content(1), seed=True) as client:
        opened = set(psutil.Process().net_connections()) - before
        assert client.port in {connection.laddr.port for connection in opened}
        assert {(c.laddr.ip, c.raddr) for c in opened} == {("127.0.0.1", ())}


def test_an_authors_client_is_measured_and_one_failure_fails_the_budget(spec):
    budgets = [{"metric": "success", "min": "100%"}]
    with own_client(refuses=lambda number: number == 7) as params:
        path = spec("mse.handshake", params=params, budgets=budgets)
        result = benchctl_json("run", path, expect=1)
    assert row(result, metric="success")["value"] == 19 / 20
    assert row(result, metric="time")["samples"]["n"] == 19
    assert "handshakes-failed" in codes(result)


def test_a_client_without_that_torrent_cannot_be_measured(spec):
    with own_client() as params:
        done = benchctl(
            "run", spec("mse.handshake", params=params | {"info_hash": "cd" * 20}), expect=3
        )
    assert "closed the connection" in done.stderr and "info_hash" in done.stderr


def test_a_client_that_never_answers_is_given_up(spec):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        peer = f"127.0.0.1:{silent.getsockname()[1]}"
        params = {"peer": peer, "info_hash": INFO_HASH, "timeout": "50 ms", "connections": 100_000}
        assert "stalled" in benchctl("run", spec("mse.handshake", params=params), expect=3).stderr


@pytest.mark.parametrize(
    ("model", "params", "advice"),
    [
        (HandshakeParams, {"peer": "localhost"}, "HOST:PORT"),
        (HandshakeParams, {"peer": "127.0.0.1:70000"}, "HOST:PORT"),
        (HandshakeParams, {"peer": "[::1]:6881"}, "set info_hash"),
        (HandshakeParams, {"info_hash": "abc"}, "40 hex digits"),
        (HandshakeParams, {"peer_role": "initiator"}, "only libtorrent"),
        (HandshakeParams, {"peer": "libtorrent", "dh_bits": 1024}, "set dh_bits to 768"),
        (TransferParams, {"peer": "libtorrent", "cipher": "aes-128-cfb"}, "no AES"),
        (MemoryParams, {"most": 150}, "above fewest"),
        (MemoryParams, {"item": "cipher", "cipher": "none"}, "no cipher"),
    ],
)
def test_parameters_that_cannot_work_are_refused(model, params, advice):
    with pytest.raises(ValueError, match=advice):
        model(**params)


def test_windows_add_up_to_the_whole_transfer_even_when_pieces_come_in_bursts():
    rates, spans = windows(1.0, [1.05, 1.05, 1.05, 1.1, 1.1, 1.2, 1.2])
    assert spans == pytest.approx([0.05, 0.05, 0.1])
    assert sum(map(operator.mul, rates, spans)) == pytest.approx(7 * PIECE_BYTES)


def test_a_slow_encrypted_handshake_is_suspected_of_a_stall(spec):
    def dawdles(number):
        time.sleep(0.5)

    with own_client(cipher="none") as plain, own_client(refuses=dawdles) as slow:
        arms = {"plain": plain | {"cipher": "none"}, "rc4": slow | {"connections": 1}}
        result = benchctl_json("run", spec("mse.handshake", arms=arms))
    assert [c["arm"] for c in result["caveats"] if c["code"] == "nagle-stall"] == ["rc4"]


def test_a_cap_beyond_the_machine_is_pointed_out(spec):
    path = spec("mse.transfer", params={"size": "1 MiB", "bandwidth": "1000 Gbit/s"})
    assert "cap-not-reached" in codes(benchctl_json("run", path))


def test_a_transfer_in_turns_stays_under_its_cap_and_has_cpu_from_its_stretch(spec):
    params = {"size": "1 MiB", "bandwidth": "20 MB/s"}
    arms = {"plain": {"cipher": "none"}, "rc4": {}}
    result = benchctl_json("run", spec("mse.transfer", params=params, arms=arms, turns="40 ms"))
    for _, _, trial in Store().open().trials(both_kinds=True):
        assert trial.series["throughput"].traits.turns[0] == 0  # it only finds the rate
        assert trial.series["receiver_cpu_per_byte"].weights.tolist() == [2**20]
        stretch = trial.stretch["throughput"]
        assert (stretch.values * stretch.weights).sum() == pytest.approx(2**20)
        assert 2**20 / stretch.weights.sum() <= 20e6
    assert row(result, arm="rc4", metric="throughput")["versus"]["relative"] is not None


def test_libtorrent_transfers_say_that_they_take_no_turns(spec, libtorrent):
    params = {"size": "1 MiB", "peer": "libtorrent"}
    assert "no-turns" in codes(
        benchctl_json("run", spec("mse.transfer", params=params, turns="40 ms"))
    )


@pytest.mark.parametrize("peer_role", ["receiver", "initiator"])
def test_libtorrent_handshakes_take_turns(spec, libtorrent, peer_role):
    params = {"peer": "libtorrent", "peer_role": peer_role, "connections": 10}
    arms = {"plain": {"cipher": "none"}, "rc4": {}}
    benchctl_json("run", spec("mse.handshake", params=params, arms=arms, turns="5 ms"))
    plain, rc4 = (trial for _, _, trial in Store().open().trials(both_kinds=True))
    assert len(plain.series["time"].traits.turns) == len(rc4.series["time"].traits.turns)
    assert len(rc4.stretch["time"].values) == 10
