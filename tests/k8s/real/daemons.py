"""Starts the programs that make a Kubernetes of one node. They end when `enclose` does."""

import json
import os
import secrets
import subprocess
from pathlib import Path

from support.commands import run
from support.images import full_name
from support.stack import CHECKOUT
from support.waiting import wait_until

from .images import PAUSE

DEPS = CHECKOUT / ".deps"
RUNTIME = DEPS / "containerd/usr"
PATH = ":".join([*(f"{DEPS}/{name}/bin" for name in ("kubectl", "kubernetes", "etcd")),
                 f"{RUNTIME}/bin", f"{RUNTIME}/sbin", "/usr/sbin", "/usr/bin"])

NODE_IP = "10.244.0.1"
POD_RANGE = "10.244.0.0/24"
SERVICE_RANGE = "10.96.0.0/24"
DNS_IP = "10.96.0.10"
ETCD_URL = "http://127.0.0.1:2379"
START_S = 180


class Daemons:
    def __init__(self, folder: Path) -> None:
        self._logs = folder / "logs"
        self._images = folder / "data/images"
        self._data = folder / "data"
        self._authority = self._data / "api/apiserver.crt"
        self._accounts_key = self._data / "accounts.key"
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self.kubeconfig = self._data / "kubeconfig"

    def start(self) -> None:
        """Needs `PATH` and `kubeconfig` in the environment."""
        run("sh", "-ec", f"""
            ip link add pods type bridge
            ip address add {NODE_IP}/24 dev pods
            ip link set pods up
            ip route add default dev pods
            sysctl net.bridge.bridge-nf-call-iptables=1
            # The shoppers connect for each call, and can use up the ports within a minute.
            sysctl net.ipv4.tcp_tw_reuse=1""")
        self._start_runtime()
        self._start_api_server()
        shared = {"kubeconfig": self.kubeconfig, "leader_elect": "false", "secure_port": 0}
        self._spawn("kube-scheduler", **shared)
        self._spawn("kube-controller-manager", **shared, root_ca_file=self._authority,
                    service_account_private_key_file=self._accounts_key,
                    flex_volume_plugin_dir=self._data / "plugins")
        self._start_kubelet()
        # The size of the connection table is the whole machine's.
        self._spawn("kube-proxy", kubeconfig=self.kubeconfig, cluster_cidr=POD_RANGE,
                    conntrack_max_per_core=0)

    def wait_for(self, what: str, *command: str) -> None:
        """Until the command succeeds."""
        def succeeds() -> bool:
            for name, process in self._running.items():
                assert process.poll() is None, f"{name} has ended; see {self._logs}/{name}.log"
            return subprocess.run(command, capture_output=True).returncode == 0

        wait_until(succeeds, what, START_S)

    def _start_runtime(self) -> None:
        network = self._write("network/pods.conflist", {
            "cniVersion": "1.0.0", "name": "pods", "plugins": [{
                "type": "bridge", "bridge": "pods", "isDefaultGateway": True, "hairpinMode": True,
                "ipam": {"type": "host-local", "subnet": POD_RANGE}}]})
        config = self._data / "containerd.toml"
        config.write_text(f"""
            version = 2
            root = "{self._data}/containerd"
            imports = []
            disabled_plugins = ["io.containerd.internal.v1.opt"]
            [plugins."io.containerd.grpc.v1.cri"]
            sandbox_image = "{full_name(PAUSE)}"
            restrict_oom_score_adj = true
            disable_apparmor = true
            cni = {{bin_dir = "{RUNTIME}/lib/cni", conf_dir = "{network.parent}"}}""")
        self._spawn("containerd", config=config)
        self.wait_for("containerd", "ctr", "version")
        for archive in self._images.iterdir():
            run("ctr", "--namespace", "k8s.io", "images", "import", archive)

    def _start_api_server(self) -> None:
        token = secrets.token_hex(16)
        (self._data / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        run("openssl", "genrsa", "-out", self._accounts_key)
        self._write(self.kubeconfig.name, {
            "clusters": [{"name": "test", "cluster": {
                "server": f"https://{NODE_IP}:6443",
                "certificate-authority": str(self._authority)}}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test"})
        self._spawn("etcd", data_dir="/var/lib/etcd")
        self._spawn("kube-apiserver", etcd_servers=ETCD_URL, advertise_address=NODE_IP,
                    cert_dir=self._authority.parent, service_cluster_ip_range=SERVICE_RANGE,
                    token_auth_file=self._data / "tokens.csv", authorization_mode="RBAC",
                    service_account_issuer="test", service_account_key_file=self._accounts_key,
                    service_account_signing_key_file=self._accounts_key,
                    kubelet_preferred_address_types="InternalIP")
        self.wait_for("the API server", "kubectl", "get", "--raw", "/readyz")

    def _start_kubelet(self) -> None:
        config = self._write("kubelet.json", {
            "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
            "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
            "authorization": {"mode": "AlwaysAllow"},
            "clusterDNS": [DNS_IP], "clusterDomain": "cluster.local", "resolvConf": "",
            "cgroupsPerQOS": False, "enforceNodeAllocatable": [], "failSwapOn": False,
            "podLogsDir": str(self._logs / "pods"), "volumePluginDir": str(self._data / "plugins"),
            # A full disk is not ours to clean, and no image can be fetched again.
            "evictionHard": {"memory.available": "100Mi"}, "imageGCHighThresholdPercent": 100,
            # A changed Secret reaches the pods this soon, and not in a minute.
            "syncFrequency": "10s"})
        self._spawn("kubelet", config=config, kubeconfig=self.kubeconfig, node_ip=NODE_IP,
                    root_dir=self._data / "kubelet")

    def _write(self, name: str, content: object) -> Path:
        path = self._data / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(content))
        return path

    def _spawn(self, program: str, **flags: object) -> None:
        arguments = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
        with open(self._logs / f"{program}.log", "wb") as log:
            self._running[program] = subprocess.Popen(
                [program, *arguments], env={"PATH": PATH, "TMPDIR": os.environ["TMPDIR"]},
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
