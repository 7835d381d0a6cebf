"""Runs an overlay's pods as processes. Only addresses and mount paths differ from a cluster's.

One server stands for all the nodes of its kind, with no proxy before it. tests/cluster runs the
proxy's configuration on Galera.
"""

import re
from collections import defaultdict
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from manifests import Endpoint, Overlay, Workload
from programs import command
from supplies import MANAGEMENT_PORT, OUTSIDE_MARIADB, OUTSIDE_RABBITMQ, OUTSIDE_RECEIVER
from support.process import Process
from support.stack import Stack
from support.waiting import PATIENCE_S, wait_until

URL_ADDRESS = re.compile(r"(://(?:[^@/,]*@)?)([^:/,]+)(?::(\d+))?")
EVERY_ADDRESS = "0.0.0.0"


class Node:
    def __init__(self, overlay: Overlay, stack: Stack, folder: Path, receiver_port: int) -> None:
        self.overlay = overlay
        self._folder = folder
        self._processes: list[Process] = []
        self._ports: dict[Endpoint, int] = defaultdict(iter(stack.spare_ports).__next__)
        self._outside_ports = {OUTSIDE_RECEIVER[1]: receiver_port}
        port_of = {name: urlsplit(url).port for name, url in stack.settings.items()}
        if overlay.all("StatefulSet"):
            self._ports[self._service_endpoint("mariadb")] = port_of["ADMIN_DB"]
            self._ports[self._service_endpoint("rabbitmq")] = port_of["AMQP_URL"]
        else:
            self._outside_ports |= {
                OUTSIDE_MARIADB[1]: port_of["ADMIN_DB"], OUTSIDE_RABBITMQ[1]: port_of["AMQPS_URL"],
                # Nothing listens there, which must not keep stock from working.
                MANAGEMENT_PORT: self._ports[Endpoint(OUTSIDE_RABBITMQ[0], MANAGEMENT_PORT)]}

    def start(self, workload: Workload) -> Process:
        root = self._folder / workload.name
        for path, text in self.overlay.files(workload).items():
            file = Path(f"{root}{path}")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(self._remap(workload, text))
        settings = {}
        for name, value in self.overlay.environment(workload).items():
            assert name.startswith("LOCKSTOCK_"), name
            settings[name.removeprefix("LOCKSTOCK_")] = (
                f"{root}{value}" if value.startswith("/") else self._remap(workload, value))
        program, arguments = command(workload)
        self._processes.append(Process(program, root / "log", settings, arguments))
        return self._processes[-1]

    def replace_file(self, workload: Workload, path: str, text: str) -> None:
        """As the kubelet does, it leaves the old file as it was."""
        draft = self._folder / "draft"
        draft.write_text(text)
        draft.replace(f"{self._folder / workload.name}{path}")

    def service_port(self, name: str) -> int:
        return self._ports[self._service_endpoint(name)]

    def get(self, workload: Workload, port: str | int, path: str) -> tuple[int, str]:
        local_port = self._ports[Endpoint(workload, workload.port(port))]
        with closing(HTTPConnection("127.0.0.1", local_port, timeout=PATIENCE_S)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def await_probe(self, workload: Workload, name: str) -> None:
        probe = workload.container[name]["httpGet"]
        assert probe.get("scheme", "HTTP") == "HTTP", "only HTTP is modelled"

        def passes() -> bool:
            for process in self._processes:
                process.check()
            try:
                status, text = self.get(workload, probe["port"], probe["path"])
            except ConnectionRefusedError:
                return False
            assert status in (200, 503), f"the {name} of {workload} got {status}: {text}"
            return status == 200

        wait_until(passes, f"the {name} of {workload}")

    def close(self) -> None:
        """Fails unless each server ends cleanly on SIGTERM."""
        with ExitStack() as steps:
            for process in self._processes:
                steps.callback(process.stop if process.is_running else process.check)
                process.terminate()

    def _service_endpoint(self, name: str) -> Endpoint:
        [port] = self.overlay.find("Service", name)["spec"]["ports"]
        return self.overlay.resolve(name, port["port"])

    def _remap(self, workload: Workload, text: str) -> str:
        def local(url: re.Match[str]) -> str:
            assert url[3], f"{workload} names {url[2]} without a port"
            start, host, port = url[1], url[2], int(url[3])
            if host == EVERY_ADDRESS:
                return f"{start}127.0.0.1:{self._ports[Endpoint(workload, workload.port(port))]}"
            endpoint = self.overlay.destinations(workload, host, port)[0]
            if isinstance(endpoint.host, Workload):
                return f"{start}localhost:{self._ports[endpoint]}"
            assert endpoint.port in self._outside_ports, (
                f"{workload} names {host}:{port}, which is no Service and no outside server")
            return f"{start}localhost:{self._outside_ports[endpoint.port]}"

        return URL_ADDRESS.sub(local, text)
