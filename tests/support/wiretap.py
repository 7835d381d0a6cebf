"""A proxy that keeps what clients send, to show what an eavesdropper would learn."""

from .proxy import Link, Proxy


class Wiretap(Proxy):
    def __init__(self, url: str) -> None:
        self.heard = bytearray()
        super().__init__(url)

    def _pass_request(
        self, link: Link, data: bytes, subject: bytes = b"", pairing: bytes = b""
    ) -> None:
        self.heard += data
        super()._pass_request(link, data, subject, pairing)
