"""Renders an overlay, and follows its references as a cluster would."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from support.stack import CHECKOUT

KUBECTL = CHECKOUT / ".deps/kubectl/bin/kubectl"
OVERLAYS = CHECKOUT / "deploy/k8s/overlays"
OVERLAY_NAMES = sorted(folder.name for folder in OVERLAYS.iterdir())
# After an overlay's name: with every component turned on.
FULL = "-full"
VARIANTS = [*(name + FULL for name in OVERLAY_NAMES), *OVERLAY_NAMES]

# What the cluster component takes DNS to say.
OUTSIDE_BROKERS = {f"rabbitmq-{number}.example.com": f"192.0.2.2{number}" for number in (1, 2, 3)}

Manifest = dict[str, Any]


def selects(selector: Manifest, labels: dict[str, str]) -> bool:
    expressions = selector.get("matchExpressions", [])
    assert all(each["operator"] == "In" for each in expressions), "only In is modelled"
    return (selector.get("matchLabels", {}).items() <= labels.items()
            and all(labels.get(each["key"]) in each["values"] for each in expressions))


def with_components(overlay: Path, scratch: Path) -> Path:
    """A copy of the overlay, changed as docs/deploying.md says."""
    shutil.copytree(OVERLAYS.parent, scratch, dirs_exist_ok=True)
    file = scratch / "overlays" / overlay.name / "kustomization.yaml"
    file.write_text(file.read_text().replace("# - ../../components/", "- ../../components/"))
    return file.parent


class Workload:
    """A Deployment, StatefulSet or CronJob, whose pod has one container besides any sidecar."""

    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.name: str = manifest["metadata"]["name"]
        self.template = manifest["spec"].get("jobTemplate", manifest)["spec"]["template"]
        self.labels: dict[str, str] = self.template["metadata"]["labels"]
        self.pod = self.template["spec"]
        [self.container] = self.pod["containers"]
        self.ports: dict[str, int] = {
            port["name"]: port["containerPort"] for port in self.container.get("ports", [])}

    def __repr__(self) -> str:
        return self.name

    def port(self, reference: str | int) -> int:
        number = self.ports.get(reference) if isinstance(reference, str) else reference
        assert number in self.ports.values(), f"{self} has no port {reference!r}"
        return number


@dataclass(frozen=True)
class Endpoint:
    """A port of a workload's pod, or of an IP address outside the cluster."""

    host: Workload | str
    port: int


class Overlay:
    """`supplied` is what its user adds: Secrets and ConfigMaps."""

    def __init__(self, name: str, folder: Path, supplied: list[Manifest]) -> None:
        self.name = name
        self.folder = folder
        self.is_full = name.endswith(FULL)
        self.rendered: list[Manifest] = list(yaml.safe_load_all(
            subprocess.check_output([KUBECTL, "kustomize", self.folder], timeout=60)))
        self.supplied = supplied
        [namespace] = self.all("Namespace")
        self.namespace: str = namespace["metadata"]["name"]
        self.servers = [Workload(each) for each in self.all("Deployment")]
        self.jobs = [Workload(each) for each in self.all("CronJob")]
        self.programs = self.servers + self.jobs
        self.workloads = self.programs + [Workload(each) for each in self.all("StatefulSet")]

    def all(self, kind: str) -> list[Manifest]:
        return [each for each in self.rendered if each["kind"] == kind]

    def find(self, kind: str, name: str) -> Manifest:
        for each in self.rendered + self.supplied:
            if (each["kind"], each["metadata"]["name"]) == (kind, name):
                assert each["metadata"]["namespace"] == self.namespace
                return each
        raise AssertionError(f"{self.name} has no {kind} {name}")

    def data(self, kind: str, name: str) -> dict[str, str]:
        return self.find(kind, name)["stringData" if kind == "Secret" else "data"]

    def workload(self, name: str) -> Workload:
        [workload] = [each for each in self.workloads if each.name == name]
        return workload

    def selected(self, selector: Manifest) -> list[Workload]:
        return [each for each in self.workloads if selects(selector, each.labels)]

    def resolve(self, host: str, port: int) -> Endpoint:
        host = OUTSIDE_BROKERS.get(host, host)
        if host[0].isdigit():
            return Endpoint(host, port)
        service = self.find("Service", host)["spec"]
        [workload] = self.selected({"matchLabels": service["selector"]})
        targets = {each["port"]: workload.port(each["targetPort"]) for each in service["ports"]}
        assert port in targets, f"the Service {host} has no port {port}"
        # No proxy stands before a headless Service, to change the port.
        return Endpoint(workload, port if service.get("clusterIP") == "None" else targets[port])

    def destinations(self, workload: Workload, host: str, port: int) -> list[Endpoint]:
        """Where a connection may end up. One to the pod's own proxy goes on to any Galera node."""
        for alias in workload.pod.get("hostAliases", []):
            if host in alias["hostnames"]:
                variables = self._proxy_variables(workload)
                assert variables.pop("PROXY_LISTEN") == f"{alias['ip']}:{port}"
                nodes = (address.split(":") for address in variables.values())
                return [self.resolve(node, int(node_port)) for node, node_port in nodes]
        return [self.resolve(host, port)]

    def _proxy_variables(self, workload: Workload) -> dict[str, str]:
        """They must be just those that its configuration reads."""
        [proxy] = workload.pod["initContainers"]
        [source] = proxy["envFrom"]
        variables = self.data("ConfigMap", source["configMapRef"]["name"])
        config = self.files(workload, proxy)[proxy["command"][-1]]
        assert set(re.findall(r'"\$(\w+)"', config)) == variables.keys()
        return dict(variables)

    def environment(self, workload: Workload) -> dict[str, str]:
        variables: dict[str, str] = {}
        for source in workload.container.get("envFrom", []):
            variables |= self.data("ConfigMap", source["configMapRef"]["name"])
        return variables | {
            each["name"]: each["value"] for each in workload.container.get("env", [])}

    def files(self, workload: Workload, sidecar: Manifest | None = None) -> dict[str, str]:
        """What the container finds mounted, by path."""
        volumes = {each["name"]: each for each in workload.pod["volumes"]}
        for claim in workload.manifest["spec"].get("volumeClaimTemplates", []):
            volumes[claim["metadata"]["name"]] = {}
        return {f"{mount['mountPath']}/{path}": text
                for mount in (sidecar or workload.container)["volumeMounts"]
                for path, text in self._content(volumes[mount["name"]]).items()}

    def _content(self, volume: Manifest) -> dict[str, str]:
        if source := volume.get("projected"):
            return {path: text for each in source["sources"]
                    for path, text in self._content(each).items()}
        if source := volume.get("secret"):
            data = self.data("Secret", source.get("secretName") or source["name"])
        elif source := volume.get("configMap"):
            data = self.data("ConfigMap", source["name"])
        else:
            return {}
        if "items" in source:
            return {item["path"]: data[item["key"]] for item in source["items"]}
        return data
