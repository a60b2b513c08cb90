"""Users' own ciphers and clients."""

import os
import runpy
import socket
import struct
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from types import SimpleNamespace

import pytest

import benchctl
from benchctl_plugins.mse.connections import TransferParams
from benchctl_plugins.mse.measure import own_cipher
from benchctl_plugins.mse.measure.ciphers import encryptor, standard
from benchctl_plugins.mse.measure.connection import Endpoint, listen
from benchctl_plugins.mse.measure.keys import HandshakeError, sha1
from benchctl_plugins.mse.measure.leecher import Leecher
from benchctl_plugins.mse.measure.stream import Stream
from benchctl_plugins.mse.measure.torrents import Torrent, encode, read_torrent
from benchctl_worker import Failure
from tests.support import ROOT, benchctl_json, need_program, row, unavailable
from tests.toy import write_spec

RC4 = runpy.run_path(str(ROOT / "specs/examples/own_rc4.py"))["Rc4"]().encryptor
ARMS = {"plain": {"cipher": "none"}, "rc4": {"cipher": "rc4"}}


@pytest.fixture
def checked(monkeypatch):
    @contextmanager
    def in_this_process(trial, kind, *arguments):
        yield lambda method, *given: getattr(kind(*arguments), method)(*given)

    def check(make, decryptor=None, **params):
        own = SimpleNamespace(encryptor=make, decryptor=decryptor or make)
        monkeypatch.setattr(own_cipher, "load_implementation", lambda trial: own)
        monkeypatch.setattr(own_cipher, "counterpart", in_this_process)
        params = {"implementation": "own.py:It", "cipher": "rc4", "size": 3000, **params}
        return own_cipher.OwnCipher(SimpleNamespace(params=params, first=True, note=lambda *_: 0))

    return check


def reversed_key(key):
    return RC4(key[::-1])


def only_the_start(key):
    transform, done = RC4(key), []

    def partly(data):
        count = max(0, 100 - sum(done))
        done.append(len(data))
        return transform(data[:count]) + data[count:]

    return partly


@pytest.mark.parametrize(
    ("make", "step"),
    [
        (lambda key: bytes, "wrong key"),
        (only_the_start, "wrong key"),
        (lambda key: lambda data: RC4(key)(data), "one stream"),
        (lambda key: RC4(os.urandom(20)), "round trip"),
        (lambda key: None, "round trip"),
        (reversed_key, "the same output as benchctl's"),
    ],
)
def test_a_wrong_cipher_is_refused_at_a_named_step(checked, make, step):
    with pytest.raises(Failure, match=f"check '{step}'"):
        checked(make)


@pytest.mark.parametrize("make", [RC4, lambda key: encryptor("rc4", key)])
def test_rc4_drops_the_start_of_its_keystream_once_whoever_does_that(checked, make):
    cipher = checked(make)
    assert cipher.make(False)(bytes(50)) == encryptor("rc4", *cipher.secrets)(bytes(50))


def test_aes_and_ciphers_that_claim_no_standard_pass(checked):
    checked(reversed_key, algorithm="other")
    aes = "aes-256-cfb"
    checked(
        lambda key, iv: standard(aes, key, iv).encryptor().update,
        lambda key, iv: standard(aes, key, iv).decryptor().update,
        cipher=aes,
    )


def test_the_shipped_cipher_runs():
    options = benchctl.Options(quick=True, repeats=1, overrides={"size": "1 KiB", "gc": "false"})
    result = benchctl.run(ROOT / "specs/mse-own.yaml", options)
    assert result.row(arm="own").value > 0
    assert result.tables[0].rows == [["examples/own_rc4.py:Rc4", "rc4", "cryptography"]]


DATA = os.urandom(100_000)
PIECE = 2**15
INFO = {
    b"name": b"two",
    b"piece length": PIECE,
    b"pieces": b"".join(sha1(DATA[at : at + PIECE]) for at in range(0, len(DATA), PIECE)),
}
#: Two files, and keys out of order, so that encoding it anew would give another hash.
RAW_INFO = encode(INFO)[:-1] + b"5:filesld6:lengthi60000eed6:lengthi40000eeee"


def message(kind, body=b""):
    return struct.pack(">IB", len(body) + 1, kind) + body


@contextmanager
def seed(data, choke_at=None):
    """Serves each request; at one of them it chokes, forgets the rest, and unchokes."""
    ours, theirs = socket.socketpair()

    def serve():
        theirs.sendall(bytes(4) + message(5, b"\xf0") + message(1))
        with suppress(OSError), theirs, theirs.makefile("rb") as reader:
            reader.read(5)
            for number, request in enumerate(iter(lambda: reader.read(17), b"")):
                piece, offset, size = struct.unpack(">III", request[5:])
                if number == choke_at:
                    reader.read(17 * (6 - number))
                    theirs.sendall(message(0) + message(1))
                else:
                    block = data[piece * PIECE + offset :][:size]
                    theirs.sendall(message(7, request[5:13] + block))

    thread = threading.Thread(target=serve)
    thread.start()
    with closing(Stream(ours)) as stream:
        leecher = Leecher(stream, 60)
        leecher.wait_to_be_served()
        yield leecher
    thread.join()


@pytest.mark.parametrize("choke_at", [None, 3])
def test_every_piece_of_several_files_arrives_even_after_a_choke(tmp_path, choke_at):
    (tmp_path / "t").write_bytes(b"d7:comment4:info4:info" + RAW_INFO + b"e")
    torrent = read_torrent(str(tmp_path / "t"))
    assert (torrent.info_hash, torrent.length) == (sha1(RAW_INFO), len(DATA))
    with seed(DATA, choke_at) as leecher:
        assert [leecher.has(piece) for piece in (0, 3, 4, 99)] == [True, True, False, False]
        assert list(leecher.download(torrent, range(4))) == [PIECE, PIECE, PIECE, 1696]


