"""Slips in the hooks other than scenarios."""

import types

import pytest

import benchctl as api
from benchctl.plugins.registry import OFFERS, Plugin, Registry
from tests.toy import toy_spec

PRELUDE = """
from benchctl import *
from click import command

class Far(Target):
    scheme = usage = description = "far"
    def __init__(self, url): pass
    def command(self, argv): return argv

def importer(read):
    return Importer("own", "", lambda file: True, lambda file: read())

def rows(*metrics, repeats=[[1.0]], **more):
    made = [ImportedRow("b", m, repeats, arm=str(at)) for at, m in enumerate(metrics)]
    return Imported(made, **more)

TIME = Metric("t", "s")
"""


def with_hook(hook, body):
    module = types.ModuleType("own")
    exec(f"{PRELUDE}@hookimpl\ndef benchctl_{hook}(): {body}", vars(module))
    return Registry([*Registry.installed().plugins, Plugin("own", "own 1.0", module)])


@pytest.mark.parametrize(
    ("hook", "body", "said"),
    [
        *((hook, "pass", "returns nothing") for hook in OFFERS),
        ("targets", "return [Far('far')]", "return the class Far"),
        ("targets", "del Far.command; return [Far]", "would run on this machine"),
        ("commands", "return [print]", "@click.command()"),
        ("commands", "return command('c')(json_option(lambda json: 0))", "argument `as_json`"),
        ("commands", "return command('c')(store_option(lambda store: 0))", "use context.store"),
        ("importers", "return [Importer]", "is not an Importer"),
    ],
)
def test_what_cannot_be_used_is_a_warning(caplog, hook, body, said):
    getattr(with_hook(hook, body), hook)
    assert "'own'" in caplog.text and said in caplog.text


@pytest.mark.parametrize(
    ("command", "said"),
    [("None", "must return a list"), ("'nice'", "must return a list"), ("1 / 0", "raised Zero")],
)
def test_a_target_whose_command_fails_is_named(tmp_path, command, said):
    registry = with_hook("targets", f"Far.command = lambda *_: {command}; return [Far]")
    result = api.run(toy_spec(tmp_path), api.Options(targets="far"), registry=registry)
    assert f"`command` of the target far {said}" in result.problems[0].message


def test_a_plugin_cannot_replace_a_fact(tmp_path, caplog):
    facts = {"libraries": ["sqlite"], "cpu": "mine", "rack": 4}
    registry = with_hook("environment", f"return {facts}")
    known = api.run(toy_spec(tmp_path, {"repeats": 1}), registry=registry).environment["main"]
    assert known["rack"] == 4 and known["cpu"] != "mine"
    assert caplog.text.count("whose name is taken") == 2


@pytest.mark.parametrize(
    ("read", "said"),
    [
        ("None", "must return an Imported"),
        ("rows(Metric('t', 'ms'))", "the `unit` 'ms'"),
        ("rows(TIME, repeats=[1.0, 2.0])", "a list of samples for each repeat"),
        ("rows(TIME, date='2026-01-01')", "must be a datetime"),
        ("rows(TIME, environment={'libraries': ['zlib']})", "must be a dict"),
        ("rows(TIME, Metric('t', 'B'))", "in two units"),
        ("rows(Metric('t', 'ratio', summary='proportion'))", "no counts"),
    ],
)
def test_a_faulty_importer_stores_nothing(tmp_path, read, said):
    (file := tmp_path / "own.txt").write_text("x")
    registry = with_hook("importers", f"return [importer(lambda: {read})]")
    with pytest.raises(api.UsageError, match=said):
        api.import_files(file, api.ImportOptions(format="own"), registry=registry)
    assert api.Store().ids() == []


def test_an_import_tells_of_samples_that_are_not_numbers(tmp_path):
    (file := tmp_path / "own.txt").write_text("x")
    read = "rows(TIME, repeats=[[1.0, float('nan')]], notes='hello')"
    registry = with_hook("importers", f"return [importer(lambda: {read})]")
    [result] = api.import_files(file, api.ImportOptions(format="own"), registry=registry)
    notes = [caveat.message for caveat in result.caveats if caveat.code == "as-read"]
    assert notes == ["hello", "1 of the samples are NaN or infinite, and are left out."]
