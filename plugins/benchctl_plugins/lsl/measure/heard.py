"""Turns what `lsl.listen` heard into metrics, and says how far they can be believed."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from benchctl_worker import Failure, Trial

from .clocks import Clocks
from .timeline import number_by_stamps, slope

#: Seconds. An older sample was not stamped by LSL's clock.
OLDEST = 30.0
#: Seconds by which the age may change in a trial before that needs explaining.
AGE_CHANGE = 0.002
#: A true rate further than this from the nominal one is no crystal's error.
RATE_ERROR = 0.01
#: Seconds by which even the quickest delivery may shift in a trial, as a computer wakes or idles.
#: No slope can tell that from a rate, and it may be alike in every repeat.
DELAY_SHIFT = 0.0001


class Heard(NamedTuple):
    """Every sample that came, before and after the measured time too."""

    info: Any
    stamps: Any
    arrivals: Any
    #: By the stream's counter, or None.
    numbers: Any
    start: float
    end: float
    clocks: Clocks | None


def record(trial: Trial, heard: Heard) -> None:
    info, nominal = heard.info, heard.info.nominal_srate()
    trial.note("nominal_rate", nominal)
    trial.fact("stream", f"{info.name()}: {info.channel_count()} channels, from {info.hostname()}")
    first, last = (int(at) for at in np.searchsorted(heard.arrivals, [heard.start, heard.end]))
    if last - first < (3 if nominal else 1):
        raise Failure(
            f"The stream '{info.name()}' sent {last - first} samples in "
            f"{heard.end - heard.start:.3g} s, which is too few to measure.",
            "Raise `duration`, or check that its device is sending.",
        )
    _record_age(trial, heard, slice(first, last))
    # With a sample beyond each end, so that a gap across one counts.
    around = slice(max(0, first - 1), last + 1)
    if nominal:
        _record_regular(trial, heard, around)
        return
    made, seconds = last - first, heard.end - heard.start
    if heard.numbers is not None:
        made += _record_loss(trial, heard.numbers[around])
    trial.record("rate", made / seconds, weights=seconds)


def _record_regular(trial: Trial, heard: Heard, measured: slice) -> None:
    nominal, numbers = heard.info.nominal_srate(), heard.numbers
    if numbers is None:
        numbers, is_exact = number_by_stamps(heard.stamps, nominal)
        if not is_exact:
            trial.caveat(
                "loss-estimated",
                "The timestamps are not evenly spaced, so loss, gaps and rate are estimates: a "
                "pause of the sender looks like loss, and a short gap can pass for a slow rate.",
                "If a channel counts the samples, name it in `counter_channel`.",
            )
    numbers, stamps, arrivals = (x[measured] for x in (numbers, heard.stamps, heard.arrivals))
    _record_loss(trial, numbers)
    trial.record("longest_gap", float(np.diff(arrivals).max()))
    neighbours = np.diff(numbers) == 1
    for metric, times in (("jitter", arrivals), ("stamp_jitter", stamps)):
        if neighbours.sum() > 1:
            trial.record(metric, float(np.diff(times)[neighbours].std(ddof=1)))

    unknown = DELAY_SHIFT / (heard.end - heard.start)
    # By arrivals, since a sender may work its stamps out from the nominal rate.
    if period := slope(numbers, arrivals, arrivals):
        error = 1 / period / nominal - 1
        trial.record("rate", 1 / period, uncertainty=unknown / period)
        trial.record("rate_error", abs(error), uncertainty=unknown)
        if abs(error) > RATE_ERROR:
            trial.caveat(
                "off-rate",
                f"The stream says {nominal:g} Hz, but runs at {1 / period:.4g} Hz.",
                "Correct the sender. Samples that are dropped evenly show only by a counter.",
            )
    if pace := slope(stamps, arrivals, arrivals):
        trial.record("clock_drift", abs(1 / pace - 1), uncertainty=unknown)
        trial.record("signed_drift", 1 / pace - 1)


def _record_loss(trial: Trial, numbers: Any) -> int:
    missing = np.diff(numbers) - 1
    trial.count("loss", int(missing.sum()), int(numbers[-1] - numbers[0]))
    trial.record("gaps", int(np.count_nonzero(missing)))
    return int(missing.sum())


def _record_age(trial: Trial, heard: Heard, measured: slice) -> None:
    if heard.clocks is None:
        trial.caveat(
            "no-age",
            "The sender's clock could not be read, so the age of samples is unknown.",
            "Allow UDP on ports 16572 to 16604. A small device's LSL may not tell its time.",
        )
        return
    ages, uncertainty = heard.clocks.delays(trial, heard.stamps[measured], heard.arrivals[measured])
    seconds, typical = heard.end - heard.start, float(np.median(ages))
    if not -(uncertainty or 0) <= typical <= OLDEST:
        trial.caveat(
            "no-age",
            f"Samples seem to be {typical:.3g} s old on arrival, so their timestamps do not come "
            "from the sender's LSL clock. Their age is left out.",
            "Have the sender stamp each sample by local_clock(), as it is taken.",
        )
        return
    is_even = bool(heard.info.nominal_srate())
    trial.record("age", ages, span=seconds if is_even else None, uncertainty=uncertainty)
    if len(ages) >= 30:
        early, middle, late = (float(third.min()) for third in np.array_split(ages, 3))
        is_steady = min(early, late) < middle < max(early, late)
        if is_steady and (change := 1.5 * abs(late - early)) > AGE_CHANGE:
            trial.caveat(
                "age-drifts",
                f"The age of samples {'grew' if late > early else 'fell'} by {change * 1e3:.3g} ms "
                "in one trial, so it depends on how long the stream has run.",
                "Either samples queue up, which also lowers `rate`; or their timestamps are "
                "counted from the nominal rate, and should be read from local_clock().",
            )
