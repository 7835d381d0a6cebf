"""Builds the last commit once, and installs its .deb in a fresh Debian."""

import platform
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from support.commands import PROGRAMS, run
from support.roots import copy_root, entering
from support.stack import CHECKOUT

APT = ("apt-get", "-qq", "-y", "--no-install-recommends", "-o", "DPkg::Options::=--force-unsafe-io")


@pytest.fixture(scope="session")
def built() -> Iterator[Path]:
    """A folder with prefix/ and the .deb, both made from clone/, which is gone."""
    with tempfile.TemporaryDirectory(prefix="lockstock-package-") as name:
        folder = Path(name)
        clone = folder / "clone"
        run("git", "clone", "--quiet", CHECKOUT.as_uri(), clone)
        run(clone / "deploy/package/build-deb")
        run("cmake", "--install", clone / "build/package", "--prefix", folder / "prefix")
        for package in clone.glob("build/package/*.deb"):
            shutil.copy(package, folder)
        shutil.rmtree(clone)
        yield folder


@pytest.fixture(scope="session")
def package(built: Path) -> Path:
    (path,) = built.glob("*.deb")
    return path


@pytest.fixture(scope="session")
def debian(built: Path, package: Path) -> Path:
    """A root with the .deb, what it suggests, and a compiler."""
    root = built / "root"
    copy_root(platform.freedesktop_os_release()["VERSION_CODENAME"], root)
    shutil.copy(package, root)
    run(*entering(root), *APT, "update")
    run(*entering(root), *APT, "install", f"/{package.name}")
    # Now, before other packages can hide a library that Depends lacks.
    for program in PROGRAMS:
        run(*entering(root), program, "--version")
    suggested = run("dpkg-deb", "--field", package, "Suggests")
    run(*entering(root), *APT, "satisfy", suggested.replace("\n", ""), "gcc, libc6-dev")
    return root


@pytest.fixture(scope="session")
def server_root(built: Path, debian: Path) -> Path:
    """A copy that can boot, with MariaDB and RabbitMQ as system services, and no Lockstock yet."""
    root = built / "server"
    run("cp", "-a", debian, root)
    run(*entering(root), *APT, "install", "systemd-sysv", "dbus", "mariadb-server",
        "ca-certificates", "curl", "sudo", "lockstock-", "--purge")
    (root / "usr/sbin/policy-rc.d").unlink()
    return root
