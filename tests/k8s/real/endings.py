"""Notes how every container ends, also in pods that have since been deleted."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Ending:
    pod: str
    container: str
    reason: str
    exit_code: int


class Endings:
    def __init__(self, log: Path) -> None:
        self._log = log
        self._seen: set[str] = set()
        with open(log, "wb") as file:
            self._watch = subprocess.Popen(
                ["kubectl", "get", "--raw", "/api/v1/pods?watch=1&timeoutSeconds=7200"],
                stdout=file)

    def take(self) -> list[Ending]:
        """Those since the last call."""
        assert self._watch.poll() is None, "the watch has ended"
        endings = []
        # The last line may be half written.
        for line in self._log.read_text().split("\n")[:-1]:
            pod = json.loads(line)["object"]
            for container in (pod["status"].get("initContainerStatuses", [])
                              + pod["status"].get("containerStatuses", [])):
                for state in (container["lastState"], container["state"]):
                    end = state.get("terminated", {})
                    if "containerID" in end and end["containerID"] not in self._seen:
                        self._seen.add(end["containerID"])
                        endings.append(Ending(pod["metadata"]["name"], container["name"],
                                              end["reason"], end["exitCode"]))
        return endings
