"""Runs a suite briefly, and reads its result."""

import benchctl
from tests.toy import write_spec


def run_suite(project, scenario, params=None, *, against=None, top=None, repeats=2, **benchmark):
    params = {"sustain": "5 ms", **(params or {})}
    benchmark = {"scenario": scenario, "params": params, "repeats": repeats, **benchmark}
    benchmark = {key: value for key, value in benchmark.items() if value is not None}
    spec = write_spec(project.root, benchmark, **(top or {}))
    return benchctl.run(spec, benchctl.Options(against=against))


def measured(result, metric="time", arm=None):
    rows = [row for row in result.rows(metric=metric) if arm in (None, row.arm)]
    return {row.case["test"]: row for row in rows}


def notices(result):
    return {(notice.kind, notice.test) for notice in result.benchmarks[0].notices}


def problems(result):
    return {problem.case_label: problem.message for problem in result.problems}
