"""One private stack and one of each browser for all of the console's tests.

A test runs in Chromium over HTTP, or as CONSOLE_IN says, such as "firefox-https,chromium-https".
One that is marked `everywhere` runs in both browsers over HTTPS too.
"""

import functools
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest
from selenium.webdriver.remote.webdriver import WebDriver

from browser import DESKTOP, STAFF, Console, token_of
from drivers import BROWSERS
from network import Network
from support.certificates import Authority
from support.gateway import Gateway
from support.shop import Shop
from support.stack import CHECKOUT, lent_or_temporary_stack

TOKENS = "\n".join(f"{name} {role} {token_of(role)}"
                   for role, name in (STAFF | {"shop": "storefront"}).items())


class StaffedShop(Shop):
    def _settings(self, name: str) -> dict[str, str]:
        return super()._settings(name) | ({"tokens": TOKENS} if name in ("order", "stock") else {})


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    ways = os.environ.get("CONSOLE_IN", "chromium-http").split(",")
    if "CONSOLE_IN" not in os.environ and metafunc.definition.get_closest_marker("everywhere"):
        ways = ["chromium-https", "firefox-https"]
    if "way" in metafunc.fixturenames:
        metafunc.parametrize("way", ways)


@pytest.fixture(scope="session")
def shop(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Shop]:
    bin_dir = Path(os.environ.get("LOCKSTOCK_BIN_DIR", CHECKOUT / "build/bin")).resolve()
    with lent_or_temporary_stack(bin_dir) as stack:
        shop = StaffedShop(stack, tmp_path_factory.mktemp("shop"))
        try:
            shop.start_all()
            yield shop
        finally:
            shop.close()


@pytest.fixture(scope="session")
def plain_network(shop: Shop) -> Network:
    return shop.own(Network(Gateway.before(shop, TOKENS=TOKENS).url))


@pytest.fixture
def network(plain_network: Network, way: str) -> Network:
    if way.endswith("https"):
        pytest.skip("the network cannot pick out a request inside TLS")
    return plain_network


@pytest.fixture(scope="session")
def https_url(shop: Shop) -> str:
    cert, key = Authority(shop.log_dir, "console").issue("localhost")
    url = shop.spare_url().replace("tcp:", "https:")
    Gateway.before(shop, int(url.rpartition(":")[2]), TOKENS=TOKENS, GATEWAY_LISTEN=url,
                   TLS_CERT=str(cert), TLS_KEY=str(key))
    return url


@pytest.fixture(scope="session")
def browser_named() -> Iterator[Callable[[str], WebDriver]]:
    with ExitStack() as started:
        yield functools.cache(lambda name: started.enter_context(BROWSERS[name]()))


@pytest.fixture
def console(request: pytest.FixtureRequest, shop: Shop, plain_network: Network, way: str,
            browser_named: Callable[[str], WebDriver]) -> Iterator[Console]:
    """Signed in with full access, on a screen that loads nothing."""
    browser, scheme = way.split("-")
    url = request.getfixturevalue("https_url") if scheme == "https" else plain_network.url
    console = Console(browser_named(browser), url)
    console.resize(*DESKTOP)
    console.load("/nowhere", shop.token)
    yield console
    plain_network.heal()
    errors = console.errors()
    console.driver.get("about:blank")
    assert errors == []
    shop.check()
