"""NNG's request/reply protocol over TCP, and the msgpack that travels in it."""

import socket
import struct
from typing import Any

import msgpack  # type: ignore[import]

Body = dict[str, Any]

REQUESTER = b"\0SP\0\0\x30\0\0"
REPLIER = b"\0SP\0\0\x31\0\0"


def pack(value: object) -> bytes:
    return bytes(msgpack.packb(value))


def unpack(data: bytes) -> Any:
    return msgpack.unpackb(data)


def pack_map(*entries: tuple[object, bytes]) -> bytes:
    """Builds a small map from values that are already packed, so that it can be malformed."""
    assert len(entries) < 16
    return bytes([0x80 | len(entries)]) + b"".join(pack(key) + value for key, value in entries)


def connect(host: str, port: int) -> socket.socket:
    peer = socket.create_connection((host, port))
    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return peer


def hang_up(peer: socket.socket) -> None:
    """Ends a connection and wakes any thread that is blocked on it."""
    try:
        peer.shutdown(socket.SHUT_RDWR)
    except OSError:
        pass  # It has ended already.


def read_exactly(peer: socket.socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        data += read_some(peer, size - len(data))
    return bytes(data)


def read_some(peer: socket.socket, limit: int = 1 << 16) -> bytes:
    data = peer.recv(limit)
    if not data:
        raise ConnectionResetError("the peer hung up")
    return data


def shake_hands(peer: socket.socket, ours: bytes, theirs: bytes) -> None:
    peer.sendall(ours)
    greeting = read_exactly(peer, len(theirs))
    if greeting != theirs:
        raise ConnectionError(f"the peer greeted with {greeting!r}")


def frame(request_id: bytes, payload: bytes) -> bytes:
    return struct.pack(">Q", len(request_id) + len(payload)) + request_id + payload


def read_frame(peer: socket.socket) -> tuple[bytes, bytes]:
    """Returns one message's request id and payload."""
    (size,) = struct.unpack(">Q", read_exactly(peer, 8))
    message = read_exactly(peer, size)
    return message[:4], message[4:]
