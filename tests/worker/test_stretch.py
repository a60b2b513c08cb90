"""Sustained stretches, on a clock that only the operations advance."""

import gc
from itertools import count, groupby
from math import log

import pytest

from benchctl_worker import Operation


def cost(bench, arm="a"):
    return bench.timings[arm]["seconds"] / bench.timings[arm]["calls"]


def rarely(bench, every, event):
    """A call of 10 µs that also does something else once in so many calls."""
    numbers = count(1)

    def call():
        bench.now += 10_000
        if next(numbers) % every == 0:
            event()

    return call


def test_arms_take_turns_for_as_long_as_each_other_with_the_collector_on(bench):
    bench.sustain({"a": bench.costing("a", 25), "b": bench.costing("b", 100)})
    assert (cost(bench), cost(bench, "b")) == pytest.approx((25e-6, 100e-6))
    assert [bench.timings[arm]["seconds"] for arm in "ab"] == pytest.approx([0.25] * 2, abs=0.02)
    assert all(enabled for _, enabled in bench.calls)
    assert len(list(groupby(name for name, _ in bench.calls))) > 20
    assert bench.timings["a"]["rare"] == 0
    assert bench.timings["a"]["growth"] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("every", [500, 5000])
def test_a_rare_cost_is_part_of_the_total(bench, every):
    bench.sustain({"a": rarely(bench, every, bench.costing("flush", 30 * every))})
    assert cost(bench) == pytest.approx(40e-6, rel=0.1)
    assert bench.timings["a"]["rare"] == pytest.approx(0.75, abs=0.03)


@pytest.mark.parametrize("every", [10_000, 30_000, 50_000, 100_000])
def test_a_rare_cost_that_comes_early_is_not_overstated(bench, every):
    call = rarely(bench, every, bench.costing("flush", 30_000))
    for _ in range(every - 2000):
        call()
    bench.sustain({"a": call})
    assert cost(bench) == pytest.approx(10e-6 + 0.03 / every, rel=0.05)


def test_time_lost_to_another_process_is_left_out_and_the_work_beside_it_is_not(bench):
    def preempted_flush():
        bench.now += 15_000_000
        bench.preempt(15_000)

    bench.sustain({"a": rarely(bench, 500, preempted_flush)})
    assert cost(bench) == pytest.approx(40e-6, rel=0.1)


def test_preemption_is_no_rare_cost(bench):
    bench.sustain({"a": rarely(bench, 400, lambda: bench.preempt(4000))})
    assert cost(bench) == pytest.approx(10e-6)
    assert bench.timings["a"]["rare"] == pytest.approx(0, abs=1e-6)


def test_waiting_is_the_arms_own_time_even_on_a_shared_core(bench):
    def wait_then_queue():
        bench.sleep(5000)
        bench.preempt(3000)

    bench.sustain({"a": rarely(bench, 500, wait_then_queue)})
    assert cost(bench) == pytest.approx(20e-6, rel=0.05)


def test_collections_are_timed(bench):
    def slowly(phase, _):
        bench.now += 10_000_000 * (phase == "stop" and collecting)

    def collect():
        nonlocal collecting
        collecting = True
        gc.collect(0)
        collecting = False

    collecting = False
    gc.callbacks.append(slowly)
    try:
        bench.sustain({"a": rarely(bench, 1000, collect)})
    finally:
        gc.callbacks.remove(slowly)
    assert bench.timings["a"]["collecting"] == pytest.approx(0.5, abs=0.03)


def test_the_garbage_of_the_set_up_is_not_charged_to_the_calls(bench):
    class Cycle:
        def __del__(self):
            bench.now += 30_000_000

    old = Cycle()
    old.itself = old
    gc.collect()
    del old
    bench.sustain({"a": rarely(bench, 20_000, gc.collect)})
    assert cost(bench) == pytest.approx(10e-6)


def test_growth_is_told_from_a_machine_that_slows_down(bench):
    grown, slowed = count(), count()
    bench.sustain(
        {
            "a": lambda: bench.costing("a", 20 + next(grown) / 100)(),
            "b": lambda: bench.costing("b", 20 if next(slowed) < 4000 else 30)(),
        }
    )
    assert bench.timings["a"]["growth"] > log(1.5)
    assert bench.timings["b"]["growth"] == pytest.approx(0, abs=1e-6)


def test_preparing_inputs_stays_untimed(bench):
    def prepare():
        bench.now += 200_000

    bench.sustain({"a": Operation(bench.costing("a", 50), prepare=prepare)})
    assert cost(bench) == pytest.approx(50e-6)


def test_time_lost_in_a_call_is_not_shared_out_to_its_preparation(bench):
    def prepare():
        bench.now += 500_000

    preempted = rarely(bench, 100, lambda: bench.preempt(4000))
    bench.sustain({"a": Operation(lambda _: preempted(), prepare=prepare)})
    assert cost(bench) == pytest.approx(10e-6)


@pytest.mark.parametrize(("period", "cost"), [(10, 2), (500, 250)])
def test_a_cost_that_comes_by_the_clock_does_not_count_the_other_arms_turns(bench, period, cost):
    due = []

    def refreshing():
        bench.now += 10_000
        due[:] = due or [bench.now + period * 1e6]
        if bench.now > due[0]:
            bench.now += cost * 1_000_000
            due[0] = bench.now + period * 1e6

    steady = {name: bench.costing(name, 10) for name in "abc"}
    bench.sustain({**steady, "new": refreshing}, seconds=0.25)
    timing = bench.timings["new"]
    assert timing["seconds"] / timing["calls"] == pytest.approx(
        10e-6 * (1 + cost / period), rel=0.15
    )
