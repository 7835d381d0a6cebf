import pytest

from .cluster import Cluster
from .endings import Endings


@pytest.fixture(scope="session")
def cluster() -> Cluster:
    return Cluster()


@pytest.fixture(scope="session")
def endings(cluster: Cluster) -> Endings:
    return Endings(cluster.folder / "logs/pods.jsonl")
