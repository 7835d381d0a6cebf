"""Builds container images with buildah, which needs no daemon. It reaches no registry."""

from pathlib import Path

from .commands import run
from .roots import CACHE, pristine_root
from .stack import CHECKOUT

# Kept for later runs, with its layers.
STORE = CACHE / "images"
BASES = {"debian:12-slim": "bookworm", "debian:13-slim": "trixie"}


def buildah(*words: str | Path) -> str:
    # Its mounts end with it.
    return run("unshare", "--mount", "buildah", "--storage-driver", "overlay",
               "--root", STORE / "root", "--runroot", STORE / "run", *words).strip()


def full_name(name: str) -> str:
    """As a container engine reads a name with no registry."""
    return name if "/" in name else f"docker.io/library/{name}"


def make_bases() -> None:
    """From debootstrap, under the names of Debian's own images."""
    made = buildah("images", "--format", "{{.Name}}:{{.Tag}}").split()
    for name, release in BASES.items():
        if full_name(name) not in made:
            draft = buildah("from", "scratch")
            buildah("add", draft, pristine_root(release), "/")
            buildah("config", "--env", "PATH=/usr/local/bin:/usr/sbin:/usr/bin", draft)
            buildah("commit", "--rm", draft, full_name(name))


def build(name: str, context: Path, *options: str | Path) -> None:
    make_bases()
    buildah("build", "--isolation", "chroot", "--pull-never", "--layers",
            "--tag", full_name(name), *options, context)


def build_product(name: str, *options: str) -> None:
    build(name, CHECKOUT, "--file", CHECKOUT / "deploy/docker/Dockerfile", *options)
