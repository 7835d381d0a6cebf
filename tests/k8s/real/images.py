"""Builds the images that the cluster needs, and saves them in the folder that it is given."""

import re
import signal
import sys
from pathlib import Path

from support.images import build, build_product, buildah, full_name
from support.stack import CHECKOUT

STAND_INS = Path(__file__).parent / "stand-ins"
PAUSE = "pause:1"
# Where the production overlay expects its user's copy.
REGISTRY = "registry.example.com"


def named_in_manifests() -> set[str]:
    return {name for file in (CHECKOUT / "deploy/k8s").rglob("*.yaml")
            for name in re.findall(r"\bimage: (\S+)", file.read_text())}


def save(name: str, archive: Path, new_name: str) -> None:
    buildah("push", full_name(name), f"docker-archive:{archive}:{new_name}")


def save_all(folder: Path) -> None:
    for name in sorted({PAUSE, *named_in_manifests()}):
        program = name.partition(":")[0]
        if program == "lockstock":
            print(f"Building {name}, from deploy/docker/Dockerfile")
            build_product(name)
            save(name, folder / "pushed.tar", f"{REGISTRY}/{name}")
        else:
            print(f"Building a stand-in for {name}")
            build(name, STAND_INS, "--target", program)
        save(name, folder / f"{program}.tar", name)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    save_all(Path(sys.argv[1]))
