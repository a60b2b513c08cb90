from pathlib import Path

import yaml

from tests.plugins.suites.running import measured, notices, problems, run_suite
from tests.support import benchctl, need_program, unavailable

GO = """package shop

import ("os"; "testing"; "time")

var flag, Kept = 0, []byte{}

func TestMain(m *testing.M) {
    file, _ := os.OpenFile(os.Getenv("EVENTS"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0600)
    file.WriteString("start ")
    os.Exit(m.Run())
}

/*
func BenchmarkCommentedOut(b *testing.B) {}
*/
func BenchmarkNap(b *testing.B) {
    for _, name := range []string{"a b(c)", "size-2"} {
        b.Run(name, func(b *testing.B) {
            for i := 0; i < b.N; i++ { Kept = make([]byte, Size); time.Sleep(time.Millisecond) }
        })
    }
}
func BenchmarkFails(b *testing.B) { b.Fatal("no good") }
func BenchmarkSkipped(b *testing.B) { b.Skip("not here") }
"""
CPP = """#include <benchmark/benchmark.h>
#include <unistd.h>
static void Nap(benchmark::State& state) { for (auto _ : state) usleep(state.range(0)); }
BENCHMARK(Nap)->Name("nap <a b>+")->Arg(2000)->Unit(benchmark::kMillisecond)->UseRealTime();
static void Fails(benchmark::State& state) { state.SkipWithError("no good"); }
BENCHMARK(Fails);
"""


def test_go_benchmarks_run_in_one_program_a_repeat_between_revisions(project, tmp_path):
    need_program("go")
    size = "package shop\nconst Size = {}\n"
    files = {"go.mod": "module shop\ngo 1.19\n", "in/shop_test.go": GO}
    project.commit(files | {"in/shop.go": size.format(4096)})
    added = 'package shop\nimport "testing"\nfunc BenchmarkAdded(b *testing.B) {}\n'
    project.write({"in/shop.go": size.format(65536), "in/added_test.go": added})
    params = {"path": "./...", "gc": False, "env": {"EVENTS": str(tmp_path / "events")}}
    result = run_suite(project, "suite.go", params, against="HEAD", repeats=1)

    names = ["in/BenchmarkNap/a_b(c)", "in/BenchmarkNap/size-2"]
    assert list(measured(result)) == names
    assert all(row.value >= 0.001 for row in result.rows(metric="time"))
    base, change = (measured(result, "allocated", arm)[names[0]] for arm in ("base", "change"))
    assert 4096 <= base.value < 65536 <= change.value
    assert notices(result) == {("new", "in/BenchmarkAdded"), ("skipped", "in/BenchmarkSkipped")}
    assert "no good" in problems(result)["test=in/BenchmarkFails"]
    # Each arm's program starts once to be listed, and once for the repeat.
    assert (tmp_path / "events").read_text().split() == ["start"] * 4


def test_a_google_benchmark_suite_is_found_built_and_run(project):
    need_program("c++")
    if not Path("/usr/include/benchmark/benchmark.h").exists():
        unavailable("needs Google Benchmark's headers")
    project.commit({"naps.cc": CPP})
    spec = yaml.safe_load(benchctl("new", "spec", cwd=project.root).stdout)
    [found] = spec["benchmarks"]
    top = {"project": spec["project"]}
    result = run_suite(project, found["scenario"], found["params"] | {"gc": False}, top=top)

    name = "nap <a b>+/2000/real_time"
    assert list(measured(result)) == [name]
    assert measured(result, "cpu_time")[name].value < 0.002 <= measured(result)[name].value < 1
    assert problems(result) == {"test=Fails": "it failed: no good"}
