"""How often timing.leakage finds a leak that is there, and flags one that is not.

python benchmarks/pqc_leakage.py [RUNS]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import benchctl

SPEC = Path(__file__).resolve().parent.parent / "specs" / "pqc-leakage.yaml"


def main(store, runs):
    registry = benchctl.Registry.installed()
    print("| subject | fail | inconclusive | pass | leaky control found | null control quiet |")
    print("|---|---|---|---|---|---|")
    for subject in ("early-exit", "compare-digest"):
        options = benchctl.Options(overrides=[f"subject={subject}"])
        counts = Counter()
        for _ in range(runs):
            result = benchctl.run(SPEC, options, store=store, registry=registry)
            counts[result.verdict] += 1
            counts["found"] += min(result.row(metric="leaky_t").repeats) > 10
            counts["quiet"] += max(result.row(metric="null_t").repeats) < 4.5
        cells = [
            f"{counts[key]}/{runs}" for key in ("fail", "inconclusive", "pass", "found", "quiet")
        ]
        print(f"| {subject} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(benchctl.Store(Path(folder)), int(sys.argv[1]) if sys.argv[1:] else 20)
