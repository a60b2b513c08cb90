"""One source of `device.kernel` on a host, in QEMU and on a board."""

import pytest

import benchctl as api
from benchctl_plugins.shared.devices.measure.chips import library_files
from benchctl_worker import Failure
from tests.plugins.devices.standins import (
    Board,
    compile_for_host,
    emulated,
    need_emulator,
    write_spec,
)
from tests.support import ROOT, benchctl, need_program

SPECK = ROOT / "specs/own/speck.c"
KERNELS = """
#include <string.h>
#include "benchctl.h"
static uint32_t step;
static uint8_t key[2];
static const char *setup(void)
{
    step = bench_number("rounds", 20);
    bench_hex("key", key, sizeof key);
    return 0;
}
static uint32_t spin(uint32_t n)
{
    volatile uint32_t sum = 0;
    while (n--)
        for (uint32_t i = 0; i < step; i++)
            sum++;
    return sum;
}
static uint32_t once(uint32_t n) { return spin(n ? 200 : 0); }
static uint32_t late(uint32_t n) { memset(key, 0, 2); return n ? bench_number("late", 0) : 0; }
void bench_user_kernels(void)
{
    static struct bench_kernel all[] = {
        {"spin", setup, spin, 0}, {"once", setup, once, 0}, {"late", 0, late, 0}};
    for (int i = 0; i < 3; i++)
        bench_add_kernel(all + i);
}
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("kernels") / "mine.c"
    path.write_text(KERNELS)
    return path


@pytest.fixture(scope="module")
def chip(source):
    with emulated("esp32c3", [source]) as client:
        yield client


def run(folder, params, target="local", scenario="device.kernel", **keys):
    need_program("cc")
    return api.run(write_spec(folder, scenario, params, **keys), api.Options(targets=[target]))


@pytest.mark.parametrize(
    ("arguments", "said", "remedy"),
    [
        ({"round": 8}, "never read its argument `round`", "in vain for: rounds, key"),
        ({"rounds": 8, "key": "00", "x": 1}, "never read its argument `x`", "Take it out"),
        *(({"rounds": n}, f"cannot read '{n}'", "decimal") for n in ("1k", -1, 1.5, 2**32, "")),
        *(({"key": key}, f"cannot read '{key}'", "pairs") for key in ("0", "zz", "000000")),
    ],
)
def test_an_argument_that_the_kernel_did_not_take_is_an_error(chip, arguments, said, remedy):
    with pytest.raises(Failure, match=said) as raised:
        chip.run("spin", 1, arguments)
    assert remedy in raised.value.remedy


def test_an_argument_may_be_read_while_running(chip):
    assert chip.run("late", 1, {"late": 2**32 - 1}).result == 2**32 - 1


def test_an_unknown_kernel_is_told_the_known_ones(chip):
    with pytest.raises(Failure, match="no such kernel") as raised:
        chip.run("spn", 1, {})
    assert "spin, chacha-block" in raised.value.remedy


def test_on_a_host_each_arm_keeps_its_own_arguments(source, tmp_path):
    arms = {f"r{n}": {"args": {"rounds": n}, "expect": n} for n in (10, 10000)}
    result = run(tmp_path, {"kernel": "spin", "sources": [str(source)], "rate": "50 Hz"}, arms=arms)
    few, many = (result.row(arm=arm, metric="time").samples.min for arm in arms)
    assert many > 30 * few
    assert result.row(arm="r10", metric="cpu").samples.min == pytest.approx(50 * few)


@pytest.mark.parametrize(
    ("params", "target", "said"),
    [
        ({"kernel": "spin", "args": {"round": 8}}, "local", "never read its argument `round`"),
        ({"kernel": "spin", "expect": 21}, "local", "returned 20, not 21"),
        ({"kernel": "once"}, "local", "optimised away"),
        ({"kernel": "once"}, "qemu://esp32c3", "optimised away"),
    ],
)
def test_a_wrong_kernel_is_not_timed(source, params, target, said, tmp_path):
    need_emulator("esp32c3")
    result = run(tmp_path, {"sources": [str(source)], **params}, target)
    assert said in result.problems[0].message and not result.results


def test_an_exact_count_depends_on_neither_the_clock_nor_the_scenario(tmp_path):
    need_emulator("esp8266")
    params = {"kernel": "chacha-packet", "args": {"size": 12, "keystream": 1}}
    arms = {"slow": {"clock": "1 MHz"}, "fast": {"clock": "160 MHz"}}
    kernel = run(tmp_path, params, "qemu://esp8266", arms=arms)
    params = {"packet": "12 B", "keystream": "no-straddle"}
    packets = run(tmp_path, params, "qemu://esp8266", "chacha.packets")
    counts = [
        row.value for result in (kernel, packets) for row in result.rows(metric="instructions")
    ]
    assert counts == [counts[0]] * 3


def test_the_shipped_example_runs_on_a_host_and_in_qemu():
    need_program("cc")
    need_emulator("esp32c3")
    options = api.Options(repeats=1, only=["host", "esp32c3"], overrides=["size=8"])
    result = api.run("own-cipher", options)
    assert result.status == "complete", result.problems
    assert len(result.rows(metric="time")) == 4
    # 27 rounds, each of an addition, two XORs and two rotations, of which RISC-V has none.
    assert result.row(arm="speck", metric="instructions").value > 27 * 9
    [table] = result.tables
    assert table.columns == ["case", "platform", "arm", "time", "instructions", "of first arm"]
    host, chip = (row[3:] for row in table.rows if row[2] == "Speck64/128")
    assert host[0].value == result.row(benchmark="host", arm="speck", metric="time").value
    assert (host[0].mark, host[1], chip[0].mark) == ("", None, "emulated")
    assert chip[2].value == pytest.approx(chip[1].value / table.rows[2][4].value)


def test_a_board_runs_the_same_source_through_an_exported_project(tmp_path):
    benchctl("firmware", "arduino", tmp_path / "board", "--source", SPECK)
    own = list((tmp_path / "board").glob("user*.c"))
    library = [path for path in library_files() if path.suffix == ".c"]
    port = ROOT / "tests/plugins/devices/pty_port.c"
    with Board(program=compile_for_host("speck", *library, *own, port)) as board:
        params = {"kernel": "speck", "sources": [str(SPECK)], "expect": 0x8C6FA548}
        result = run(tmp_path, params, board.target)
    assert result.row(metric="cycles").value > 0
    assert "not-flashed" in {caveat.code for caveat in result.caveats}
