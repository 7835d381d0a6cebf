"""One MariaDB and RabbitMQ for each pytest worker, and two ways to have services on them."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.hook import Hook  # noqa: E402
from support.ports import claim_block  # noqa: E402
from support.shop import Shop  # noqa: E402
from support.stack import CHECKOUT, Stack  # noqa: E402


@pytest.fixture(scope="session")
def stack():
    bin_dir = Path(os.environ.get("LOCKSTOCK_BIN_DIR", CHECKOUT / "build/bin")).resolve()
    if not (bin_dir / "lockstock-order").exists():
        pytest.fail(f"no programs in {bin_dir}: build them, or set LOCKSTOCK_BIN_DIR", False)
    # Not under pytest's own folder, whose long path may not fit a Unix socket's address.
    folder = Path(tempfile.mkdtemp(prefix="lockstock-"))
    with claim_block() as base_port:
        stack = Stack(folder, base_port, bin_dir)
        try:
            stack.up()
            yield stack
        finally:
            stack.down()
            shutil.rmtree(folder)


class SharedShop:
    """Keeps standard services running from one test to the next, until a test needs its own."""

    def __init__(self, stack, folders):
        self._stack = stack
        self._folders = folders
        self._shop = None

    def open(self):
        if self._shop is None:
            self._shop = Shop(self._stack, self._folders.mktemp("shop"))
            self._shop.start_all()
        return self._shop

    def close(self):
        shop, self._shop = self._shop, None
        if shop is not None:
            shop.close()


@pytest.fixture(scope="module")
def shared_shop(stack, tmp_path_factory):
    """Lasts one file, so that a leak found at exit points at a topic."""
    shared = SharedShop(stack, tmp_path_factory)
    yield shared
    shared.close()


@pytest.fixture
def shop(shared_shop):
    """Running services that other tests use too. The delayed check and the sweep never come."""
    try:
        shop = shared_shop.open()
        yield shop
        shop.check()
    except Exception:
        shared_shop.close()
        raise


@pytest.fixture
def lab(stack, shared_shop, tmp_path):
    """Empty databases and queues. The test starts the services, and may break anything."""
    shared_shop.close()
    lab = Shop(stack, tmp_path)
    yield lab
    lab.close()


@pytest.fixture
def hook(lab):
    return lab.own(Hook())
