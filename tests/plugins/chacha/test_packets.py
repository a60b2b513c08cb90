import json

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms
from hypothesis import given
from hypothesis import strategies as st

import benchctl as api
from benchctl.store.writer import Writer
from benchctl_plugins.chacha.measure import known
from benchctl_plugins.chacha.measure.native import (
    Library,
    PacketLoop,
    SodiumPacketLoop,
)
from benchctl_plugins.shared.native.library import host_compiler
from benchctl_worker import Failure
from tests.plugins.devices.standins import need_emulator, one_line, write_spec
from tests.support import ROOT, benchctl, benchctl_json, need_program, row, shared_file


@pytest.fixture(scope="module", params=["-O2 -Wall -Wextra -Werror", "-O3 -flto"])
def library(request, tmp_path_factory):
    need_program("cc")
    return Library(host_compiler(None), request.param, tmp_path_factory.mktemp("cache"))


def test_every_published_keystream(library):
    vectors = json.loads(shared_file("vectors/chacha.json").read_text())
    assert len(vectors["keystream"]) == 24
    for vector in vectors["keystream"]:
        key, nonce = bytes.fromhex(vector["key"]), bytes.fromhex(vector["nonce"])
        assert library.keystream(vector["rounds"], key, nonce).hex() == vector["keystream"]
    block = vectors["rfc8439"]["block"]
    stream = library.keystream(20, bytes.fromhex(block["key"]), bytes.fromhex(block["nonce"]))
    assert stream[64 * block["counter"] :].hex() == block["keystream"]


