"""The network policies allow every connection that is needed, and no other."""

from itertools import product
from urllib.parse import urlsplit

from manifests import Endpoint, Overlay
from policies import NAMESPACE_NAME, Stranger, allows
from programs import settings

DNS = Stranger({NAMESPACE_NAME: "kube-system"}, {"k8s-app": "kube-dns"})
PROMETHEUS = Stranger({NAMESPACE_NAME: "monitoring"})
STOREFRONT = Stranger({NAMESPACE_NAME: "shop", "lockstock-client": "true"})
NEIGHBOUR = Stranger({NAMESPACE_NAME: "default"})
INTERNET = "203.0.113.1"


def pod_endpoints(overlay: Overlay) -> set[Endpoint]:
    return {Endpoint(each, port) for each in overlay.workloads for port in each.ports.values()}


def test_pods_reach_exactly_what_their_settings_name(overlay: Overlay) -> None:
    needed = set()
    for program in overlay.programs:
        for name, value in settings(overlay, program).items():
            if "://" in value and not name.endswith("_LISTEN"):
                needed |= {(program, target) for url in map(urlsplit, value.split(","))
                           for target in overlay.destinations(program, url.hostname, url.port)}
    targets = pod_endpoints(overlay) | {target for _, target in needed}
    targets |= {Endpoint(INTERNET, target.port) for target in targets}
    assert needed == {(source, target) for source, target in product(overlay.workloads, targets)
                      if allows(overlay, source, target.host, target.port)}


def test_pods_reach_dns_and_no_other_namespace(overlay: Overlay) -> None:
    for pod, protocol in product(overlay.workloads, ("UDP", "TCP")):
        assert allows(overlay, pod, DNS, 53, protocol), pod
        assert not allows(overlay, pod, NEIGHBOUR, 53, protocol), pod


def test_strangers_reach_only_the_gateway_and_the_metrics(overlay: Overlay) -> None:
    def reached_by(source: Stranger | str) -> set[Endpoint]:
        return {target for target in pod_endpoints(overlay)
                if allows(overlay, source, target.host, target.port)}

    gateway = overlay.workload("lockstock-gateway")
    assert reached_by(STOREFRONT) == {Endpoint(gateway, gateway.port("http"))}
    assert reached_by(PROMETHEUS) == {
        Endpoint(server, server.port("metrics")) for server in overlay.servers}
    assert reached_by(NEIGHBOUR) == reached_by(INTERNET) == set()
