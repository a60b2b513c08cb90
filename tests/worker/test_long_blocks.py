import pytest

from benchctl_worker import Operation


def looping(bench, each, fixed):
    def loop(calls):
        bench.now += round((fixed + calls * each) * 1e9)
        return fixed + calls * each

    return Operation(loop=loop, block_seconds=0.02)


@pytest.mark.parametrize(("each", "fixed"), [(1e-9, 0), (1e-7, 0.005), (1e-3, 0.02), (0.3, 0)])
def test_what_a_loop_times_only_once_is_a_small_part_of_a_block(bench, each, fixed):
    bench.measure({"a": looping(bench, each, fixed), "b": looping(bench, each * 1.1, fixed)})
    for arm, cost in (("a", each), ("b", each * 1.1)):
        assert bench.samples[arm, "time"][0] == pytest.approx(cost, rel=0.05)
    assert bench.timings["a"]["calls"] == bench.timings["b"]["calls"]
    assert 0.018 <= bench.timings["a"]["seconds"] / len(bench.samples["a", "time"]) <= 1.1