def test_a_damaged_piece_fails_the_download():
    with seed(DATA[:70_000] + bytes(30_000)) as leecher, pytest.raises(HandshakeError) as error:
        list(leecher.download(Torrent.of(RAW_INFO), range(4)))
    assert "piece 2 failed its hash check" in str(error.value)


@pytest.mark.parametrize("data", [b"", b"<html>", b"d4:infod4:name1:xee", b"d4:info" + b"l" * 9999])
def test_what_is_no_torrent_is_named(tmp_path, data):
    (tmp_path / "t").write_bytes(data)
    with pytest.raises(Failure, match="not a torrent"):
        read_torrent(str(tmp_path / "t"))


@pytest.mark.parametrize(
    ("params", "advice"),
    [
        ({"peer": "127.0.0.1:6881"}, "set info_hash"),
        ({"client": "seed {torrent}"}, "must pass {port}"),
        ({"client": "seed {torrent} {port}", "peer": "libtorrent"}, "not both"),
        ({"client": "seed {torrent} {port}", "bandwidth": 1e6}, "cannot cap"),
        ({"torrent": "a.torrent"}, "HOST:PORT"),
    ],
)
def test_parameters_that_cannot_work_are_refused(params, advice):
    with pytest.raises(ValueError, match=advice):
        TransferParams(**params)


def test_a_client_that_ends_says_why(tmp_path):
    client = f"'{sys.executable}' -c 'exit(\"no such flag\")' {{torrent}} {{port}}"
    params = {"client": client, "size": "1 KiB"}
    result = benchctl.run(write_spec(tmp_path, {"scenario": "mse.transfer", "params": params}))
    assert "ended with status 1.\n  | no such flag" in result.problems[0].message


@pytest.fixture
def alone():
    """A command prefix for a network namespace that has only a loopback."""
    need_program("unshare", "ip", "aria2c")
    if subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode:
        unavailable("needs network namespaces")
    return ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def test_aria2_is_measured_plain_and_with_rc4(alone):
    options = "--repeats", 1, "--set", "size=4MiB", "--set", "timeout=60s"
    result = benchctl_json("run", ROOT / "specs/mse-aria2.yaml", *options, prefix=alone)
    [case] = result["benchmarks"][0]["cases"]
    for arm in ARMS:
        assert case["notes"][arm]["checked_bytes"] == 4 * 2**20
        assert row(result, arm=arm, metric="throughput")["value"] > 0
        assert row(result, arm=arm, metric="initiator_cpu_per_byte")["value"] > 0
        assert row(result, arm=arm, metric="client_memory")["value"] > 2**20


@contextmanager
def polling_client(period):
    """Like aria2, it looks for a connection only so often, and then speaks either protocol."""
    stopping = threading.Event()

    def serve():
        while not stopping.is_set():
            with suppress(TimeoutError, HandshakeError), listener.accept()[0] as sock:
                time.sleep(period)
                is_plain = sock.recv(20, socket.MSG_PEEK).startswith(b"\x13BitTorrent")
                Endpoint(bytes(20), "none" if is_plain else "rc4", timeout=60).answer(sock)

    with listen("127.0.0.1") as listener:
        listener.settimeout(0.05)
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield {"peer": f"127.0.0.1:{listener.getsockname()[1]}", "info_hash": "00" * 20}
        finally:
            stopping.set()
            thread.join()


@pytest.mark.parametrize(("baseline", "turns"), [("none", "20 ms"), ("rc4", None)])
def test_a_client_that_waits_is_not_called_the_same_and_keeps_to_the_limit(
    tmp_path, baseline, turns
):
    budgets = [
        {"metric": "time", "max": "20 s", "arm": "rc4"},
        {"metric": "success", "min": "100%"},
    ]
    arms = {"first": {"cipher": baseline}, "rc4": {"cipher": "rc4"}}
    benchmark = {"scenario": "mse.handshake", "arms": arms, "budgets": budgets, "time_limit": "1 s"}
    with polling_client(0.1) as params:
        benchmark |= {"params": params | {"connections": 40}, **({"turns": turns} if turns else {})}
        plan = benchctl.make_plan(write_spec(tmp_path, benchmark))
        plan.benchmarks[0].repeats = 1
        result = benchctl.Execution.start(plan).finish()
    assert {"mostly-waiting", "cut-short"} <= {caveat.code for caveat in result.caveats}
    time_row = result.row(arm="rc4", metric="time")
    assert time_row.samples.n < 40 and time_row.versus.doubt == "waiting dwarfs the work"
    doubts = {budget.metric: budget.doubt for budget in result.budgets if budget.arm == "rc4"}
    assert doubts == {"time": time_row.doubt, "success": None}


def test_a_transfer_that_outruns_its_plan_is_cut_short(tmp_path):
    params = {"size": "64 MiB", "bandwidth": "20 MB/s"}
    benchmark = {"scenario": "mse.transfer", "params": params, "time_limit": "0.3 s"}
    plan = benchctl.make_plan(write_spec(tmp_path, benchmark))
    plan.benchmarks[0].repeats, plan.benchmarks[0].cases[0].seconds = 1, 0.01
    result = benchctl.Execution.start(plan).finish()
    assert "cut-short" in {caveat.code for caveat in result.caveats}
    [(_, _, trial)] = benchctl.Store().open().trials()
    sent, checked = (trial.series[f"{r}_cpu_per_byte"].weights for r in ("initiator", "receiver"))
    assert 0 < sent == checked < 64 * 2**20
