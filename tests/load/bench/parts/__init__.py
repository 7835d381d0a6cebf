"""The benchmark's parts, in the order in which they run."""

from collections.abc import Callable

from ..findings import Findings
from ..rig import Rig
from . import (cluster, compare, designs, feed, lines, memory, rules, scenarios, shipments, stored,
               throughput)

PARTS: dict[str, Callable[[Rig], Findings]] = {
    "throughput": throughput.beside_monolith,
    "designs": designs.beside_other_designs,
    "sustained": scenarios.sustained,
    "sold-out": scenarios.sold_out,
    "mixed": scenarios.mixed,
    "lines": lines.large_orders,
    "shipments": shipments.in_parts,
    "rules": rules.rules_and_limits,
    "feed": feed.events,
    "cluster": cluster.beside_single_servers,
    "compare": compare.beside_other_build,
    "stored": stored.rate,
    "audit": stored.audit,
    # Last, so that its peaks cover every run.
    "memory": memory.peaks_and_idling,
}
