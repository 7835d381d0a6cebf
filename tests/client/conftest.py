"""Generates a client from /openapi.json, compiles the programs that use it, and opens one shop."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.gateway import Gateway
from support.ports import claim_block
from support.shop import Shop
from support.stack import CHECKOUT, lent_or_temporary_stack

BIN_DIR = Path(os.environ.get("LOCKSTOCK_BIN_DIR", CHECKOUT / "build/bin")).resolve()
SOURCES = [*Path(__file__).parent.glob("*.mts"), CHECKOUT / "docs/examples/storefront.mts"]


def fetch_description(folder):
    """It needs no services, so nothing listens where this gateway looks for them."""
    with claim_block() as port:
        nowhere = f"tcp://127.0.0.1:{port + 1}"
        gateway = Gateway(BIN_DIR, folder / "gateway.log", port, None,
                          {"ORDER_URL": nowhere, "STOCK_URL": nowhere})
        try:
            return gateway.get("/openapi.json").data
        finally:
            gateway.process.stop()


def build(folder):
    subprocess.run([CHECKOUT / "tests/console/install-packages"], check=True)
    (folder / "node_modules").symlink_to(CHECKOUT / "tests/console/node_modules")
    (folder / "openapi.json").write_bytes(fetch_description(folder))
    for source in SOURCES:
        shutil.copy(source, folder)
    for tool, *arguments in (
        ["openapi-typescript", "openapi.json", "--output", "lockstock.ts"],
        ["tsc", "--strict", "--skipLibCheck", "--module", "nodenext",
         *(source.name for source in SOURCES)],
    ):
        result = subprocess.run([folder / "node_modules/.bin" / tool, *arguments], cwd=folder,
                                capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
    return folder


@pytest.fixture(scope="session")
def building(tmp_path_factory):
    with ThreadPoolExecutor() as threads:
        yield threads.submit(build, tmp_path_factory.mktemp("client"))


@pytest.fixture(scope="session")
def shop(building, tmp_path_factory):
    """Its servers start while the programs compile. Each file starts its own order service."""
    with lent_or_temporary_stack(BIN_DIR) as stack:
        shop = Shop(stack, tmp_path_factory.mktemp("shop"))
        try:
            shop.start_stock()
            shop.start_worker()
            yield shop
        finally:
            shop.close()


@pytest.fixture(scope="session")
def gateway(shop):
    return Gateway.before(shop)


@pytest.fixture(scope="session")
def programs(building, shop):
    return building.result()
