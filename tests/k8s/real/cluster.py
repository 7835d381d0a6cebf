"""The cluster as its user sees it. As a program, it starts one and runs a command beside it."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from string import Template
from typing import Any

from support.commands import run
from support.stack import CHECKOUT

from .daemons import DEPS, DNS_IP, PATH, Daemons
from .images import PAUSE
from .outside import HOSTS

VOLUMES = 6
NAME_LABEL = "app.kubernetes.io/name"

Json = dict[str, Any]


class Cluster:
    def __init__(self) -> None:
        assert "CLUSTER_FOLDER" in os.environ, "only tests/k8s/cluster can run this"
        self.folder = Path(os.environ["CLUSTER_FOLDER"])
        # The user's own folder, with a copy of deploy/ that they may edit.
        self.home = self.folder / "data/home"
        self.reset_home()
        daemons = Daemons(self.folder)
        os.environ.update(PATH=PATH, KUBECONFIG=str(daemons.kubeconfig), HOME=str(self.home))
        print("Starting the cluster")
        daemons.start()
        addons = Template((Path(__file__).parent / "addons.yaml").read_text()).substitute(
            pause=PAUSE, deps=DEPS, dns_ip=DNS_IP,
            outside_hosts="\n    ".join(f"{address} {name}" for name, address in HOSTS.items()))
        self.apply(addons)
        for number in range(VOLUMES):
            self._add_volume(f"volume-{number}")
        daemons.wait_for("the node and its DNS", "kubectl", "wait", "--namespace=kube-system",
                         "--for=condition=Ready", "--timeout=5s", "pod/coredns")

    def reset_home(self) -> None:
        shutil.rmtree(self.home, ignore_errors=True)
        shutil.copytree(CHECKOUT / "deploy", self.home / "deploy")

    def shell(self, script: str) -> str:
        return run("bash", "-euo", "pipefail", "-c", script, cwd=self.home)

    def apply(self, manifests: str) -> None:
        self.shell(f"kubectl apply -f - <<'END'\n{manifests}\nEND")

    def get(self, what: str) -> Json:
        return json.loads(self.shell(f"kubectl get {what} -o json"))

    def pods(self, name: str) -> list[Json]:
        """Those of a program that are not on their way out."""
        return [pod for pod in self.get(f"pods -l {NAME_LABEL}={name}")["items"]
                if "deletionTimestamp" not in pod["metadata"]]

    def _add_volume(self, name: str) -> None:
        folder = self.folder / "data" / name
        folder.mkdir()
        self.apply(json.dumps({
            "apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name},
            "spec": {
                "storageClassName": "local", "capacity": {"storage": "10Gi"},
                "accessModes": ["ReadWriteOnce"], "local": {"path": str(folder)},
                "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [
                    {"key": "kubernetes.io/hostname", "operator": "Exists"}]}]}}}}))


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(subprocess.call(sys.argv[1:], cwd=Cluster().home))
