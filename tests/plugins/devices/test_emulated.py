"""The `qemu://` targets and the declarations, through the command line."""

import pytest

from benchctl import Options, UsageError, make_plan
from tests.plugins.devices.standins import need_emulator, one_line, write_spec
from tests.support import ROOT, benchctl, benchctl_json, row

LSL = {"firmware": "lsl", "lsl_name": "x", "lsl_peer": "127.0.0.1"}


def test_the_shipped_stream_spec():
    need_emulator("esp32c3")
    result = benchctl_json("run", ROOT / "specs/esp32-stream.yaml", "--quick", "--repeats", 1)
    assert not {"jitter", "throughput", "latency"} & {r["metric"] for r in result["results"]}
    assert "emulated" in {caveat["code"] for caveat in result["caveats"]}
    assert {r["value"] for r in result["results"] if r["metric"] == "loss"} == {0}
    seals = [
        row(result, benchmark="channels", case={"channels": n}, metric="seal_time")["value"]
        for n in (4, 8, 16, 32, 64)
    ]
    assert seals == sorted(set(seals))
    assert result["verdict"] == "pass"


def test_a_lower_bound_can_fail_a_budget_but_passes_only_on_a_stated_assumption(tmp_path):
    need_emulator("esp8266")
    spec = write_spec(
        tmp_path,
        "device.kernel",
        {"kernel": "fletcher", "args": {"size": "{size}"}, "size": 3, "expect": 0x40003},
        arms={"bound": {}, "range": {"cycles_per_instruction": [1.5, 3]}},
        budgets=[{"metric": "time", "max": "1 ms"}, {"metric": "time", "max": "10 ns"}],
    )
    result = benchctl_json("run", spec, "--target", "qemu://esp8266", expect=1)
    assert [b["verdict"] for b in result["budgets"]] == ["inconclusive", "pass", "fail", "fail"]
    assert "1.5 to 3 cycles per instruction" in result["budgets"][1]["reason"]
    least = row(result, arm="bound", metric="instructions")["value"] / 80e6
    assert row(result, arm="bound", metric="time")["interval"] == [pytest.approx(least), None]
    assert row(result, arm="range", metric="time")["interval"] == pytest.approx(
        [1.5 * least, 3 * least]
    )


def test_an_edited_header_is_rebuilt_and_work_that_was_optimised_away_is_refused(tmp_path):
    need_emulator("esp32c3")
    (tmp_path / "mine.c").write_text(
        '#include "benchctl.h"\n#include "body.h"\n'
        "static uint32_t run(uint32_t n) { KIND uint32_t x = 0; while (n--) x++; return x; }\n"
        'static struct bench_kernel mine = {"mine", 0, run, 0};\n'
        "void bench_user_kernels(void) { bench_add_kernel(&mine); }\n"
    )
    spec = write_spec(tmp_path, "device.kernel", {"kernel": "mine", "sources": ["mine.c"]})
    (tmp_path / "body.h").write_text("#define KIND volatile\n")
    result = benchctl_json("run", spec, "--target", "qemu://esp32c3")
    assert row(result, metric="instructions")["value"] == pytest.approx(5, abs=0.01)
    (tmp_path / "body.h").write_text("#define KIND\n")
    done = benchctl("run", spec, "--target", "qemu://esp32c3", expect=3)
    assert "optimised away" in one_line(done.stderr)


@pytest.mark.parametrize(
    ("params", "target", "said"),
    [
        ({"channels": 64, "baud": 921600}, "qemu://esp32c3", None),
        ({"channels": 64, "baud": 115200}, "qemu://esp32c3", "lower the rate to 192 Hz"),
        ({"log_pattern": "x"}, "serial:COM3", "scenario: device.log"),
        ({}, "local", "needs a device"),
        ({}, "qemu://esp32", "not a chip that can be emulated"),
        ({}, "serial:", "names no port"),
        ({}, "serial:socket://127.0.0.1", "needs a host and a port"),
        ({"flags": "-Os"}, "serial:COM3", "would change nothing"),
        ({"flags": "-Os", "flash": "make CFLAGS={flags}"}, "serial:COM3", None),
        ({"flash": "idf.py build && idf.py flash"}, "serial:COM3", "needs a shell"),
        ({"flash": "idf.py -D N={chanels}"}, "serial:COM3", "chanels"),
        ({"cycles_per_instruction": [3, 1]}, "qemu://esp32c3", "the least and the most"),
        ({"security": "aes"}, "qemu://esp32c3", "security is none or"),
        ({"lsl_name": "x"}, "serial:COM3", "add `firmware: lsl`"),
        (LSL, "qemu://esp32c3", "runs on a board"),
        (LSL | {"log_pattern": "("}, "serial:COM3", "not a valid regex"),
        (LSL | {"log_pattern": "x", "log_facts": {"rssi": "r"}}, "serial:COM3", "has no group"),
        (LSL | {"log_metrics": {"cpu": {"field": "c", "unit": "us"}}}, "serial:COM3", "unlike"),
    ],
)
def test_what_cannot_work_is_refused_before_measuring(params, target, said, tmp_path):
    spec, options = write_spec(tmp_path, "device.stream", params), Options(targets=[target])
    if said is None:
        assert make_plan(spec, options).benchmarks
    else:
        with pytest.raises(UsageError, match=said):
            make_plan(spec, options)


@pytest.mark.parametrize(("params", "baud"), [({}, 2_000_000), (LSL, 115200)])
def test_the_usual_baud_is_the_firmwares(params, baud, tmp_path):
    plan = make_plan(write_spec(tmp_path, "device.stream", params), Options(targets=["serial:x"]))
    assert plan.benchmarks[0].cases[0].params["default"]["baud"] == baud
