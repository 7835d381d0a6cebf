"""Judges a connection by an overlay's network policies, as a network plugin would."""

from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network

from manifests import Manifest, Overlay, Workload, selects

NAMESPACE_NAME = "kubernetes.io/metadata.name"


@dataclass
class Stranger:
    """A pod in another namespace."""

    namespace_labels: dict[str, str]
    labels: dict[str, str] = field(default_factory=dict)


# A string is an IP address outside the cluster.
Peer = Workload | Stranger | str


def allows(overlay: Overlay, source: Peer, target: Peer, port: int, protocol: str = "TCP") -> bool:
    def is_port(wanted: Manifest) -> bool:
        names = target.ports if isinstance(target, Workload) else {}
        return (names.get(wanted["port"], wanted["port"]) == port
                and wanted.get("protocol", "TCP") == protocol)

    def lets(pod: Peer, direction: str, side: str, other: Peer) -> bool:
        if not isinstance(pod, Workload):
            return True
        policies = [each["spec"] for each in overlay.all("NetworkPolicy")
                    if direction in each["spec"]["policyTypes"]
                    and selects(each["spec"]["podSelector"], pod.labels)]
        return not policies or any(
            (not rule.get("ports") or any(map(is_port, rule["ports"])))
            and (not rule.get(side) or any(_is_peer(overlay, each, other) for each in rule[side]))
            for policy in policies for rule in policy.get(direction.lower(), []))

    return lets(source, "Egress", "to", target) and lets(target, "Ingress", "from", source)


def _is_peer(overlay: Overlay, wanted: Manifest, peer: Peer) -> bool:
    if isinstance(peer, str):
        return "ipBlock" in wanted and ip_address(peer) in ip_network(wanted["ipBlock"]["cidr"])
    home = {NAMESPACE_NAME: overlay.namespace}
    namespace_labels = peer.namespace_labels if isinstance(peer, Stranger) else home
    return ("ipBlock" not in wanted
            and selects(wanted.get("namespaceSelector", {"matchLabels": home}), namespace_labels)
            and selects(wanted.get("podSelector", {}), peer.labels))
