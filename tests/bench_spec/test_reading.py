"""However a spec is saved or typed, it means the same or is refused."""

import contextlib
import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from benchctl_spec import compose
from benchctl_spec.errors import SpecError
from tests.bench_spec.scenarios import WHOLE, first_arm, load, one, problems

SAVED = {
    "bom-crlf": WHOLE.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": WHOLE.encode("utf-16"),
    "utf-16-be-no-bom": WHOLE.encode("utf-16-be"),
    "cp1252": WHOLE.encode("cp1252"),
    "cr": WHOLE.replace("\n", "\r"),
    "tabs": re.sub(r"(?m)^(  )+", lambda m: "\t" * (len(m[0]) // 2), WHOLE),
    "no-break-spaces": WHOLE.replace(" ", "\u00a0"),
    "curly-quotes": WHOLE.replace('"ssh://pi"', "“ssh://pi”").replace("padded}", "‘padded’}"),
    "markers": f"---\n{WHOLE}...\n---\n",
    "tight": WHOLE.replace("1000 Hz", "1kHz").replace("30 s", "30s").replace("4, 16, ", "4,16,"),
    "loose": WHOLE.replace("Hz", "hz").replace("30 s", "30 sec").replace("5%", "5 %"),
    "micro": WHOLE.replace("100 us", "100 μs"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_spec_means_what_the_clean_one_means(tmp_path, way):
    clean, other = load(tmp_path, WHOLE), load(tmp_path, SAVED[way])
    assert (other.description, other.benchmarks) == (clean.description, clean.benchmarks)


def test_a_spec_pasted_with_its_code_fence_says_so(tmp_path):
    [problem] = problems(tmp_path, f"```yaml\n{WHOLE}```\n")
    assert problem.line == 1 and "code fence" in problem.message


def test_a_tab_whose_width_matters_is_refused(tmp_path):
    [problem] = problems(tmp_path, one("params:") + "\tname: a\n")
    assert (problem.line, problem.column) == (4, 1)
    assert "indent with spaces" in problem.message


def test_typography_inside_real_quotes_is_kept(tmp_path):
    text = one("params: {run: 'say: “a”, b\u00a0c', script: “/C:\\new”}", "command")
    params = first_arm(load(tmp_path, text))
    assert (params.run, params.script) == ("say: “a”, b\u00a0c", "/C:\\new")


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("version", "1.10", "1.10"),
        ("version", "no", "no"),
        ("channels", "010", 10),
        ("channels", "1e3", 1000),
        ("rounds", "12", 12),
        ("verify", "no", False),
        ("chunk", "4", 4),
        ("chunk", "auto", "auto"),
        ("cap", "~", None),
        ("cap", "8 Mbit/s", 1e6),
        ("warmup", "0", 0.0),
        ("gaps", "[1 ms, 2 min]", [0.001, 120.0]),
    ],
)
def test_the_parameters_type_decides(tmp_path, name, text, value):
    found = getattr(first_arm(load(tmp_path, one(f"params: {{{name}: {text}}}"))), name)
    assert (found, type(found)) == (value, type(value))


def test_free_form_values_follow_yaml_1_2(tmp_path):
    args = "[1, '1', 1e3, 010, 0x10, no, true, null, 1:30, {a: [2.5]}]"
    params = first_arm(load(tmp_path, one(f"params: {{run: x, args: {args}}}", "command")))
    assert repr(params.args) == repr([1, "1", 1e3, 10, 16, "no", True, None, "1:30", {"a": [2.5]}])


def test_anchors_and_merge_keys(tmp_path):
    text = "x-base: &base {channels: 2, rounds: 8}\n" + one("params: {rounds: 12, <<: *base}")
    params = first_arm(load(tmp_path, text))
    assert (params.channels, params.rounds) == (2, 12)


def test_pyyaml_without_libyaml_reads_the_same(tmp_path, monkeypatch):
    clean = load(tmp_path, WHOLE)
    monkeypatch.setattr(compose, "_Parser", yaml.BaseLoader)
    assert load(tmp_path, WHOLE) == clean


PIECES = ["", "[", "]", "{", "}", ": ", ",", "- ", "\n", "\t", "&a ", "*a", "'", "~", "1e999", "<<"]
WORDS = re.split(r"(\W)", WHOLE)


@settings(max_examples=400)
@given(st.dictionaries(st.integers(0, len(WORDS) - 1), st.sampled_from(PIECES + WORDS), max_size=3))
def test_a_damaged_spec_raises_nothing_but_a_spec_error(tmp_path_factory, damage):
    text = "".join(damage.get(index, word) for index, word in enumerate(WORDS))
    with contextlib.suppress(SpecError):
        assert load(tmp_path_factory.getbasetemp(), text).benchmarks
