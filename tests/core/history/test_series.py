import pytest

from benchctl import Store, UsageError, history, sparkline
from tests.core.history.stores import add_run, commit, forty_runs, noise


@pytest.fixture
def store():
    return Store()


def add_times(store, times, first_day=0, **options):
    return [
        add_run(store, first_day + day, {"a": {"time": time}}, **options)
        for day, time in enumerate(times)
    ]


def outcomes(store, **options):
    return [
        finding.outcome
        for finding in history.check_history(history.load_history(store), **options).findings
    ]


def test_steps_name_their_run_commit_direction_and_environment(store):
    ids = forty_runs(store)
    series = {(s.arm, s.metric): s for s in history.load_history(store).series}
    steps = {
        key: [(ids.index(step.run.id), step.change) for step in one.steps]
        for key, one in series.items()
        if one.steps
    }
    assert steps == {
        ("zstd", "time"): [(20, "worse")],
        ("gzip", "throughput"): [(26, "worse")],
        ("lz4", "time"): [(14, "better")],
        ("lz4", "throughput"): [(14, "better")],
    }
    [step] = series["zstd", "time"].steps
    assert step.relative == pytest.approx(0.2, abs=0.03)
    assert (step.previous.commit, step.run.commit) == (commit(19), commit(20))
    assert list(map(str, step.environment)) == ["kernel 6.1 → 6.5"]


def test_a_fact_that_always_changes_explains_no_step(store):
    for day in range(12):
        facts = {"job": day, "libraries": {"zlib": "1.3" if day >= 6 else "1.2"}}
        add_run(store, day, {"a": {"time": 2 if day >= 6 else 1}}, facts=facts)
    [series] = history.load_history(store).series
    assert list(map(str, series.steps[0].environment)) == ["zlib 1.2 → 1.3"]


def test_machines_parameters_cases_and_names_split_series(store):
    add_times(store, [1, 1], params={"level": 1})
    add_times(store, [2], 2, params={"level": 9})
    add_times(store, [3], 3, params={"level": 1}, facts={"hostname": "pi"})
    add_times(store, [4], 4, params={"level": 1}, case={"size": 4})
    add_times(store, [5], 5, params={"level": 1}, name="weekly")
    found = {
        (s.name, s.machine, s.title): len(s.points) for s in history.load_history(store).series
    }
    assert found == {
        ("nightly", "box", "zip / a / time (level=1)"): 2,
        ("nightly", "box", "zip / a / time (level=9)"): 1,
        ("nightly", "pi", "zip / a / time"): 1,
        ("nightly", "box", "zip / size=4 / a / time"): 1,
        ("weekly", "box", "zip / a / time"): 1,
    }
    with pytest.raises(UsageError, match="Did you mean 'weekly'"):
        history.load_history(store, ["weakly"])


def test_points_follow_the_date_and_the_window(store):
    for day in (3, 1, 4, 2):
        add_times(store, [day], day)
    [series] = history.load_history(store, last=3).series
    assert [point.value for point in series.points] == pytest.approx([2, 3, 4])


def test_quick_and_unfinished_runs_stay_out_unless_asked_for(store):
    add_times(store, [1])
    add_times(store, [2], 1, quick=True)
    add_times(store, [3], 2, status="failed")
    [killed] = add_times(store, [4], 3, status="running")

    def values(**options):
        return [
            round(point.value) for point in history.load_history(store, **options).series[0].points
        ]

    assert values() == [1]
    assert values(quick=True) == [1, 2]
    assert values(unfinished=True) == [1, 3, 4]
    assert values() == [1]
    assert [(run.id, run.status) for run in history.load_history(store).left_out] == [
        (killed, "interrupted")
    ]


def test_the_overhead_shows_a_step_that_a_noisy_machine_hides(store):
    noisy, speed = noise(2), noise(3)
    for day in range(21):
        machine = speed(1) ** 15
        sealed = noisy(machine * (1.4 if day >= 18 else 1.1))
        add_run(store, day, {"plain": {"time": machine}, "sealed": {"time": sealed}})
    found = history.load_history(store)
    sealed = found.series[1]
    assert not sealed.steps
    [step] = sealed.overhead.steps
    assert (step.run.commit, step.change) == (commit(18), "worse")
    assert [finding.of_overhead for finding in history.check_history(found).regressions] == [True]


def test_a_slow_machine_passes_a_check_of_overheads_alone(store):
    for day, machine in enumerate([1] * 6 + [2]):
        add_run(store, day, {"plain": {"time": machine}, "sealed": {"time": 1.1 * machine}})
    assert outcomes(store) == ["regression", "regression", "ok"]
    assert outcomes(store, overhead_only=True) == ["ok"]


def test_overheads_against_another_baseline_are_not_mixed_in(store):
    add_run(store, 0, {"old": {"time": 1}, "a": {"time": 2}})
    add_run(store, 1, {"new": {"time": 4}, "a": {"time": 2}})
    [series] = [series for series in history.load_history(store).series if series.arm == "a"]
    assert series.overhead.baseline == "new"
    assert [point.value for point in series.overhead.points] == pytest.approx([0.5])


def test_an_accepted_step_is_the_new_normal_even_without_the_index(store):
    *_, slow = add_times(store, [1] * 6 + [1.3])
    assert outcomes(store) == ["regression"]
    store.open(slow).accept()
    assert outcomes(store) == ["accepted"]
    add_times(store, [1.3], 7)
    (store.folder / "index.sqlite").unlink()
    assert outcomes(store) == ["ok"]
    store.open(slow).accept(False)
    assert outcomes(store) == ["regression"]
    store.open(slow).accept()
    add_times(store, [1.6], 8)
    assert outcomes(store) == ["regression"]


def test_the_check_covers_the_newest_run_of_each_spec_and_no_retired_series(store):
    add_times(store, [1] * 6 + [2], name="first")
    add_times(store, [1] * 6 + [2], name="second")
    add_times(store, [1], 9, name="second", benchmark="renamed")
    assert outcomes(store) == ["regression", "too-short"]


def test_sparklines_keep_small_noise_small():
    assert sparkline([1, 1, 2, 2]) == "▁▁██"
    assert len(set(sparkline([1, 1.001, 0.999]))) <= 2
    assert sparkline([1] * 50 + [2] * 50, 4) == "▁▁██"
    assert len(sparkline([0, 0])) == 2
