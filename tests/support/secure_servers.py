"""Has a private stack's own MariaDB and RabbitMQ speak TLS."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from .rabbitmqctl import rabbitmqctl
from .stack import Stack

AMQPS_OFFSET = 8
SECURE_SCHEMES = {"tcp": "tls+tcp", "http": "https", "mariadb": "mariadbs", "amqp": "amqps"}


def secure_url(url: str, host: str = "localhost", port: int | None = None) -> str:
    """The same URL with TLS, and a name in place of its address."""
    address = urlsplit(url)
    account, at, _ = address.netloc.rpartition("@")
    return address._replace(scheme=SECURE_SCHEMES[address.scheme],
                            netloc=f"{account}{at}{host}:{port or address.port}").geturl()


@contextmanager
def mariadb_options(stack: Stack, *options: str) -> Iterator[None]:
    """Restarts the server with these lines in its option file, and afterwards without them."""
    path = stack.folder / "mariadb/extra.cnf"

    def restart_with(text: str) -> None:
        stack.stop("mariadb")
        path.write_text(text)
        stack.start("mariadb")

    usual = path.read_text()
    try:
        restart_with("\n".join([usual, *options, ""]))
        yield
    finally:
        restart_with(usual)


def open_amqps(stack: Stack, cert: Path, key: Path) -> str:
    """Adds a TLS listener until the broker stops, which is quicker than two restarts."""
    port = stack.base_port + AMQPS_OFFSET
    rabbitmqctl(stack, "eval", f"""
        {{ok, _}} = application:ensure_all_started(ssl),
        ok = rabbit_networking:start_ssl_listener({{"127.0.0.1", {port}}},
            [{{certfile, "{cert}"}}, {{keyfile, "{key}"}}, {{verify, verify_none}}], 1, 1).""")
    return secure_url(stack.settings["AMQP_URL"], port=port)
