"""Fuzzes one parser with atheris: python fuzz/run.py PARSER [SECONDS] [SEED_FILE...]"""

import importlib
import logging
import sys
from pathlib import Path

import atheris

HERE = Path(__file__).resolve().parent
OURS = ["benchctl", "benchctl_plugins", "benchctl_spec", "benchctl_worker"]


def main(name="", seconds="60", *seed_files):
    logging.getLogger("benchctl").setLevel(logging.ERROR)
    with atheris.instrument_imports(include=OURS):
        parsers = importlib.import_module("parsers").PARSERS
        if name not in parsers:
            sys.exit(f"{__doc__}\nPARSER is one of: {', '.join(parsers)}")
        check, seeds = parsers[name]()
        seeds = [*seeds, *(Path(file).read_bytes() for file in seed_files)]
        for seed in seeds:  # so that what is imported on first use is instrumented too
            check(seed)
    corpus = HERE / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    flags = [f"-max_total_time={seconds}", "-timeout=10", "-max_len=4096", "-print_final_stats=1"]
    flags += [f"-artifact_prefix={corpus}-", f"-dict={HERE / 'tokens.dict'}"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], check)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
