"""A real Kubernetes API server and its etcd, on loopback. It has no nodes, so no pod runs."""

import json
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from manifests import KUBECTL, Manifest
from support.certificates import Authority
from support.ports import claim_block
from support.stack import CHECKOUT
from support.waiting import wait_until

DEPS = CHECKOUT / ".deps"
START_S = 120


class ApiServer:
    def __init__(self, folder: Path, port: int, authority: Authority, token: str) -> None:
        self._folder = folder
        self._config = folder / "kubeconfig"
        self._config.write_text(json.dumps({
            "clusters": [{"name": "test", "cluster": {
                "server": f"https://127.0.0.1:{port}", "tls-server-name": "localhost",
                "certificate-authority": str(authority.cert_path)}}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }))

    def kubectl(self, *arguments: str | Path, send: Manifest | None = None) -> str:
        """Raises `Refusal` on an error or a warning."""
        result = subprocess.run(
            [KUBECTL, "--kubeconfig", self._config, "--warnings-as-errors", *arguments],
            # Nothing of the caller's, which could lead to a real cluster.
            env={"HOME": str(self._folder)},
            input=json.dumps(send), capture_output=True, text=True, timeout=START_S)
        if result.returncode != 0:
            raise Refusal(result.stderr)
        return result.stdout

    def create(self, manifest: Manifest) -> None:
        self.kubectl("create", "--validate=strict", "-f", "-", send=manifest)


class Refusal(Exception):
    pass


@contextmanager
def running(program: Path, folder: Path, **flags: object) -> Iterator[subprocess.Popen[bytes]]:
    arguments = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
    # It ends even if this process is killed.
    command = ["/usr/bin/setpriv", "--pdeathsig", "KILL", program, *arguments]
    with (open(folder / f"{program.name}.log", "wb") as log,
          subprocess.Popen(command, env={}, stdout=log, stderr=log) as process):
        try:
            yield process
        finally:
            # Its data is thrown away.
            process.kill()


@contextmanager
def temporary_api_server(folder: Path, authority: Authority) -> Iterator[ApiServer]:
    token = secrets.token_hex(16)
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    (folder / "accounts.key").write_bytes(rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8,
        serialization.NoEncryption()))
    cert_path, key_path = authority.issue("localhost")
    with ExitStack() as stack:
        port = stack.enter_context(claim_block())
        etcd_url, peer_url = (f"http://127.0.0.1:{port + offset}" for offset in (1, 2))
        data_dir = stack.enter_context(TemporaryDirectory(prefix="lockstock-etcd-"))
        etcd = stack.enter_context(running(
            DEPS / "etcd/bin/etcd", folder, data_dir=data_dir,
            listen_client_urls=etcd_url, advertise_client_urls=etcd_url,
            listen_peer_urls=peer_url, initial_advertise_peer_urls=peer_url,
            initial_cluster=f"default={peer_url}"))
        apiserver = stack.enter_context(running(
            DEPS / "kube-apiserver/bin/kube-apiserver", folder, etcd_servers=etcd_url,
            bind_address="127.0.0.1", advertise_address="127.0.0.1", secure_port=port,
            endpoint_reconciler_type="none", service_cluster_ip_range="10.0.0.0/24",
            tls_cert_file=cert_path, tls_private_key_file=key_path,
            token_auth_file=folder / "tokens.csv", authorization_mode="RBAC",
            service_account_issuer="test", service_account_key_file=folder / "accounts.key",
            service_account_signing_key_file=folder / "accounts.key",
            # So that it is Pod Security that refuses a privileged pod.
            allow_privileged="true"))
        server = ApiServer(folder, port, authority, token)

        def is_ready() -> bool:
            assert etcd.poll() is None and apiserver.poll() is None, f"see the logs in {folder}"
            try:
                return server.kubectl("get", "--raw", "/readyz") == "ok"
            except Refusal:
                return False

        wait_until(is_ready, "the API server", START_S)
        yield server
