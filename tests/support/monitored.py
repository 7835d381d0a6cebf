"""Runs a program with its metrics port, and reads that as a probe or Prometheus does."""

import re
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from .deployment import Deployment
from .gateway import Gateway
from .waiting import PATIENCE_S, wait_for_value, wait_until

PROGRAMS = ("stock", "order", "release-worker", "gateway")

SAMPLE = re.compile(r"^(\w+)(?:\{(.*)\})? (\S+)$", re.MULTILINE)
LABEL = re.compile(r'(\w+)="([^"]*)"')


class Monitored:
    """One replica. Settings are keywords in lower case, as for a `Deployment`."""

    def __init__(self, shop: Deployment, name: str, **settings: str) -> None:
        self.name = name
        self.address = urlsplit(shop.spare_url()).netloc
        self._shop = shop
        self._settings = {"metrics_listen": f"http://{self.address}"}
        self._gateway_port = urlsplit(shop.spare_url()).port if name == "gateway" else None
        self.start(**settings)

    def start(self, **changes: str) -> None:
        """Starts it, again on the same ports if it has run before. It need not be ready."""
        self._settings |= changes
        if self._gateway_port:
            settings = {key.upper(): value for key, value in self._settings.items()}
            self.gateway = Gateway.before(self._shop, self._gateway_port, **settings)
            self.process = self.gateway.process
        else:
            self.process = self._shop.spawn(self.name, **self._settings)
            self.process.wait_for_log("started")

    def get(self, path: str) -> tuple[int, str]:
        with closing(HTTPConnection(self.address, timeout=PATIENCE_S)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def status(self, path: str) -> int:
        return self.get(path)[0]

    def wait_until_ready(self) -> None:
        wait_for_value(lambda: self.status("/readyz"), 200, f"the readiness of {self.name}")

    def wait_until_unready(self) -> str:
        """Returns the cause."""
        def cause() -> str | None:
            status, text = self.get("/readyz")
            return text if status == 503 else None

        return wait_until(cause, f"{self.name} to say why it is not ready")

    def value(self, metric: str, **labels: str) -> float | None:
        """The sum of the series that have these labels, or None if there is none."""
        status, page = self.get("/metrics")
        assert status == 200, page
        values = [float(value) for name, pairs, value in SAMPLE.findall(page)
                  if name == metric and labels.items() <= set(LABEL.findall(pairs))]
        return sum(values) if values else None

    def wait_for(self, metric: str, wanted: float, **labels: str) -> None:
        wait_for_value(lambda: self.value(metric, **labels), wanted, f"{metric}{labels}")

    def wait_for_more(self, metric: str, than: float, **labels: str) -> None:
        wait_until(lambda: (self.value(metric, **labels) or 0) > than,
                   f"{metric}{labels} to pass {than}")


def start_monitored(shop: Deployment, **settings: str) -> list[Monitored]:
    """Returns one of each of PROGRAMS, when all are ready."""
    programs = [Monitored(shop, name, **settings) for name in PROGRAMS]
    for program in programs:
        program.wait_until_ready()
    return programs
