"""What docs/deploying.md tells each overlay's user to supply. Only the addresses matter here."""

import subprocess

import yaml

from manifests import OUTSIDE_BROKERS, OVERLAYS, Manifest

CERTIFIED = ("order", "stock", "release-worker", "gateway", "jobs", "webhook")


def manifest(kind: str, name: str, data: dict[str, str], namespace: str = "lockstock") -> Manifest:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace},
            "stringData" if kind == "Secret" else "data": data}


def trial_supplies() -> list[Manifest]:
    return [*yaml.safe_load_all(subprocess.check_output([OVERLAYS / "trial/make-secrets"])),
            *component_supplies("lockstock-trial")]


def production_supplies(is_cluster: bool) -> list[Manifest]:
    """Its servers are inside the overlay's example range."""
    database = f"mariadbs://{'galera' if is_cluster else '192.0.2.1'}:3306"
    brokers = OUTSIDE_BROKERS if is_cluster else ["192.0.2.2"]
    return [
        manifest("Secret", "lockstock", {
            "token": "", "shop-token": "", "order-db": database, "stock-db": database,
            "amqp-url": ",".join(f"amqps://{host}:5671" for host in brokers)}),
        manifest("ConfigMap", "lockstock-authorities", {"servers.crt": "", "clients.crt": ""}),
        *(manifest("Secret", f"lockstock-{name}-tls", {"tls.crt": "", "tls.key": ""})
          for name in CERTIFIED),
        *component_supplies("lockstock")]


def component_supplies(namespace: str) -> list[Manifest]:
    webhook = {"url": "https://192.0.2.3:443/events", "secret": ""}
    return [manifest("Secret", "lockstock-callers", {"tokens": ""}, namespace),
            manifest("Secret", "lockstock-webhook", webhook, namespace)]
