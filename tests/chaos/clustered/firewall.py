"""Partitions between processes that all use one loopback address.

Each part runs under a group of its own. As a connection opens, each end's group sets a bit in its
mark, so a rule can name the two parts that it lies between, whichever ports they use.
"""

import asyncio
import ctypes
import itertools
import json
import os
import subprocess
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

CLONE_NEWNET = 0x40000000
# Debian gives these to nobody.
FIRST_GROUP = 65000
TOOLS = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}


class Firewall:
    """Moves this thread, and all that it starts from now on, into a network of its own."""

    def __init__(self, parts: Sequence[str], folder: Path) -> None:
        if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET) != 0:
            raise RuntimeError("--cluster needs root, for a network namespace: "
                               + os.strerror(ctypes.get_errno()))
        _run("ip", "link", "set", "lo", "up")
        self._bits = {part: 1 << number for number, part in enumerate(parts)}
        self._cuts = itertools.count()
        groups = dict(zip(parts, itertools.count(FIRST_GROUP)))
        _add_table("marks", "output", [
            f"tcp flags & syn == syn meta skgid {group} ct mark set ct mark | {self._bits[part]}"
            for part, group in groups.items()])
        # Else a packet that comes late after a partition would count as of no connection.
        Path("/proc/sys/net/netfilter/nf_conntrack_tcp_be_liberal").write_text("1")
        # `launcher PART COMMAND...` runs a command as that part.
        self.launcher = folder / "launcher"
        cases = "".join(f"{part}) group={group} ;;\n" for part, group in groups.items())
        self.launcher.write_text(
            f"#!/bin/sh\ncase $1 in\n{cases}*) group={os.getgid()} ;;\nesac\nshift\n"
            'exec setpriv --regid "$group" --keep-groups "$@"\n')
        self.launcher.chmod(0o700)

    @asynccontextmanager
    async def cut(self, part: str, others: Collection[str] = ()) -> AsyncIterator["Cut"]:
        """Drops all between a part and these others; with none, all that it sends or is sent."""
        table = f"cut{next(self._cuts)}"
        rule = f"ct mark & {self._bits[part]} != 0"
        if others:
            rule += f" ct mark & {sum(self._bits[each] for each in others if each != part)} != 0"
        # On the way in, so that the sender gets no error.
        await asyncio.to_thread(_add_table, table, "input", [f"{rule} counter drop"])
        try:
            yield Cut(table)
        finally:
            await asyncio.to_thread(_run, "nft", "delete", "table", "ip", table)


class Cut:
    def __init__(self, table: str) -> None:
        self._table = table

    def has_dropped(self) -> bool:
        listing = json.loads(_run("nft", "--json", "list", "table", "ip", self._table))
        return any(step["counter"]["packets"] for each in listing["nftables"] if "rule" in each
                   for step in each["rule"]["expr"] if "counter" in step)


def _add_table(name: str, hook: str, rules: Sequence[str]) -> None:
    _run("nft", f"table ip {name} {{ chain rules {{ type filter hook {hook} priority 0; "
                f"{'; '.join(rules)}; }}; }}")


def _run(*command: str) -> str:
    done = subprocess.run(command, env=TOOLS, stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, start_new_session=True)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout
