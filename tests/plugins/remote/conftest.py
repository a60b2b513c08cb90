import pytest

from tests.plugins.remote.cluster import Cluster
from tests.plugins.remote.two_hosts import TwoHosts


@pytest.fixture(scope="session")
def hosts(tmp_path_factory):
    hosts = TwoHosts(tmp_path_factory.mktemp("hosts"))
    yield hosts
    hosts.close()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("slurm"))
    yield cluster
    cluster.close()
