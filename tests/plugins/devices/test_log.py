"""`device.log`, and the values that are taken from any user's log."""

import json

import pytest

import benchctl as api
from tests.plugins.devices.standins import Babbler, write_spec

HANDOVER = {
    "log_pattern": r"handover (?P<t>\S+) us",
    "log_metrics": {"push_time": {"field": "t", "unit": "us"}},
}


def printed(folder, lines, params, status=0, **keys):
    (folder / "board.py").write_text(f"print(*{lines!r}, sep='\\n', end=''); exit({status})")
    params = {"start": "board.py", "duration": "30 s", **params}
    return api.run(write_spec(folder, "device.log", params, **keys))


def caveats(result, code):
    return [caveat for caveat in result.caveats if caveat.code == code]


def test_a_board_that_only_prints_is_measured_from_its_first_whole_line(tmp_path):
    params = {
        "log_pattern": r"(\w+ +)?(?P<speed>[\d.]+) KiB/s",
        "log_metrics": {"speed": {"field": "speed", "unit": "KiB/s"}},
        "duration": "0.2 s",
    }
    # Whenever the port is opened, the first that it gives is the end of a line.
    with Babbler(b"80.0 KiB/s\r\nSHA    14") as board:
        spec = write_spec(tmp_path, "device.log", params)
        result = api.run(spec, api.Options(targets=[board.target]))
    speed = result.row(metric="speed")
    assert (speed.value, speed.unit, speed.better) == (1480 * 1024, "B/s", "higher")


def test_impossible_values_are_left_out_and_counted_over_all_trials(tmp_path):
    values = [41, 41, 4294901801, 41, -7, 41, "nan"]
    result = printed(tmp_path, [f"handover {value} us" for value in values], HANDOVER, repeats=2)
    assert result.row(metric="push_time").value == pytest.approx(41e-6)
    [caveat] = caveats(result, "impossible-values")
    assert caveat.message.startswith("6 of 14 logged values of push_time") and not caveat.doubt


def test_a_size_may_be_negative_but_not_a_rate_and_a_few_possible_values_do_not_pass(tmp_path):
    metrics = {"grown": {"field": "b", "unit": "B"}, "speed": {"field": "r", "unit": "MB/s"}}
    lines = [json.dumps({"b": -8, "r": [2, -1, -1]})]
    budgets = [{"metric": "speed", "min": "1 MB/s"}]
    result = printed(tmp_path, lines, {"log_metrics": metrics}, budgets=budgets, repeats=2)
    assert [result.row(metric=name).value for name in metrics] == [-8, 2e6]
    assert result.verdict == "inconclusive"


@pytest.mark.parametrize(
    ("lines", "status", "said"),
    [
        (["handover 4294901801 us"], 0, "can be true, such as 4294901801 us"),
        (["handover 41 us, on core 1"], 0, "must match the whole message"),
        (["no probe found"], 3, "ended with status 3.\n  | no probe found"),
        (["handover 41 us", "rst:0xc (SW_CPU_RESET),boot:0x13"], 0, "firmware restarted it"),
    ],
)
def test_a_log_without_a_figure_says_why(lines, status, said, tmp_path):
    [problem] = printed(tmp_path, lines, HANDOVER, status).problems
    assert said in problem.message + problem.remedy


@pytest.mark.parametrize("target", ["local", "qemu://esp32c3"])
def test_it_needs_a_board_or_a_command(target, tmp_path):
    with pytest.raises(api.UsageError, match="--target serial:PORT"):
        api.make_plan(write_spec(tmp_path, "device.log", HANDOVER), api.Options(targets=[target]))


def test_the_shipped_example():
    result = api.run("own-log", api.Options(quick=True, repeats=1))
    for arm in ("sha256", "blake2s"):
        time, speed = (result.row(arm=arm, metric=name).samples for name in ("time", "speed"))
        assert time.min * speed.max == pytest.approx(64 * 1024, rel=0.05)


@pytest.mark.parametrize(
    ("build", "swept", "code"),
    [
        (b"ELF file SHA256:  5f3a9c011...", False, "same-build"),
        (b"ELF file SHA256:  5f3a9c011...", True, "same-build"),
        (b"", False, "build-unknown"),
    ],
)
def test_a_board_that_is_flashed_differently_must_show_another_build(build, swept, code, tmp_path):
    params = {**HANDOVER, "flash": "echo -D SECURITY={security}", "duration": "0.1 s"}
    keys = {"arms": {"plain": {"security": "off"}, "sealed": {"security": "on"}}}
    keys = {"sweep": {"security": ["off", "on"]}} if swept else keys
    with Babbler(b"handover 41 us\nI (20) app_init: %s\nhandover 41 us\n" % build) as board:
        spec = write_spec(tmp_path, "device.log", params, **keys)
        result = api.run(spec, api.Options(targets=[board.target]))
    assert {c.code for c in result.caveats if "build" in c.code} == {code}
    is_doubted = [bool(caveat.doubt) for caveat in caveats(result, code)]
    assert is_doubted == [code == "same-build" and not swept]


def test_different_builds_raise_no_doubt(tmp_path):
    class Reflashed(Babbler):
        def say(self, _):
            build = (tmp_path / "build").read_bytes().strip()
            super().say(b'{"t": 41, "build": "%s"}\n' % build * 2 if build else b"")

    (tmp_path / "build").touch()
    params = {
        "flash": "sh -c 'echo {security} > build; sleep 0.1'",
        "log_metrics": HANDOVER["log_metrics"],
        "log_facts": {"build": "build"},
        "duration": "0.1 s",
    }
    arms = {"plain": {"security": "off"}, "sealed": {"security": "on"}}
    with Reflashed(b"") as board:
        spec = write_spec(tmp_path, "device.log", params, arms=arms)
        result = api.run(spec, api.Options(targets=[board.target]))
    assert result.status == "complete"
    assert not [caveat for caveat in result.caveats if "build" in caveat.code]
