"""Builds the image, and runs its programs as the Compose file says, but on loopback."""

import json
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pytest
from support.commands import SERVERS, check_variables, run
from support.database import Database
from support.images import build_product, buildah
from support.ports import claim_block
from support.process import Process
from support.receiver import Receiver
from support.stack import CHECKOUT, Stack
from support.waiting import wait_until

COMPOSE = CHECKOUT / ".deps/compose/bin/docker-compose"
OURS = (*SERVERS, "cli")

Json = dict[str, Any]


@dataclass(frozen=True)
class Image:
    root: Path
    user: str

    def command(self, *words: str) -> list[str]:
        return [str(shutil.which("chroot")), f"--userspec={self.user}", str(self.root), *words]


@pytest.fixture(scope="session")
def compose(tmp_path_factory: pytest.TempPathFactory) -> Json:
    """The Compose file as Compose reads it, with new secrets."""
    folder = tmp_path_factory.mktemp("compose")
    for name in ("compose.yaml", "make-secrets"):
        shutil.copy(CHECKOUT / "deploy/docker" / name, folder)
    run(folder / "make-secrets")
    (folder / "secrets/webhook-url").write_text("http://receiver:80/events\n")
    return json.loads(run(COMPOSE, "--profile", "*", "config", "--format", "json", cwd=folder))


@pytest.fixture(scope="session")
def image(compose: Json) -> Iterator[Image]:
    tag = compose["services"]["order"]["image"]
    with tempfile.TemporaryDirectory(prefix="lockstock-image-") as folder:
        root = Path(folder) / "root"
        build_product(tag, "--output", f"type=local,dest={root}")
        # buildah makes this folder private, and the programs do not run as root.
        root.chmod(0o755)
        config = json.loads(buildah("inspect", "--type", "image", tag))["OCIv1"]["config"]
        yield Image(root, config["User"])


def program_of(service: Json) -> list[str]:
    return service["entrypoint"] or service["command"]


def target_of(secret: Json) -> str:
    return str(Path("/run/secrets") / secret.get("target", secret["source"]))


def folders_of(service: Json) -> list[Json]:
    return [volume for volume in service.get("volumes", []) if volume["type"] == "bind"]


def test_compose_finds_every_secret(compose: Json) -> None:
    for secret in compose["secrets"].values():
        assert Path(secret["file"]).read_text().strip()
    for service in compose["services"].values():
        mounted = {target_of(secret) for secret in service["secrets"]}
        mounted |= {f"{volume['target']}/{file.name}"
                    for volume in folders_of(service) for file in Path(volume["source"]).iterdir()}
        variables = service.get("environment", {})
        assert {path for name, path in variables.items() if name.endswith("_FILE")} <= mounted


def test_the_image_has_its_version_no_root_and_no_compiler(compose: Json, image: Image) -> None:
    name_and_version = run(*image.command("lockstock", "--version")).split()
    assert {compose["services"][name]["image"] for name in OURS} == {":".join(name_and_version)}
    assert image.user == "65532:65532"
    assert (image.root / "etc/ssl/certs/ca-certificates.crt").stat().st_size > 0
    assert not list(image.root.glob("usr/bin/*gcc*"))


@pytest.mark.parametrize("name", OURS)
def test_compose_gives_the_settings_that_help_lists(compose: Json, image: Image, name: str) -> None:
    service = compose["services"][name]
    check_variables(service["environment"], run(*image.command(*program_of(service), "--help")))


