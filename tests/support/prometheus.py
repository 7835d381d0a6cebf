"""A real Prometheus on loopback."""

import json
import subprocess
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from .waiting import PATIENCE_S, wait_until


class Prometheus:
    """Keeps its data and its log beside `config`."""

    def __init__(self, config: Path, address: str) -> None:
        self._address = address
        self._log_path = config.with_name("prometheus.log")
        with self._log_path.open("wb") as log:
            self._child = subprocess.Popen(
                ["prometheus", f"--config.file={config}", f"--web.listen-address={address}",
                 f"--storage.tsdb.path={config.with_name('prometheus-data')}"],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def wait_until_ready(self) -> None:
        def is_ready() -> bool:
            log = self._log_path.read_text()
            assert self._child.poll() is None, log
            return "Server is ready to receive web requests" in log

        wait_until(is_ready, "Prometheus to start")

    def get(self, path: str, **parameters: str) -> Any:
        with closing(HTTPConnection(self._address, timeout=PATIENCE_S)) as connection:
            connection.request("GET", f"/api/v1/{path}?{urlencode(parameters)}")
            answer = json.load(connection.getresponse())
        assert answer["status"] == "success", (parameters, answer)
        return answer["data"]

    def values(self, query: str) -> list[float]:
        """Without NaN, which a graph leaves blank."""
        values = (row["value"][1] for row in self.get("query", query=query)["result"])
        return [float(value) for value in values if value != "NaN"]

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
