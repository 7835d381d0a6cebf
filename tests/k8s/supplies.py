"""What docs/deploying.md tells each overlay's user to supply."""

import subprocess

import yaml

from manifests import OUTSIDE_BROKERS, OVERLAYS, Manifest, Overlay
from support.certificates import Authority
from support.receiver import SECRET
from support.secure_servers import secure_url

# Inside the production overlay's example range. Nothing dials them: `Node` maps them to loopback,
# by their ports.
OUTSIDE_MARIADB = ("192.0.2.1", 3306)
OUTSIDE_RABBITMQ = ("192.0.2.2", 5671)
OUTSIDE_RECEIVER = ("192.0.2.3", 443)
MANAGEMENT_PORT = 15671


def trial_supplies() -> list[Manifest]:
    return list(yaml.safe_load_all(subprocess.check_output([OVERLAYS / "trial/make-secrets"])))


def manifest(kind: str, name: str, data: dict[str, str], namespace: str = "lockstock") -> Manifest:
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": namespace},
            "stringData" if kind == "Secret" else "data": data}


def certificate(name: str, authority: Authority) -> Manifest:
    cert_path, key_path = authority.issue(name, "localhost")
    return manifest("Secret", f"{name}-tls",
                    {"tls.crt": cert_path.read_text(), "tls.key": key_path.read_text()})


def production_supplies(trial: list[Manifest], authority: Authority,
                        is_cluster: bool) -> list[Manifest]:
    """The outside servers have the trial's accounts."""
    [secrets] = [each["stringData"] for each in trial if each["metadata"]["name"] == "lockstock"]
    authorities = authority.cert_path.read_text()
    mariadb = ("galera", 3306) if is_cluster else OUTSIDE_MARIADB
    broker, broker_port = OUTSIDE_RABBITMQ
    return [
        manifest("Secret", "lockstock", secrets | {
            "order-db": secure_url(secrets["order-db"], *mariadb),
            "stock-db": secure_url(secrets["stock-db"], *mariadb),
            "amqp-url": ",".join(secure_url(secrets["amqp-url"], host, broker_port)
                                 for host in (OUTSIDE_BROKERS if is_cluster else [broker]))}),
        manifest("ConfigMap", "lockstock-authorities",
                 {"servers.crt": authorities, "clients.crt": authorities}),
        *(certificate(f"lockstock-{name}", authority)
          for name in ("order", "stock", "release-worker", "gateway", "jobs")),
    ]


def component_supplies(overlay: Overlay, authority: Authority) -> list[Manifest]:
    scheme = "https" if overlay.is_production else "http"
    host, port = OUTSIDE_RECEIVER
    webhook = {"url": f"{scheme}://{host}:{port}/events", "secret": SECRET}
    return [manifest("Secret", "lockstock-callers", {"tokens": ""}, overlay.namespace),
            manifest("Secret", "lockstock-webhook", webhook, overlay.namespace),
            *([certificate("lockstock-webhook", authority)] if overlay.is_production else [])]