@given(
    st.sampled_from([8, 12, 20]),
    st.sampled_from([128, 256]),
    st.sampled_from(known.KEYSTREAMS),
    st.integers(1, 200),
)
def test_the_timed_loop_encrypts_every_packet(library, rounds, key_bits, keystream, size):
    params = {"rounds": rounds, "key_bits": key_bits, "keystream": keystream, "packet": size}
    packets, blocks = known.cycle(params)
    link = PacketLoop(library, params)
    assert link.packets(3 * packets) == 3 * blocks

    stream = library.keystream(rounds, bytes(key_bits // 8), bytes(8), 64 * 3 * blocks)
    at = folded = 0
    for _ in range(3 * packets):
        left = -at % 64
        if keystream == "fresh" or (keystream == "no-straddle" and left < size):
            at += left
        folded ^= int.from_bytes(stream[at : at + size])
        at += size
    assert link.packet.raw == folded.to_bytes(size)


def test_libsodium_does_the_same_work(library):
    params = {"rounds": 20, "key_bits": 256, "keystream": "fresh", "packet": 1000}
    links = [PacketLoop(library, params), SodiumPacketLoop(library, params)]
    for link in links:
        link.packets(5)
    assert links[0].packet.raw == links[1].packet.raw != bytes(1000)


def test_a_libsodium_that_hides_its_cipher_still_gives_a_chacha20_keystream(library, monkeypatch):
    monkeypatch.setattr("benchctl_plugins.chacha.measure.native._load_sodium", lambda _: None)
    link = SodiumPacketLoop(library, {"rounds": 20, "key_bits": 256, "packet": 1000})
    link.packets(2)
    cipher = Cipher(algorithms.ChaCha20(bytes(32), bytes(4) + b"LibsodiumDRG"), None)
    assert link.is_generator and link.packet.raw == cipher.encryptor().update(bytes(1000))


def test_a_miscompiled_cipher_is_not_timed(tmp_path):
    need_program("cc")
    wrong = Library(host_compiler(None), "-O1 -w -D__BYTE_ORDER__=__ORDER_BIG_ENDIAN__", tmp_path)
    with pytest.raises(Failure, match="wrong keystream"):
        PacketLoop(wrong, {"rounds": 20, "key_bits": 256, "keystream": "fresh", "packet": 8})


def test_a_build_is_kept_until_its_flags_change(tmp_path):
    need_program("cc")

    def built(flags):
        Library(host_compiler(None), flags, tmp_path)
        return {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}

    first = built("-O0")
    assert built("-O0") == first
    assert len(built("-O1")) == 2


@pytest.mark.parametrize(
    ("params", "code", "said"),
    [
        ({"compiler": "no-such-cc"}, 3, "Install one"),
        ({"flags": "--no-such-flag"}, 3, "no-such-flag"),
        ({"implementation": "libsodium", "rounds": 12}, 2, "only rounds: 20"),
    ],
)
def test_what_cannot_be_built_says_why(params, code, said, tmp_path):
    need_program("cc")
    done = benchctl("run", write_spec(tmp_path, "chacha.packets", params), expect=code)
    assert said in one_line(done.stderr)


def test_the_shipped_host_spec():
    need_program("cc")
    result = benchctl_json("run", ROOT / "specs/chacha.yaml", "--quick")
    place = {"benchmark": "rounds", "case": {"packet": 14, "packet_rate": 1000}, "arm": "chacha20"}
    times = row(result, metric="time", **place)["repeats"]
    for metric, expected in {
        "cpu": [1000 * time for time in times],
        "packets_per_second": [1 / time for time in times],
        "throughput": [14 / time for time in times],
    }.items():
        assert row(result, metric=metric, **place)["repeats"] == pytest.approx(expected)
    slower = place | {"case": {"packet": 14, "packet_rate": 50}}
    assert row(result, metric="time", **slower)["repeats"] == times
    assert row(result, metric="cpu", **slower)["repeats"] == pytest.approx([50 * t for t in times])
    assert row(result, metric="worst_time", **place)["value"] > 0
    assert row(result, benchmark="bulk", arm="libsodium", metric="throughput")["value"] > 0
    assert {(b["metric"], b["advisory"]) for b in result["budgets"]} == {
        ("cpu", False),
        ("time", True),
    }


def test_a_swept_rate_is_measured_once_and_resumes_as_one(tmp_path):
    need_emulator("esp32c3")
    sweep = {"packet_rate": ["50 Hz", "1 kHz"]}
    spec = write_spec(tmp_path, "chacha.packets", {}, sweep=sweep, repeats=2)
    events = []
    result = api.run(spec, api.Options(targets=["qemu://esp32c3"]), listeners=events.append)
    # As if it had been killed between storing a trial and storing its copy.
    run = api.Store().open(result.id)
    writer = Writer(run.folder)
    writer.discard_repeat((0, 1), 1)
    writer.release()
    result = api.Execution.resume(run, listeners=events.append).finish()
    assert [e.repeat for e in events if isinstance(e, api.TrialStarted)] == [0, 1, 1]
    slow, fast = result.rows(metric="cpu")
    assert fast.repeats == pytest.approx([20 * slow.value] * 2) and fast.exact


def test_a_rate_that_reaches_the_firmware_is_measured_for_itself(tmp_path):
    sweep = {"packet_rate": ["50 Hz", "1 kHz"]}
    spec = write_spec(tmp_path, "chacha.packets", {"flash": "make R={packet_rate}"}, sweep=sweep)
    assert [case.shares for case in api.make_plan(spec).benchmarks[0].cases] == [None, None]


def test_the_shipped_microcontroller_spec():
    need_emulator()
    result = benchctl_json("run", ROOT / "specs/chacha-mcu.yaml", "--quick")
    counted = [entry for entry in result["results"] if entry["metric"] == "instructions"]
    assert len(counted) == 8
    for entry in counted:
        assert entry["exact"]
        assert entry["repeats"] == [entry["value"]] * 2
        place = {key: entry[key] for key in ("benchmark", "case", "arm")}
        clock = {"esp8285": 80e6, "esp32c3": 160e6}[entry["benchmark"]]
        cpu = row(result, metric="cpu", **place)
        assert cpu["value"] == pytest.approx(entry["value"] / clock * 1000)
    assert {c["benchmark"] for c in result["caveats"] if c["code"] == "emulated"} == {
        "esp8285",
        "esp32c3",
    }
    assert {b["verdict"] for b in result["budgets"] if b["advisory"]} == {"fail"}
    assert result["verdict"] == "warn"
