"""Runs pytest in the worker, as a plugin that chooses the tests and supplies their fixture."""

from __future__ import annotations

import inspect
import os
import re
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from benchctl_worker import Failure, Found, Skipped, Suite, SuiteBenchmark, Trial, share_code

from .pytest_fixture import BenchmarkFixture

FIXTURES = {"benchmark", "codspeed_benchmark"}
#: The plugins that benchctl stands in for. Their options and hooks stay known.
REPLACED = ("pytest_benchmark", "pytest_codspeed")
#: Coverage would slow the calls, and the others would move or end them.
SWITCHED_OFF = {"cov_source": [], "numprocesses": 0, "dist": "no", "timeout": 0, "usepdb": False}
TEST_CODE = re.compile(r"conftest|tests?|testing|bench(es|marks?)?|(test|bench)_\w+|\w+_test")
LOG = "pytest's own output is in the run's logs/main.log."


def find(trial: Trial) -> list[Found]:
    collecting = _Collecting(trial)
    code = _run_pytest(trial, collecting, [trial.params["path"]])
    if collecting.found is None:
        raise Failure(f"pytest stopped before it had collected the tests ({code})")
    return [*collecting.found, *collecting.errors]


def serve(suite: Suite) -> None:
    running = _Running(suite)
    files = dict.fromkeys(str(running.base / details["file"]) for _, details in suite.ahead)
    code = _run_pytest(suite.trial, running, list(files))
    if suite.ahead:
        raise Failure(f"pytest stopped before it had run the benchmark ({code})", LOG)


def _run_pytest(trial: Trial, plugin: _Plugin, paths: list[str]) -> str:
    """Returns what is known of why it ended."""
    if trial.checkout:
        sys.dont_write_bytecode = not os.getcwd().startswith(os.path.realpath(trial.checkout))
        if not sys.dont_write_bytecode:  # tests within the package come from its installed copy
            os.environ["PY_IGNORE_IMPORTMISMATCH"] = "1"
    share_code(lambda name: bool(TEST_CODE.fullmatch(name)))
    sys.path.append(os.getcwd())
    with tempfile.TemporaryDirectory(prefix="benchctl-") as scratch:
        options = ["-qq", "--tb=short", "-o", f"cache_dir={scratch}", f"--basetemp={scratch}/t"]
        options += ["-p", "no:unraisableexception"]  # it collects garbage ten times as pytest ends
        code = pytest.main([*options, *trial.params["args"], *paths], plugins=[plugin])
    return plugin.complaint or f"exit code {int(code)}"


