"""A spec or a table reads the same in every promised encoding."""

import random
import subprocess
import sys

import pytest

from benchctl_spec.source import decode

WORDS = (
    *("plain", "5 µs", "20 °C", "café", "Müller", "Größe", "“sealed”", "it’s", "3 ± 1", "5 €"),
    *("São Paulo", "señal", "a – b", "2×", "½", "1\u00a0000", "ÉTÉ", "naïve…", "m²", "Ångström"),
    *("5 μs", "延迟", "暗号化のコスト", "지연", "задержка", "🚀", "✅ ok", "Δt ≤ 5", "Łódź"),
)
MESSY = (
    "±×÷°§¶©®™†‡•",
    "|---|:-:|***|###|<<>>|$%&|",
    "µµµ ééé üüü",
    "aBcDeFgH+/xYzQ== é",
)
SHAPES = (
    "name: {}\n",
    "{0},b\n1,2\n",
    "time ({})\n1.5\n",
    "# {}\nbenchmarks: [{{scenario: command, params: {{run: 'true'}}}}]\n",
    "description: {0}\nbenchmarks:\n  - scenario: lsl.stream\n    arms:\n      {1}: {{}}\n",
    'arm;"{0}";note\n{rows}sealed;13,5;{1}\n',
    "arm,time,note\n{rows}sealed,13.5,{0}\n{rows}",
    "{0}\t{1}\n{rows}",
)
#: Each codec, and what is written before the text.
ENCODINGS = [
    *((codec, bom) for codec in ("utf-8", "utf-16-le", "utf-16-be") for bom in ("", "\ufeff")),
    ("utf-32-le", "\ufeff"),
    ("utf-32-be", "\ufeff"),
    ("cp1252", ""),
]


def texts():
    chance = random.Random(0)
    for shape in SHAPES:
        for word in (*WORDS, *MESSY):
            count = chance.choice([1, 10, 300])
            rows = "".join(f"plain,{chance.random():.4f},\n" for _ in range(count))
            yield shape.format(word, chance.choice([word, *WORDS[:20]]), rows=rows)


def files(codec, bom):
    for text in texts():
        for ending in ("\n", "\r\n"):
            data = (bom + text.replace("\n", ending)).encode(codec, "ignore")
            if data.decode(codec) == bom + text.replace("\n", ending):
                yield text, data


@pytest.mark.parametrize(("codec", "bom"), ENCODINGS)
def test_a_file_reads_as_it_was_written(codec, bom):
    saved = list(files(codec, bom))
    assert len(saved) > 300
    assert [text for text, data in saved if decode(data) != text] == []


@pytest.mark.parametrize(("codec", "bom"), ENCODINGS)
@pytest.mark.parametrize("sign", "µ€é±")
def test_a_very_short_file_does_too(codec, bom, sign):
    texts = [f"a: {sign}\n", f"t\n5 {sign}"]
    if bom or "16" not in codec:  # UTF-16 without a BOM is known from five characters on.
        texts += [sign, f"a{sign}"]
    assert [decode((bom + text).encode(codec)) for text in texts] == texts


@pytest.mark.parametrize("codec", ["utf-8", "cp1252"])
def test_the_end_of_a_long_file_counts(codec):
    text = "arm,time\n" + "plain,0.5\n" * 100_000 + "scellé,1\n"
    assert decode(text.encode(codec)) == text


@pytest.mark.parametrize("text", ["", "\x1b[32mok\x1b[0m\n", "BM_copy,5 µs\n", "┌─┐ \x1b[1m5 µs\n"])
def test_utf_8_that_looks_like_binary_is_read(text):
    assert decode(text.encode()) == text


def test_help_does_not_load_the_decoder():
    command = [sys.executable, "-X", "importtime", "-m", "benchctl", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "click" in imports and "chardet" not in imports
