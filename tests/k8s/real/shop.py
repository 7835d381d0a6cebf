"""What an operator does with a deployed overlay, in kubectl's current namespace."""

import re
from collections.abc import Iterable
from urllib.request import ProxyHandler, build_opener

from support.waiting import wait_until

from .cluster import Cluster, Json
from .endings import Endings

PATIENCE_S = 300
# What grows when a replica gets work from callers.
WORK = {
    "lockstock-order": r'calls_total\{method="[^"]*Submit",code="OK"',
    "lockstock-stock": r'calls_total\{method="[^"]*Lock",code="OK"',
    "lockstock-gateway": r'http_requests_total\{route="submitOrder",status="200"',
}


def metrics_of(pod: Json) -> str:
    """From where its annotations send Prometheus."""
    annotations = pod["metadata"]["annotations"]
    assert annotations["prometheus.io/scrape"] == "true"
    url = f"http://{pod['status']['podIP']}:{annotations['prometheus.io/port']}/metrics"
    with build_opener(ProxyHandler({})).open(url, timeout=10) as response:
        return response.read().decode()


class Shop:
    def __init__(self, cluster: Cluster, endings: Endings, overlay: str) -> None:
        self.cluster = cluster
        self.shell = cluster.shell
        self._endings = endings
        self._overlay = f"deploy/k8s/overlays/{overlay}"
        cluster.reset_home()

    def edit_overlay(self, old: str, new: str) -> None:
        file = self.cluster.home / self._overlay / "kustomization.yaml"
        text = file.read_text()
        assert old in text
        file.write_text(text.replace(old, new))

    def turn_on(self, component: str) -> None:
        line = f"- ../../components/{component}"
        self.edit_overlay(f"# {line}", line)

    def apply(self) -> None:
        self.shell(f"kubectl apply --warnings-as-errors -k {self._overlay}")

    def secret(self, key: str) -> str:
        return self.shell(f"kubectl get secret lockstock -o jsonpath='{{.data.{key}}}' | base64 -d")

    def pod_names(self) -> set[str]:
        """The servers', and not the jobs'."""
        return {pod["metadata"]["name"] for pod in self.cluster.get("pods")["items"]
                if "pod-template-hash" in pod["metadata"]["labels"]}

    def await_rollouts(self) -> None:
        """Until the old pods are gone, too."""
        self.shell(f"kubectl rollout status deployment,statefulset --timeout={PATIENCE_S}s")
        for pod in self.cluster.get("pods")["items"]:
            if "deletionTimestamp" in pod["metadata"]:
                self.shell(f"kubectl wait --for=delete --timeout={PATIENCE_S}s "
                           f"pod/{pod['metadata']['name']}")

    def await_work_at_every_replica(self, replicas: int) -> None:
        for name, series in WORK.items():
            pods = self.cluster.pods(name)
            assert len(pods) == replicas, name
            for pod in pods:
                wait_until(lambda: re.search(series + r"\} [1-9]", metrics_of(pod)),
                           f"{pod['metadata']['name']} to get calls", PATIENCE_S)

    def kill(self, pods: Iterable[str]) -> None:
        """With no time to drain."""
        for pod in pods:
            [container] = self.cluster.get(f"pod/{pod}")["status"]["containerStatuses"]
            self.shell("ctr --namespace k8s.io task kill --signal KILL "
                       + container["containerID"].removeprefix("containerd://"))

    def start_job(self, kind: str) -> str:
        name = f"{kind}-{len(self.cluster.get('jobs')['items'])}"
        self.shell(f"kubectl create job {name} --from=cronjob/lockstock-{kind}")
        return name

    def await_job(self, name: str) -> str:
        """Insists that it succeeds at the first try, and returns its output."""
        self.shell(f"kubectl wait --for=jsonpath=.status.conditions --timeout={PATIENCE_S}s "
                   f"job/{name}")
        output = self.shell(f"kubectl logs job/{name}")
        status = self.cluster.get(f"job/{name}")["status"]
        assert (status.get("succeeded"), status.get("failed")) == (1, None), output
        return output

    def check_endings(self, killed: Iterable[str] = ()) -> None:
        """No container has run out of memory, and all but those in `killed` have exited 0."""
        assert [each for each in self._endings.take() if each.reason == "OOMKilled"
                or each.exit_code != 0 and each.pod not in killed] == []

    def remove(self) -> None:
        self.shell(f"""
            kubectl get all,events >>{self.cluster.folder}/logs/objects.log
            cp -rn {self.cluster.folder}/logs/pods/. {self.cluster.folder}/logs/kept
            kubectl delete --wait=false -k {self._overlay}
            kubectl delete pods --all --grace-period=1
            kubectl delete --ignore-not-found -k {self._overlay}""")
        self._endings.take()