class _Plugin:
    """What collecting and running have in common."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        is_in_checkout = trial.checkout and trial.params["path"].startswith(trial.checkout)
        #: Where names start, so that they are the same in every copy of the suite.
        self.base = Path(trial.checkout if trial.checkout and is_in_checkout else os.getcwd())
        self.errors: list[Found] = []
        self.complaint = ""
        self.benchmark: SuiteBenchmark | None = None

    def file(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.base)).as_posix()

    def name(self, item: pytest.Item) -> str:
        return f"{self.file(item.path)}::{item.nodeid.partition('::')[2]}"

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_parse(self) -> Generator[None, Any, Any]:
        try:
            return (yield)
        except Exception as error:
            self.complaint = _last_words(getattr(error, "cause", None) or error)
            raise

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self, early_config: Any) -> Generator[None, Any, Any]:
        _switch_off(early_config.known_args_namespace)
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, Any]:
        _switch_off(config.option)
        for plugin in config.pluginmanager.get_plugins():
            if getattr(plugin, "__name__", "").startswith(REPLACED):
                config.pluginmanager.unregister(plugin)
        # Projects keep their benchmarks out of ordinary test runs in these ways.
        vars(config.option).update(benchmark_only=True, benchmark_skip=False, codspeed=True)
        args = self.trial.params["args"]
        if re.search(r"not \(?bench", config.option.markexpr) and "-m" not in args:
            config.option.markexpr = ""
        try:
            return (yield)
        except pytest.UsageError as error:
            self.complaint = _last_words(error)
            raise

    def pytest_configure(self, config: pytest.Config) -> None:
        for marker in FIXTURES:
            config.addinivalue_line("markers", f"{marker}: a benchmark")
        config.pluginmanager.register(_Fixtures(self))  # the last to come overrides the others

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, Any]:
        report = yield
        if report.failed:
            told = re.findall(r"(?m)^E +(\w.*)", report.longreprtext)
            error = told[-1] if told else report.longreprtext.partition("\n")[0]
            name = "" if collector.path == self.base else self.file(collector.path)
            if _may_hold_benchmarks(collector.path):
                self.errors.append(Found(name, error=error))
        return report


class _Fixtures:
    """The fixtures of the plugins that are replaced."""

    def __init__(self, plugin: _Plugin) -> None:
        self._plugin = plugin

    @pytest.fixture
    def benchmark(self, request: pytest.FixtureRequest) -> Iterator[BenchmarkFixture]:
        assert self._plugin.benchmark
        yield (fixture := BenchmarkFixture(request.node, self._plugin.benchmark))
        for rollback in fixture.rollbacks:
            rollback()

    @pytest.fixture
    def codspeed_benchmark(self, request: pytest.FixtureRequest) -> BenchmarkFixture:
        assert self._plugin.benchmark
        return BenchmarkFixture(request.node, self._plugin.benchmark)

    @pytest.fixture
    def benchmark_weave(self, benchmark: BenchmarkFixture) -> Any:
        return benchmark.weave


class _Collecting(_Plugin):
    """Lists the benchmarks, and runs nothing."""

    found: list[Found] | None = None

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.found = [
            self._describe(item)
            for item in session.items
            if _has_fixture(item) or any(map(item.get_closest_marker, FIXTURES))
        ]
        return True

    def _describe(self, item: pytest.Item) -> Found:
        name, path = self.name(item), self.file(Path(self.trial.params["path"]))
        title = name.removeprefix(f"{path}/").removeprefix(f"{path}::")
        return Found(name, {"file": self.file(item.path)}, title=title, source=_source(item))


class _Running(_Plugin):
    """Runs the tests that the controller asks for."""

    def __init__(self, suite: Suite) -> None:
        super().__init__(suite.trial)
        self._suite = suite
        self._outcomes: list[tuple[pytest.TestReport, BaseException | None]] = []

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        items = {self.name(item): item for item in session.items}

        def run(benchmark: SuiteBenchmark) -> None:
            if benchmark.name not in items:
                errors = (e.error for e in self.errors if benchmark.name.startswith(e.name))
                raise Failure(
                    f"pytest no longer finds it: {next(errors, 'its id has changed')}",
                    "Its id must be the same in every process; give `parametrize` fixed `ids`.",
                )
            later = (items[name] for name, _ in self._suite.ahead[1:] if name in items)
            self.benchmark, self._outcomes = benchmark, []
            item = items[benchmark.name]
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=next(later, None))
            self._raise_its_outcome()
            if not benchmark.was_measured:
                raise Skipped("it benchmarks nothing")

        self._suite.each(run)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        """A test that is only marked as a benchmark is timed whole, as CodSpeed does."""
        if _has_fixture(pyfuncitem) or not self.benchmark:
            return None
        wanted = inspect.signature(pyfuncitem.obj).parameters
        arguments = {name: given for name, given in pyfuncitem.funcargs.items() if name in wanted}
        BenchmarkFixture(pyfuncitem, self.benchmark)(pyfuncitem.obj, **arguments)
        return True

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Generator[None, Any, Any]:
        report = yield
        self._outcomes.append((report, call.excinfo.value if call.excinfo else None))
        return report

    def _raise_its_outcome(self) -> None:
        for report, error in self._outcomes:
            if report.skipped:
                expected = hasattr(report, "wasxfail")
                raise Skipped("it is expected to fail" if expected else str(error))
            if report.failed and isinstance(error, Failure):
                raise error
            if report.failed:
                crash = getattr(report.longrepr, "reprcrash", None)
                place = f" (at {os.path.basename(crash.path)}:{crash.lineno})" if crash else ""
                self.trial.log(report.longreprtext)
                what = getattr(report.longrepr, "errorstring", None) or error or report.longreprtext
                during = "" if report.when == "call" else f" in its {report.when}"
                raise Failure(f"it failed{during}: {_last_words(what)}{place}", LOG)


def _switch_off(options: Any) -> None:
    vars(options).update({name: off for name, off in SWITCHED_OFF.items() if name in options})


def _has_fixture(item: pytest.Item) -> bool:
    return not FIXTURES.isdisjoint(getattr(item, "fixturenames", ()))


def _source(item: Any) -> str | None:
    with suppress(AttributeError, OSError, TypeError):
        return inspect.getsource(item.function)
    return None


def _may_hold_benchmarks(path: Path) -> bool:
    """An ordinary test file that cannot be imported is no concern of the suite's."""
    return not path.is_file() or b"benchmark" in path.read_bytes()


def _last_words(error: object) -> str:
    lines = [line for line in str(error).splitlines() if not line.startswith(("usage:", "  "))]
    kind = f"{type(error).__name__}: " if isinstance(error, BaseException) else ""
    return (kind + (lines[0] if lines else "")).rstrip(": ")
