"""How often history finds planted steps, and how often it cries wolf, on seeded 3% noise."""

import argparse

import numpy as np

from benchctl.history.expectation import expect
from benchctl.history.levels import find_shifts

NOISE = 0.03


def history(random, runs, step=0.0, at=0):
    values = 1 + NOISE * random.standard_normal(runs)
    values[at:] *= 1 + step
    return values.tolist()


def step_found(random, step, within):
    shifts = find_shifts(history(random, 50, step, 25))
    return any(shift.after > shift.before and abs(shift.at - 25) <= within for shift in shifts)


def range_holds_step(random):
    while not (shifts := find_shifts(history(random, 50, 0.05, 25))):
        pass
    return any(shift.earliest <= 25 <= shift.latest for shift in shifts)


def fails(random, earlier, step=0.0, tests=1, runs_after=1):
    values = history(random, earlier + runs_after, step, earlier)
    return values[-1] > expect(values, tests=tests).limit


def flat_store_fails(random, earlier):
    return any(fails(random, earlier, tests=100) for _ in range(100))


QUESTIONS = {
    "5% step in the middle of 50 runs: found": lambda r: step_found(r, 0.05, 25),
    "  within 5 runs of its place": lambda r: step_found(r, 0.05, 5),
    "  if found, inside the range of runs given": range_holds_step,
    "20% step in the middle of 50 runs: found at its run": lambda r: step_found(r, 0.2, 0),
    "50 flat runs: a step is shown": lambda r: bool(find_shifts(history(r, 50))),
    "8 flat runs: a step is shown": lambda r: bool(find_shifts(history(r, 8))),
    "--check, 20% step after 30 runs: caught on its first run": lambda r: fails(r, 30, 0.2),
    "  as one of 100 series": lambda r: fails(r, 30, 0.2, 100),
    "  as one of 100 series, on its second run": lambda r: fails(r, 30, 0.2, 100, 2),
    "  as one of 100 series, on its tenth run": lambda r: fails(r, 30, 0.2, 100, 10),
    "--check, 100 flat series of 30 runs: fails": lambda r: flat_store_fails(r, 30),
    "--check, 100 flat series of 6 runs: fails": lambda r: flat_store_fails(r, 6),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, default=1000)
    count = parser.parse_args().histories
    print(f"| of {count} histories | share | standard error |\n|---|---|---|")
    for seed, (question, happens) in enumerate(QUESTIONS.items()):
        random = np.random.default_rng(seed)
        share = np.mean([happens(random) for _ in range(count)])
        print(f"| {question} | {share:.1%} | {(share * (1 - share) / count) ** 0.5:.1%} |")
