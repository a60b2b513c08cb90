import importlib.util
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import benchctl as api
from benchctl_plugins.lsl.measure.wire import Wire
from benchctl_plugins.lsl.scenario import LslStreamParams
from tests.plugins.lsl.tracing import addresses_in, traced
from tests.support import ROOT, benchctl_json, row
from tests.toy import write_spec

SEALED = "chacha20-poly1305"
SHORT = {"rate": "200 Hz", "duration": "0.5 s", "warmup": "50 ms"}


@pytest.fixture
def run(tmp_path):
    def run(params, arms=None, **more):
        benchmark = {"scenario": "faulty", "params": {**SHORT, **params}, "repeats": 1, **more}
        plugins = [str(Path(__file__).with_name("faulty_plugin.py"))]
        return api.run(
            write_spec(tmp_path, benchmark | ({"arms": arms} if arms else {}), plugins=plugins)
        )

    return run


def delivered(result, arm="default"):
    counts = result.row(arm=arm, metric="delivery").counts
    return counts.hits, counts.total


def notes(result):
    return result.benchmarks[0].cases[0].notes["default"]


def codes(result):
    return {caveat.code for caveat in result.caveats}


def test_the_main_job_delivers_everything_and_stays_off_the_network(tmp_path):
    prefix = traced(tmp_path / "trace")
    spec = ROOT / "specs/ethernet.yaml"
    lengths = "--set", "duration=1s", "--set", "sustain=1s"
    result = benchctl_json("run", spec, "--quick", "--repeats", 1, *lengths, prefix=prefix)

    assert addresses_in(tmp_path / "trace") == {"127.0.0.1"}
    for arm in ("plain", "padded", "sealed"):
        assert row(result, arm=arm, metric="delivery")["counts"] == {"hits": 1000, "total": 1000}
        latency = row(result, arm=arm, metric="latency")
        assert latency["samples"]["n"] == (1000 if latency["sustained"] else 20 * 45)
    measured = {r["metric"] for r in result["results"] if r["arm"] == "sealed"}
    assert measured == {m.name for m in api.Registry.installed().scenario("lsl.stream").metrics}
    assert row(result, arm="sealed", metric="latency")["contrasts"][0]["baseline"] == "padded"
    [same_host] = [caveat for caveat in result["caveats"] if caveat["code"] == "same-host"]
    assert "--target inlet=" in same_host["remedy"]
    assert {"liblsl", "pylsl", "nacl"} <= set(result["environment"]["inlet"]["libraries"])


def test_a_flipped_bit_is_rejected_and_counted(run):
    result = run({"security": SEALED, "fault": "flip"})
    assert delivered(result) == (90, 100) and notes(result)["corrupt"] == 10
    assert "rejected-samples" in codes(result)


def test_a_replayed_sample_is_rejected_and_counted(run):
    result = run({"security": SEALED, "fault": "replay", "duration": "525 ms"})
    assert delivered(result) == (105, 105) and notes(result)["replayed"] == 10
    assert result.row(metric="latency").samples.n == 105


def test_dropped_samples_lower_delivery_by_exactly_that_much(run):
    arms = {
        "plain": {},
        "sealed": {"security": SEALED},
        "wrapping": {"format": "int8", "channels": 1},  # its sequence numbers wrap at 128
    }
    result = run({"fault": "drop", "rate": "400 Hz"}, arms)
    assert [delivered(result, arm) for arm in arms] == [(180, 200)] * 3


def test_a_planted_delay_is_reported(run):
    result = run({"rate": "100 Hz", "duration": "1 s"}, {"a": {}, "b": {"fault": "delay"}})
    # Noise only ever adds, so the quickest samples show the delay on any machine.
    quickest = [result.row(arm=arm, metric="latency").samples.min for arm in "ab"]
    assert 0 < quickest[0] < 0.002 <= quickest[1]
    assert quickest[1] - quickest[0] == pytest.approx(0.002, abs=0.0005)


