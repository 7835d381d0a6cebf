"""A shop's HTTP server, for webhooks or the hook, and lockstock-webhook to post to it."""

import base64
import hmac
import json
import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .deployment import Deployment
from .monitored import Monitored
from .shop import unique
from .wire import Body

SECRET = "whsec_" + base64.b64encode(bytes(range(32))).decode()
OTHER_SECRET = "whsec_" + base64.b64encode(b"\xfb\xff\x00" * 8).decode()


@dataclass(frozen=True)
class Post:
    path: str
    headers: dict[str, str]
    body: bytes

    @property
    def json(self) -> Body:
        return dict(json.loads(self.body))

    def is_signed_with(self, secret: str) -> bool:
        content = f"{self.headers['webhook-id']}.{self.headers['webhook-timestamp']}.".encode()
        key = base64.b64decode(secret.removeprefix("whsec_"))
        signature = base64.b64encode(hmac.digest(key, content + self.body, "sha256")).decode()
        return f"v1,{signature}" in self.headers["webhook-signature"].split(" ")


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: "Receiver"

    def do_POST(self) -> None:
        size = int(self.headers.get("Content-Length", 0))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.post = Post(self.path, headers, self.rfile.read(size))
        if len(self.post.body) == size:
            self.server.posts.append(self.post)
            self.server.behave(self)

    do_GET = do_POST

    def answer(self, status: int = 200, body: bytes = b"ok", **headers: str) -> None:
        if status // 100 == 2:
            self.server.accepted.append(self.post)
        self.send_response(status)
        for name, value in ({"Content-Length": str(len(body))} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def hang_up(self) -> None:
        self.close_connection = True

    def stall(self) -> None:
        """Returns when the caller has hung up."""
        self.rfile.read()

    def pour(self, start: bytes, filler: bytes = b"") -> None:
        """Writes `filler` for ever, or else leaves the answer unfinished."""
        if start.startswith(b"HTTP/1.1 2") and b"\r\n\r\n" in start:
            self.server.accepted.append(self.post)
        self.wfile.write(start)
        while filler:
            self.wfile.write(filler * 4096)
        self.stall()

    def handle(self) -> None:
        with suppress(OSError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Receiver(ThreadingHTTPServer):
    """`behave` answers each post. `accepted` has those of `posts` that got a 2xx."""

    request_queue_size = 512

    def __init__(self, address: tuple[str, int] = ("127.0.0.1", 0),
                 identity: tuple[Path, Path] | None = None) -> None:
        super().__init__(address, Exchange)
        self.behave: Callable[[Exchange], object] = Exchange.answer
        self.posts: list[Post] = []
        self.accepted: list[Post] = []
        self.connections: list[socket.socket] = []
        self.url = f"http://{address[0]}:{self.server_port}"
        if identity:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(*identity)
            self.socket = tls.wrap_socket(self.socket, True, do_handshake_on_connect=False)
            self.url = f"https://localhost:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def process_request(self, request: Any, client_address: Any) -> None:
        self.connections.append(request)
        super().process_request(request, client_address)

    def events(self) -> list[Body]:
        """Those that were accepted, with their repeats."""
        return [event for post in self.accepted[:] for event in post.json["events"]]

    def close(self) -> None:
        self.shutdown()
        self.server_close()
        for connection in self.connections:
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)


def start_webhook(shop: Deployment, url: str, **changes: str) -> Monitored:
    """Without a `webhook_name`, it has a new bookmark."""
    settings = {"webhook_url": url, "webhook_secret": SECRET, "webhook_name": unique("reader")}
    return Monitored(shop, "webhook", **settings | changes)
