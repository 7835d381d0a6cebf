"""The faults of a cluster. The aims `writer`, `standby`, `leader` and `follower` are roles."""

from ..plan import Card

BLOWS = ("kill", "freeze", "partition")
AIMS = ("writer", "standby", "leader", "follower", "proxy", "order", "stock", "worker")

# Each comes once, alone, in a whole cluster.
LONE: list[Card] = [
    *((action, aim) for action in BLOWS for aim in AIMS),
    ("cut-from-peers", "writer"), ("two-writers", "in step")]

# Then these overlap. Those that stop all orders for seconds are rare.
STORM: dict[Card, int] = {
    ("kill", "writer"): 2, ("kill", "standby"): 2, ("kill", "leader"): 2, ("kill", "follower"): 1,
    ("freeze", "writer"): 5, ("freeze", "standby"): 4,
    ("freeze", "leader"): 4, ("freeze", "follower"): 3,
    ("partition", "writer"): 1, ("partition", "standby"): 1, ("cut-from-peers", "writer"): 2,
    ("partition", "leader"): 1, ("partition", "follower"): 1,
    **{(action, aim): 3 for action in BLOWS for aim in ("proxy", "order", "stock", "worker")},
    ("two-writers", "in step"): 3, ("two-writers", "one lagging"): 3,
    ("kill", "writer with a lagging heir"): 1,
    ("kill", "all databases"): 1, ("kill", "all nodes"): 1,
}

SHORT_LONE: list[Card] = [("kill", "writer"), ("cut-from-peers", "writer")]
SHORT_STORM: dict[Card, int] = {
    ("two-writers", "one lagging"): 1, ("kill", "leader"): 1, ("freeze", "writer"): 1,
    ("kill", "proxy"): 1, ("kill", "order"): 1, ("partition", "stock"): 1, ("freeze", "worker"): 1,
}
