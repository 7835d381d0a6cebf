"""The benchmark's parts, in the order in which they run."""

from collections.abc import Callable

from ..campaign import Campaign
from ..findings import Findings
from . import compare, cost, feed, gateway, latency, rules, scale, scenarios, shipments, throughput

PARTS: dict[str, Callable[[Campaign], Findings]] = {
    "throughput": throughput.beside_baselines,
    "cpu": cost.cpu,
    "sustained": throughput.sustained,
    "one-client": latency.one_client,
    "open-loop": latency.open_loop,
    "sold-out": scenarios.sold_out,
    "mixed": scenarios.mixed,
    "http": gateway.over_http,
    "lines": scale.lines,
    "shipments": shipments.in_parts,
    "rules": rules.rules_and_limits,
    "feed": feed.events,
    "compare": compare.beside_other_build,
    "stored": scale.stored,
    # Last, so that its peaks cover every run.
    "memory": cost.memory,
}
