from tests.plugins.suites.running import measured, notices, problems, run_suite

SUITE = """
import os, time, shop

class Sizes:
    params = ([1, 2], ["a", None])

    def setup_cache(self):
        with open(os.environ["EVENTS"], "a") as file:
            print("cache", file=file)
        with open("made", "w") as file:
            file.write("0.001")
        return {"count": shop.COUNT}

    def setup(self, cache, size, kind):
        if kind is None:
            raise NotImplementedError
        self.stack = [size * float(open("made").read())]

    def teardown(self, cache, size, kind):
        del self.stack

    def time_pop(self, cache, size, kind):
        time.sleep(self.stack.pop())

    def track_count(self, cache, size, kind):
        return size * cache["count"]

def peakmem_large():
    b"x" * 80_000_000

def peakmem_small():
    pass

def track_text():
    return "many"

def timeraw_nap():
    return "time.sleep(0.002)", "import time"
"""


def test_an_asv_suite_runs_as_it_is_between_revisions(project, tmp_path):
    files = {"speed/__init__.py": "", "speed/all.py": SUITE, "speed/bad.py": "import absent"}
    settings = '{\n// "benchmark_dir": "benchmarks",\n"benchmark_dir": "speed"}'
    project.commit(files | {"asv.conf.json": settings, "shop.py": "COUNT = 10"})
    project.write({"shop.py": "COUNT = 15"})
    params = {"gc": False, "env": {"EVENTS": str(tmp_path / "events")}}
    top = {"project": {"python_path": ["."]}}
    result = run_suite(project, "suite.asv", params, against="HEAD", top=top)

    times = measured(result, arm="change")
    assert list(times) == [*(f"all.Sizes.time_pop({n}, 'a')" for n in (1, 2)), "all.timeraw_nap"]
    assert times["all.Sizes.time_pop(2, 'a')"].value >= 0.002 <= times["all.timeraw_nap"].value
    count = measured(result, "tracked", "change")["all.Sizes.track_count(2, 'a')"]
    assert (count.value, count.exact, count.versus.change) == (30, True, "worse")
    peaks = measured(result, "peak_memory", "base")
    assert 60e6 < peaks["all.peakmem_large"].value - peaks["all.peakmem_small"].value < 90e6
    assert (tmp_path / "events").read_text().split() == ["cache"] * 2
    assert not (project.root / "made").exists()
    assert ("skipped", "all.Sizes.time_pop(1, None)") in notices(result)
    told = problems(result)
    assert "bad. cannot be loaded" in told.pop(None)
    assert told == {"test=all.track_text": "it returned 'many'"}
