import ctypes
import itertools
import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from nacl.bindings import crypto_aead_chacha20poly1305_ietf_encrypt as sodium_seal

from benchctl_plugins.devices.measure import serial_stream
from benchctl_plugins.shared.devices.measure.chips import CHIPS, library_files
from benchctl_plugins.shared.devices.measure.lines import baud_needed, encode
from benchctl_worker import Failure
from tests.plugins.devices.standins import compile_for_host, emulated
from tests.support import benchctl, shared_file


@pytest.fixture(scope="module", params=CHIPS)
def chip(request):
    with emulated(request.param) as client:
        yield client


def test_every_published_keystream(chip):
    vectors = json.loads(shared_file("vectors/chacha.json").read_text())["keystream"]
    assert len(vectors) == 24
    for vector in vectors:
        key, nonce = bytes.fromhex(vector["key"]), bytes.fromhex(vector["nonce"])
        assert chip.keystream(vector["rounds"], key, nonce).hex() == vector["keystream"]


def test_a_block_costs_the_same_every_time_and_under_1900_instructions(chip):
    costs = {chip.run("chacha-block", 1, {"rounds": 20}).cost for _ in range(30)}
    assert len(costs) == 1
    assert 960 < costs.pop() <= 1900  # 20 rounds are 960 additions, XORs and rotations


@pytest.mark.parametrize("size", [8, 14, 64, 100])
def test_no_packet_costs_more_than_the_worst(chip, size):
    def costs(kernel, packets):
        totals = [chip.run(kernel, calls, {"size": size}).cost for calls in range(1, packets + 2)]
        return [later - earlier for earlier, later in itertools.pairwise(totals)]

    [worst] = costs("chacha-worst", 1)
    assert 0 <= worst - max(costs("chacha-packet", 32)) <= 5  # it also rewinds the keystream


@pytest.mark.parametrize("channels", [1, 4, 17, 256])
def test_the_chip_seals_as_libsodium_does(chip, channels):
    stream = serial_stream.receive(chip, channels, 250, 70 if channels == 4 else 3, sealed=True)
    assert [sample.number for sample in stream.samples] == list(range(int(stream.totals["made"])))
    assert all(sample.seal > 2000 > sample.push > channels for sample in stream.samples)


def test_a_stream_costs_the_same_every_time(chip):
    streams = [serial_stream.receive(chip, 8, 250, 20, sealed=True) for _ in range(2)]
    first, second = ([(s.push, s.seal) for s in stream.samples] for stream in streams)
    assert first == second


def test_the_baud_estimate_covers_real_lines(chip):
    chip.send("stream", {"channels": 64, "count": 1, "key": "00" * 32})
    line = chip.monitor.next_line(float("inf")).text + "\n"
    assert 0.9 < 10 * len(line) / baud_needed(64, 1, sealed=True) <= 1
    chip.ask("totals", {})


def test_a_damaged_command_is_ignored(chip):
    damaged = encode("bad", "run", {"kernel": "fletcher", "calls": 1}).replace(b"=1", b"=7")
    chip.monitor.write(damaged + b"$" + b"x" * 1000 + b"\n$*00000000\n" + encode("ok", "hello", {}))
    assert chip.monitor.next_line(float("inf")).text.startswith("$ok hello")


def test_a_new_command_ends_a_stream_that_nobody_reads(chip):
    chip.send("stream", {"channels": 1, "count": 4_000_000_000})
    assert int(chip.ask("totals", {})["made"]) < 4_000_000_000


def test_a_refusal_gives_its_reason(chip):
    with pytest.raises(Failure, match="does not fit its scratch memory"):
        chip.run("chacha-packet", 1, {"size": 20000})


KERNELS = """
#include "benchctl.h"
static volatile int32_t a, b;
static const char *setup(void) { a = bench_number("a", 0); b = bench_number("b", 0); return 0; }
static uint32_t nops(uint32_t n) { if (n) __asm__ volatile(".rept 1000\\nnop\\n.endr"); return 0; }
static uint32_t nop(uint32_t n) { if (n) __asm__ volatile("nop"); return 0; }
static uint32_t divide(uint32_t n) { (void)n; return a / b * 1000 + a % b; }
static uint32_t crash(uint32_t n) { if (n) __asm__ volatile(".word 0"); return 0; }
void bench_user_kernels(void) {
    static struct bench_kernel all[] = {{"nops", 0, nops, 0}, {"nop", 0, nop, 0},
                                        {"divide", setup, divide, 0}, {"crash", 0, crash, 0}};
    for (int i = 0; i < 4; i++) bench_add_kernel(all + i);
}
"""


@pytest.mark.parametrize("name", CHIPS)
def test_a_users_kernels_are_counted_truly_and_their_crash_is_reported(name, tmp_path):
    (tmp_path / "mine.c").write_text(KERNELS)
    with emulated(name, [tmp_path / "mine.c"]) as chip:
        # The longer one may need a jump more, to get past its own length.
        assert chip.run("nops", 1, {}).cost - chip.run("nop", 1, {}).cost in (998, 999, 1000)
        assert chip.run("divide", 1, {"a": 1234567, "b": 89}).result == 13871048
        assert chip.run("divide", 1, {"a": 2**32 - 17, "b": 5}).result == 2**32 - 3002
        with pytest.raises(Failure, match=r"(?s)panicked.*Exception \(0[02]\): epc=0x[48]0"):
            chip.run("crash", 1, {})


@pytest.fixture(scope="module")
def seal():
    sources = [path for path in library_files() if path.name in ("bench_seal.c", "bench_chacha.c")]
    return ctypes.CDLL(str(compile_for_host("seal.so", "-shared", "-fPIC", *sources))).bench_seal


@given(st.binary(min_size=44, max_size=44), st.binary(max_size=300))
@example(b"\xff" * 44, b"\xff" * 1024)
def test_sealing_matches_libsodium(seal, secret, message):
    buffer = ctypes.create_string_buffer(message, len(message) + 16)
    seal(secret[:32], secret[32:], buffer, len(message))
    assert buffer.raw == sodium_seal(message, None, secret[32:], secret[:32])


@pytest.mark.parametrize(
    ("port", "main"), [("esp-idf", "main/port.c"), ("arduino", "my_board.ino")]
)
def test_an_exported_project_has_the_whole_library(port, main, tmp_path):
    folder = tmp_path / "my_board"
    assert "never run" in benchctl("firmware", port, folder, "--baud", 460800).stdout
    assert "#define BENCH_BAUD 460800\n" in (folder / main).read_text()
    code = (folder / main).parent
    sources = [path for path in code.glob("*.c") if path.name != "port.c"]
    compile_for_host("exported.so", "-O0", "-shared", "-fPIC", "-Wl,--no-undefined", *sources)
    assert {path.name for path in library_files()} < {path.name for path in code.iterdir()}
    assert "not empty" in benchctl("firmware", port, folder, expect=2).stderr
