"""Empty databases for one measurement, so that none inherits the rows of another."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from support.shop import Shop
from support.stack import Stack


@contextmanager
def fresh_shop(stack: Stack) -> Iterator[Shop]:
    with tempfile.TemporaryDirectory(prefix="lockstock-logs-") as logs:
        with closing(Shop(stack, Path(logs), is_watched=True)) as shop:
            yield shop
