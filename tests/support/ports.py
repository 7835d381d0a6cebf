"""Finds ports for a private stack, so that several runs can share a machine."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

BLOCK_SIZE = 50
# Below the ephemeral range, where an outgoing connection could take a stopped server's port.
BASE_PORTS = range(22_000, 24_000, BLOCK_SIZE)


@contextmanager
def claim_block(size: int = BLOCK_SIZE) -> Iterator[int]:
    """Yields the first of that many free ports."""
    for base_port in BASE_PORTS:
        with ExitStack() as claims:
            try:
                # Binding an abstract name is atomic, and the name goes when the process does.
                for block in range(base_port, base_port + size, BLOCK_SIZE):
                    claim = claims.enter_context(socket.socket(socket.AF_UNIX))
                    claim.bind(f"\0lockstock-test-ports-{block}")
                for port in range(base_port, base_port + size):
                    socket.create_server(("127.0.0.1", port)).close()
            except OSError:
                continue
            yield base_port
            return
    raise RuntimeError(f"no block of {size} ports is free in {BASE_PORTS}")
