"""Keeps the checks of fuzz/ working, and replays the inputs that once broke them."""

import pytest

from fuzz.parsers import PARSERS

FOUND = {
    "worker": [
        b'{"type": "samples", "arm": "a", "metric": "time", "weighted": false,'
        b' "traits": {"assumption": "\\ud800"}}\n' + bytes(8)
    ],
}


@pytest.mark.parametrize("parser", PARSERS)
def test_a_parser_passes_its_check(parser):
    check, seeds = PARSERS[parser]()
    assert seeds
    for data in (b"", *seeds, *FOUND.get(parser, ())):
        check(data)
