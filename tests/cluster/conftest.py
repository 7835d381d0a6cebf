"""One cluster for all of the tests. CLUSTER_BASE_PORT may name the first of its 100 ports."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.stack import CHECKOUT, ClusterStack, temporary_cluster  # noqa: E402


@pytest.fixture(scope="session")
def cluster() -> Iterator[ClusterStack]:
    """Every part runs, the programs too. A test that breaks any ends with `cluster.up()`."""
    bin_dir = Path(os.environ.get("LOCKSTOCK_BIN_DIR", CHECKOUT / "build/bin")).resolve()
    if not (bin_dir / "lockstock-order").exists():
        pytest.fail(f"no programs in {bin_dir}: build them, or set LOCKSTOCK_BIN_DIR", False)
    base_port = os.environ.get("CLUSTER_BASE_PORT")
    with temporary_cluster(bin_dir, int(base_port) if base_port else None) as cluster:
        cluster.up()
        yield cluster
