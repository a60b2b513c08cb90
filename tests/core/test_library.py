"""benchctl in a script or a notebook."""

import benchctl as api
from tests.toy import toy_spec


def test_every_call_takes_a_folder_for_a_store_and_one_name_for_a_list(tmp_path):
    spec, store = toy_spec(tmp_path, {"arms": {"a": {}, "b": {"value": 2}}}), str(tmp_path / "s")
    results = [api.run(spec, store=store) for _ in range(2)]
    entries = api.list_runs(store)
    assert [entry.id for entry in entries] == [result.id for result in results]
    assert len(api.load_history(store, "spec", only="size").series) == 2

    runs = [api.Store(store).open(entry) for entry in entries]
    assert api.compare(runs) == api.compare(results)
    assert [row.arm for row in results[0].rows(metric="size")] == ["a", "b"]
    stored = [(b.name, trial.header.repeat) for b, _, trial in runs[0].trials()]
    assert stored == [("toy", repeat) for repeat in (0, 0, 1, 1, 2, 2)]