def test_an_outlet_that_cannot_keep_up_is_off_rate(run):
    assert "off-rate" in codes(run({"fault": "slow"}))


def test_chunks_and_odd_sizes_arrive_whole(run):
    result = run({"chunk": 10, "format": "int16", "channels": 3, "security": SEALED})
    assert delivered(result) == (100, 100)
    assert result.row(metric="push_time").samples.n == 10
    assert result.row(metric="latency").samples.min > 0


def test_text_markers_at_random_times_arrive_and_their_loss_is_counted(run):
    arms = {"plain": {}, "sealed": {"security": SEALED}}
    result = run({"format": "string", "channels": 2, "irregular": True, "fault": "drop"}, arms)
    assert [delivered(result, arm) for arm in arms] == [(90, 100)] * 2


def test_an_irregular_stream_keeps_its_average_rate():
    params = LslStreamParams(rate=50, duration=20, irregular=True).model_dump()
    wire = Wire(params)
    burst = wire.next_burst(SimpleNamespace(is_short=False, kind="whole"))
    gaps = np.diff(wire.schedule(burst, seed=1)[burst.first_counted :])
    assert (len(gaps), gaps.mean()) == (999, pytest.approx(0.02))
    assert gaps.std() == pytest.approx(0.02, rel=0.2)  # as of an exponential distribution


def test_an_arm_can_load_its_own_liblsl(run, tmp_path):
    folder = Path(importlib.util.find_spec("pylsl").origin).parent / "lib"
    bundled = next(path for path in folder.iterdir() if "lsl" in path.name)
    shutil.copy(bundled, tmp_path / "mine.so")
    (tmp_path / "mine.cfg").write_text("[tuning]\nTimeProbeCount = 6 ; fewer\n")
    result = run({"liblsl": "mine.so", "liblsl_config": "mine.cfg"})
    assert notes(result)["inlet_liblsl"]["file"] == str(tmp_path / "mine.so")
    (tmp_path / "mine.so").write_text("not a library")
    assert "mine.so" in run({"liblsl": "mine.so"}).problems[0].message
    with pytest.raises(api.UsageError, match=r"mien\.so"):
        run({"liblsl": "mien.so"})


def test_the_published_protocol_is_one_line_away():
    options = api.Options(turns="off", overrides=["duration=30 s"], repeats=5)
    [benchmark] = api.make_plan("ethernet", options).benchmarks
    assert (benchmark.cases[0].turns, benchmark.repeats) == (None, 5)
    assert benchmark.cases[0].params["plain"]["duration"] == 30


def test_in_turns_each_arm_keeps_its_own_samples_and_losses(run):
    arms = {"plain": {}, "lossy": {"fault": "drop", "security": SEALED}, "late": {"fault": "delay"}}
    result = run({"duration": "0.1 s", "sustain": "0.5 s", "warmup": "5 ms"}, arms, turns="50 ms")
    assert [delivered(result, arm) for arm in arms] == [(100, 100), (90, 100), (100, 100)]
    trials = {t.header.arm: t for _, _, t in api.Store().open().trials(both_kinds=True)}
    assert trials["plain"].series["latency"].traits.turns == [9] * 2
    assert trials["lossy"].series["latency"].traits.turns == [8] * 2
    assert len(trials["plain"].stretch["latency"].values) == 100
    assert trials["late"].series["latency"].values.min() >= 0.002


def test_an_arm_that_cannot_keep_up_in_turns_does_not_pass(run):
    budgets = [{"metric": "latency", "max": "10 s"}]
    arms = {"plain": {}, "slow": {"fault": "slow"}}
    result = run({"duration": "0.2 s"}, arms, turns="50 ms", budgets=budgets, repeats=2)
    assert "slow" in {caveat.arm for caveat in result.caveats if caveat.code == "off-rate"}
    [slow] = [budget for budget in result.budgets if budget.arm == "slow"]
    assert slow.verdict == "inconclusive" and slow.doubt
