"""Loss and rate from timestamps alone, for the ways in which senders stamp their samples."""

import numpy as np
import pytest

from benchctl_plugins.lsl.measure.timeline import number_by_stamps, slope


def exact(due, nominal, chance):
    return due


def when_pushed(due, nominal, chance):
    """A little late, and now and then stalled for up to 80 ms, after which it catches up."""
    stalls = chance.uniform(0, 0.08, len(due)) * (chance.random(len(due)) < 1 / nominal)
    stalls[-nominal // 2 :] = 0
    return np.maximum.accumulate(due + chance.exponential(0.05 / nominal, len(due)) + stalls)


def in_chunks(due, nominal, chance):
    """liblsl dates a chunk's samples back from its last, by the nominal rate."""
    ends = due[9::10] + chance.exponential(0.05 / nominal, len(due) // 10)
    return (ends[:, None] - np.arange(9, -1, -1) / nominal).ravel()


LOSSES = {
    "none": lambda numbers: numbers < 0,
    "single": lambda numbers: numbers % 97 == 50,
    "a run": lambda numbers: (numbers >= 300) & (numbers < 437),
    "heavy": lambda numbers: np.isin(numbers % 20, (3, 4, 11)),
}


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("stamped", [exact, when_pushed, in_chunks])
@pytest.mark.parametrize(("nominal", "error"), [(100, 0.001), (1000, 0.001), (500, -0.004)])
def test_each_lost_sample_and_the_true_rate_are_found(nominal, error, stamped, loss):
    numbers, rate = np.arange(10 * nominal), nominal * (1 + error)
    stamps = 5e5 + stamped(numbers / rate, nominal, np.random.default_rng(1))
    kept = ~LOSSES[loss](numbers)
    found, is_exact = number_by_stamps(stamps[kept], nominal)
    assert (found[-1], is_exact) == (numbers[kept][-1], True)
    assert 1 / slope(found, stamps[kept], stamps[kept]) == pytest.approx(rate, rel=5e-5)


def test_a_stream_at_half_its_nominal_rate_has_lost_nothing():
    assert number_by_stamps(np.arange(500) / 250, 500).numbers[-1] == 499


def test_a_sender_that_sleeps_between_samples_gives_only_an_estimate():
    chance = np.random.default_rng(1)
    steps = 0.004 + chance.exponential(0.0004, 2000)
    assert not number_by_stamps(np.cumsum(steps), 250).is_exact


@pytest.mark.parametrize("seed", range(1, 9))
def test_the_jitter_of_chunks_of_sound_is_no_loss(seed):
    numbers, chance = np.arange(441 * 500), np.random.default_rng(seed)
    stamps = numbers / 44100 + np.repeat(chance.exponential(0.001, 500), 441)
    kept = (numbers < 44100) | (numbers >= 44100 + 4410)
    found, is_exact = number_by_stamps(stamps[kept], 44100)
    assert found[-1] == pytest.approx(numbers[-1], abs=50) and not is_exact
