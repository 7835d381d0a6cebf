"""One MariaDB and RabbitMQ for each pytest worker, and four ways to have services on them."""

import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.caps import Caps  # noqa: E402
from support.certificates import Authority  # noqa: E402
from support.hook import Hook  # noqa: E402
from support.rig import Rig  # noqa: E402
from support.shop import Shop  # noqa: E402
from support.staffed import Staffed  # noqa: E402
from support.stack import CHECKOUT, lent_or_temporary_stack  # noqa: E402

# For each service, over a whole file of tests, with AddressSanitizer's overhead.
CAPS = Caps(memory_mib=256, processor_s=60)


@pytest.fixture(scope="session")
def stack():
    bin_dir = Path(os.environ.get("LOCKSTOCK_BIN_DIR", CHECKOUT / "build/bin")).resolve()
    if not (bin_dir / "lockstock-order").exists():
        pytest.fail(f"no programs in {bin_dir}: build them, or set LOCKSTOCK_BIN_DIR", False)
    with lent_or_temporary_stack(bin_dir) as stack:
        yield stack


class SharedShop:
    """Keeps standard services running from one test to the next, until a test needs its own."""

    def __init__(self, stack, folders, caps):
        self._stack = stack
        self._folders = folders
        self._caps = caps
        self._shop = None

    def open(self, kind=Shop):
        if type(self._shop) is not kind:
            self.close()
            self._shop = kind(self._stack, self._folders.mktemp("shop"), self._caps)
            self._shop.start_all()
        return self._shop

    def lend(self, kind):
        try:
            shop = self.open(kind)
            yield shop
            shop.check()
        except Exception:
            self.close()
            raise

    def close(self):
        shop, self._shop = self._shop, None
        if shop is not None:
            shop.close()


@pytest.fixture(scope="module")
def shared_shop(request, stack, tmp_path_factory):
    """Lasts one file, so that a leak found at exit points at a topic."""
    caps = CAPS if request.node.get_closest_marker("capped") else None
    shared = SharedShop(stack, tmp_path_factory, caps)
    yield shared
    shared.close()


@pytest.fixture
def shop(shared_shop):
    """Running services that other tests use too. The delayed check and the sweep never come."""
    yield from shared_shop.lend(Shop)


@pytest.fixture
def rig(shared_shop):
    """Like `shop`, with a hook, and with a proxy between the order service and stock."""
    yield from shared_shop.lend(Rig)


@pytest.fixture
def staffed(shared_shop):
    """Like `shop`, with a named token for each role."""
    yield from shared_shop.lend(Staffed)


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


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("tls"), "authority")


@pytest.fixture(scope="session")
def stranger(tmp_path_factory):
    """An authority that has signed nothing of the shop's."""
    return Authority(tmp_path_factory.mktemp("tls"), "stranger")
