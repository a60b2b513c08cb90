"""Sweeps on a real Slurm cluster of two nodes."""

import signal

import pytest

from benchctl import Store
from tests.core.revisions.projects import Project
from tests.plugins.remote.cluster import NODES
from tests.plugins.remote.namespaces import eventually
from tests.plugins.remote.runs import running, write_spec
from tests.support import benchctl, benchctl_json


@pytest.fixture
def login(cluster):
    """Options that put the controller on the cluster's login node."""
    eventually(cluster.idle)
    return {"prefix": cluster.prefix, "env": cluster.environment()}


def sweep_of(script, folder):
    params = {"run": ["sh", "-c", script], "iterations": 1, "warmup": 0, "timeout": "200 s"}
    arms = {"first": {}, "second": {"env": {"ARM": "second"}}}
    return write_spec(
        folder, "command", params=params, sweep={"n": [1, 2, 3]}, arms=arms, repeats=2
    )


@pytest.mark.parametrize("allocation", [[], ["salloc", "--nodes=2", "--exclusive"]], ids=" ".join)
def test_cases_spread_over_whole_nodes_and_arms_stay_together(cluster, login, tmp_path, allocation):
    login["prefix"] = [*login["prefix"], *allocation]
    # No run ends before both nodes have begun one, so the nodes must work side by side.
    meet = f"cd {tmp_path}; touch $(hostname); until [ -e node1 -a -e node2 ]; do sleep 0.1; done"
    spec = sweep_of(f": {{n}}; {meet}; [ $SLURM_CPUS_ON_NODE = 2 ]", tmp_path)
    # The third job waits in the queue, and must not hold the run up.
    result = benchctl_json("run", spec, "--target", "slurm://bench", "--jobs", 3, **login)

    run = Store().open(result["id"])
    hosts = [
        [trial.header.hosts["main"] for trial in run.trials_at((0, case))] for case in range(3)
    ]
    assert [(len(case), len(set(case))) for case in hosts] == [(4, 1)] * 3
    assert {case[0] for case in hosts} == set(NODES)
    eventually(lambda: not cluster.jobs())


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["cancelled", "killed"])
def test_running_and_waiting_jobs_end_with_the_run(cluster, login, tmp_path, how):
    def sleepers():
        return [line for line in cluster.namespace.processes().values() if line == "sleep 600"]

    spec = sweep_of(": {n}; sleep 600", tmp_path)
    with running(spec, "--target", "slurm://", "--jobs", 3, **login) as controller:
        eventually(lambda: len(sleepers()) == 2)
        eventually(lambda: cluster.jobs() == ["PENDING", "RUNNING", "RUNNING"])
        # The waiting job must be cancelled, not merely get its turn and find nothing to do.
        cluster.ask("scontrol", "update", "PartitionName=bench", "State=DOWN")
        try:
            controller.send_signal(how)
            assert controller.wait(60) == (130 if how == signal.SIGINT else -how)
            eventually(lambda: not cluster.jobs() and not sleepers())
        finally:
            cluster.ask("scontrol", "update", "PartitionName=bench", "State=UP")


def test_a_refused_job_is_explained(login):
    errors = benchctl("deploy", "slurm://gpu", expect=3, **login).stderr
    assert "Slurm gave slurm://gpu no node" in errors
    assert "Invalid partition" in errors


def test_a_backfill_builds_and_measures_on_the_nodes(cluster, login, tmp_path):
    project = Project(tmp_path / "project")
    commits = project.history([1, 2, 3, 4])
    spec = project.stated_spec({"repeats": 1}, build="hostname | grep node")
    arguments = f"{commits[0]}..main", "--target", "slurm://bench", "--jobs", 2
    runs = benchctl_json("backfill", spec, *arguments, **login)["runs"]
    assert [round(run["results"][1]["value"]) for run in runs] == [2, 3, 4]
    assert {run["environment"]["main"]["hostname"] for run in runs} == set(NODES)
    eventually(lambda: not cluster.jobs())
