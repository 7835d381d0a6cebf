"""A shop's HookService behind OpenSSL, which demands a client certificate and approves all."""

import socket
import ssl

from . import wire
from .certificates import Authority
from .listener import Listener


class TlsHook(Listener):
    def __init__(self, authority: Authority, name: str) -> None:
        self.approved: list[str] = []
        self._context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH,
                                                   cafile=authority.cert_path)
        self._context.verify_mode = ssl.CERT_REQUIRED
        self._context.load_cert_chain(*authority.issue(name))
        super().__init__()
        self.url = f"tls+tcp://localhost:{self.port}"

    def _serve(self, peer: socket.socket) -> None:
        # One call at a time, because threads cannot share a TLS connection.
        with self._context.wrap_socket(peer.dup(), server_side=True) as secure:
            wire.shake_hands(secure, wire.REPLIER, wire.REQUESTER)
            while True:
                request_id, payload = wire.read_frame(secure)
                self.approved.append(wire.unpack(payload)["body"]["order_id"])
                secure.sendall(wire.frame(request_id, wire.pack({"code": "OK", "body": {}})))