class Rehearsal:
    """Stands in for Docker: gives each port of each service a port on loopback."""

    def __init__(self, compose: Json, image: Image, stack: Stack, receiver: Receiver) -> None:
        self._services = compose["services"]
        self._image = image
        ports = iter(stack.spare_ports)
        self._addresses = {"mariadb:3306": address_in(stack.settings["ADMIN_DB"]),
                           "receiver:80": address_in(receiver.url)}
        for name in SERVERS:
            for volume in folders_of(self._services[name]):
                shutil.copytree(volume["source"], f"{image.root}{volume['target']}",
                                dirs_exist_ok=True)
            for variable, url in self._services[name]["environment"].items():
                if variable.endswith("_LISTEN"):
                    address = address_in(url).replace("0.0.0.0", name)
                    self._addresses[address] = f"127.0.0.1:{next(ports)}"

        secrets = {name: Path(s["file"]).read_text() for name, s in compose["secrets"].items()}
        for statement in secrets["mariadb-accounts"].splitlines():
            Database(stack.settings["ADMIN_DB"]).query(statement)
        secrets["amqp-url"] = stack.settings["AMQP_URL"]
        (image.root / "run/secrets").mkdir(exist_ok=True)
        for name, secret in compose["secrets"].items():
            copy = Path(shutil.copy(secret["file"], image.root / "run/secrets" / name))
            copy.write_text(self._on_loopback(secrets[name]))

    def settings(self, name: str) -> dict[str, str]:
        return {
            variable.removeprefix("LOCKSTOCK_"): self._on_loopback(value.replace("0.0.0.0", name))
            for variable, value in self._services[name]["environment"].items()
        }

    def start(self, name: str, log: Path) -> Process:
        chroot, *words = self._image.command(*program_of(self._services[name]))
        return Process(Path(chroot), log, self.settings(name), words)

    def is_healthy(self, name: str) -> bool:
        _, *check = self._services[name]["healthcheck"]["test"]
        command = self._command(name, *check)
        return subprocess.run(command, capture_output=True, timeout=10).returncode == 0

    def cli(self, line: str) -> Json:
        words = (*program_of(self._services["cli"]), *line.split(), "--json")
        return json.loads(run(*self._command("cli", *words)))

    def get(self, path: str) -> Json:
        """Asks the gateway, on the port that Compose publishes."""
        (port,) = self._services["gateway"]["ports"]
        address = self._addresses[f"gateway:{port['target']}"]
        token = (self._image.root / "run/secrets/shop-token").read_text().strip()
        with closing(HTTPConnection(address, timeout=10)) as connection:
            connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
            return json.load(connection.getresponse())

    def _command(self, name: str, *words: str) -> list[str]:
        variables = (f"LOCKSTOCK_{key}={value}" for key, value in self.settings(name).items())
        return self._image.command("env", "-i", "PATH=/usr/bin", *variables, *words)

    def _on_loopback(self, text: str) -> str:
        """An address that no service listens on is an error, so nothing else is ever dialled."""
        return re.sub(r"(?<=[/@])[a-z-]+:\d+(?=/|$)", lambda m: self._addresses[m[0]], text)


def address_in(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def test_the_image_takes_an_order(compose: Json, image: Image, tmp_path: Path) -> None:
    with ExitStack() as cleanup:
        base_port = cleanup.enter_context(claim_block())
        stack = Stack(tmp_path / "stack", base_port, bin_dir=tmp_path / "no-programs")
        cleanup.callback(stack.down)
        stack.start("mariadb")
        stack.start("rabbitmq")
        stack.read_settings()
        receiver = cleanup.enter_context(closing(Receiver()))
        rehearsal = Rehearsal(compose, image, stack, receiver)
        for name in SERVERS:
            assert not rehearsal.is_healthy(name)
            cleanup.callback(rehearsal.start(name, tmp_path / f"{name}.log").stop)
            wait_until(lambda: rehearsal.is_healthy(name), f"{name} to be healthy")

        rehearsal.cli("stock count MUG 10")
        order = rehearsal.cli("order submit o-1 MUG:2")
        assert rehearsal.get("/v1/orders/o-1") == order
        rehearsal.cli("order pay o-1 payment-1")
        rehearsal.cli("order ship o-1")
        wait_until(lambda: rehearsal.get("/v1/stock/MUG")["levels"][0]["on_hand"] == 8,
                   "the worker to deduct the order")
        wait_until(receiver.events, "a webhook")

        stack.stop("mariadb")
        wait_until(lambda: not rehearsal.is_healthy("order"), "order to miss its database")
