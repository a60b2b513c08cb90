"""The timing engine, on a clock that only the operations advance."""

import pytest

from benchctl_worker import Failure, Operation, fill, fill_data


def test_arms_take_turns_in_short_blocks_with_the_collector_off(bench):
    bench.measure({"a": bench.costing("a", 25), "b": bench.costing("b", 26)})
    assert bench.samples["a", "time"] == pytest.approx([25e-6] * 16)
    assert bench.samples["b", "time"] == pytest.approx([26e-6] * 16)
    assert not any(enabled for _, enabled in bench.calls)
    blocks = "".join(name for name, _ in bench.calls[-32 * 11 :: 11])  # ten calls and a lead-in
    assert {blocks[at : at + 2] for at in range(0, 32, 2)} == {"ab", "ba"}


def test_inputs_are_prepared_outside_the_timed_region(bench):
    counter = iter(range(10**6))

    def prepare():
        bench.now += 10**6
        return next(counter)

    bench.measure({"a": Operation(bench.costing("a", 50), prepare=prepare)})
    assert set(bench.samples["a", "time"]) == {50e-6}
    assert len({call[2] for call in bench.calls}) == len(bench.calls)


def test_calls_are_timed_singly_given_iterations(bench):
    bench.measure({"a": bench.costing("a", 2000)}, iterations=37, warmup=5)
    assert bench.samples["a", "time"] == pytest.approx([0.002] * 37)
    assert len(bench.calls) == 42


@pytest.mark.parametrize(
    ("cause", "kept"), [("preempted", False), ("slept", True), ("worked", True)]
)
def test_only_a_block_that_lost_its_core_is_taken_again(bench, cause, kept):
    def call():
        bench.costing("a", 25)()
        if len(bench.calls) == 100:
            bench.now += 4_000_000
            bench.waited += 4_000_000 * (cause != "worked")
            bench.preempted += cause != "slept"
            bench.gave_way += cause == "slept"

    bench.measure({"a": call})
    assert (max(bench.samples["a", "time"]) > 100e-6) == kept


def test_a_preempted_block_that_held_work_of_its_own_is_kept_without_the_lost_time(bench):
    def call():
        bench.costing("a", 25)()
        if len(bench.calls) == 100:
            bench.now += 1_000_000
            bench.preempt(4000)

    bench.measure({"a": call})
    assert max(bench.samples["a", "time"]) == pytest.approx(125e-6)
    assert bench.timings["a"]["retaken"] == 0


def test_retaken_blocks_are_counted(bench):
    def call():
        bench.costing("a", 25)()
        if len(bench.calls) in (100, 150):
            bench.preempt(4000)

    bench.measure({"a": call})
    assert bench.timings["a"]["retaken"] == 2
    assert (bench.timings["a"]["calls"], bench.timings["a"]["seconds"]) == pytest.approx(
        (160, 0.004)
    )


def test_a_slow_call_is_made_few_times(bench):
    bench.measure({"a": bench.costing("a", 2_000_000)})
    assert (bench.samples["a", "time"], len(bench.calls)) == ([2.0], 2)


@pytest.mark.parametrize("first", [100_000, 3_000_000])
def test_a_costly_first_call_does_not_shrink_the_blocks(bench, first):
    costs = iter([first])
    bench.measure({"a": lambda: bench.costing("a", next(costs, 1))()})
    assert len(bench.calls) > 16 * 250


def test_an_awaitable_is_awaited_even_from_a_plain_function(bench):
    async def work():
        bench.costing("a", 40)()

    bench.measure({"a": lambda: work()})
    assert bench.samples["a", "time"] == pytest.approx([40e-6] * 16)


def test_an_amount_makes_a_throughput_weighted_by_time(bench):
    bench.measure({"a": Operation(bench.costing("a", 50), metric="rate", amount=1000)})
    assert bench.samples["a", "rate"] == pytest.approx([2e7] * 16 + [250e-6] * 16)


def test_a_native_loop_reports_its_own_time(bench):
    def loop(calls):
        bench.now += 930 + 10 * calls
        return 10e-9 * calls

    bench.measure({"a": Operation(loop=loop)})
    assert bench.samples["a", "time"] == pytest.approx([10e-9] * 16)


def test_placeholders():
    values = {"n": 5, "text": "{n}"}
    assert fill("awk '{print}' {n}{n} {text} {", values) == "awk '{print}' 55 {n} {"
    assert fill_data({"a": ["{n}", "n={n}", 1]}, values) == {"a": [5, "n=5", 1]}


def test_a_loop_that_returns_the_seconds_per_call_is_refused(bench):
    def loop(calls):
        bench.now += calls * 10_000
        return 10e-6

    with pytest.raises(Failure, match="1e-05 s for one call"):
        bench.measure({"a": Operation(loop=loop)})


def test_a_loop_with_a_fixed_cost_and_a_long_untimed_part_is_not(bench):
    def loop(calls):
        bench.now += 1000 + calls * 5005
        return 1e-6 + calls * 5e-9

    bench.measure({"a": Operation(loop=loop)})
    assert bench.samples["a", "time"][0] == pytest.approx(5e-9, rel=0.1)
