"""What the gateway does with bad requests, slow clients and failing services. The services are
stand-ins, so no database is needed."""

import os
import select
import socket
import threading
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

from support.gateway import LOOPBACK, Gateway, Response, head, is_closed
from support.ports import BLOCK_SIZE, claim_block
from support.process import Process
from support.server import Server
from support.stack import CHECKOUT
from support.waiting import PATIENCE_S, wait_until

BIN_DIR = Path(os.environ.get("LOCKSTOCK_BIN_DIR", CHECKOUT / "build/bin"))
KIB, MIB = 1024, 1024 * 1024
GET = head("GET", "/v1/orders/a")


class Service(Server):
    """Echoes a request's body. The id "held" waits for `release`, and an id in capitals fails."""

    def __init__(self):
        self.release = threading.Event()
        super().__init__(self._answer)

    def _answer(self, request):
        order_id = request["body"].get("order_id") or request["body"].get("page_token", "")
        if order_id == "held":
            self.release.wait(PATIENCE_S)
        if order_id == "escaped":
            return {"code": "OK", "body": {"note": "\1" * MIB}}
        if order_id.isupper():
            return {"code": order_id, "reason": "", "message": "no", "details": {}}
        return {"code": "OK", "body": {"note": "x" * 3 * MIB} if order_id == "large"
                else request["body"]}

    @property
    def calls(self):
        """Without the health probes, which come whenever an answer is slow."""
        return [each for each in self.requests if not each["method"].startswith("grpc.health")]

    def wait_for_held(self, count):
        wait_until(lambda: sum("held" in each["body"].values() for each in self.calls)
                   >= count, f"{count} held call(s)")


class Bench:
    """Gateways on spare ports, in front of stand-ins."""

    def __init__(self, folder, base_port):
        self.folder = folder
        self.ports = iter(range(base_port, base_port + BLOCK_SIZE))

    def start(self, cleanups, service, **changes):
        cleanups.callback(service.close)
        settings = {"order_url": service.url, "stock_url": service.url, **changes}
        port = next(self.ports)
        gateway = Gateway(BIN_DIR, self.folder / f"{port}.log", port, changes.get("token"),
                          {name.upper(): value for name, value in settings.items()})
        gateway.service = service
        cleanups.callback(gateway.process.stop)
        cleanups.callback(service.release.set)
        wait_until(lambda: gateway.get("/v1/orders/a").status == 200, "the stand-in to be reached")
        return gateway


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    with claim_block() as base_port:
        yield Bench(tmp_path_factory.mktemp("gateways"), base_port)


@pytest.fixture(scope="module")
def gateway(bench):
    with ExitStack() as cleanups:
        yield bench.start(cleanups, Service())


@pytest.fixture
def start(bench):
    with ExitStack() as cleanups:
        yield lambda **settings: bench.start(cleanups, Service(), **settings)


def test_the_request_is_gathered_and_typed(gateway):
    assert gateway.get("/v1/stock/a+b%2Fc").ok() == {"skus": ["a+b/c"]}
    assert gateway.get("/v1/orders?page_size=7&customer_id=007+%2B&&page_token").ok() == {
        "page_size": 7, "customer_id": "007 +", "page_token": ""}
    assert gateway.get("/v1/availability?skus=b,c&warehouses=w&skus=a%26&skus=b,c").ok() == {
        "skus": ["b,c", "a&", "b,c"], "warehouses": ["w"]}
    assert gateway.post("/v1/orders/a/pay", order_id="a").ok() == {"order_id": "a"}
    assert gateway.get(f"{gateway.url}/v1/orders/a").ok() == {"order_id": "a"}


def test_only_the_callers_metadata_is_passed_on(start):
    gateway = start(token="its-own", shop_token="secret", log_level="debug")
    gateway.request("GET", "/v1/health/order", headers={"Authorization": None}).ok()
    assert gateway.service.requests[-1]["metadata"] == {}
    traceparent = f"00-{'a' * 32}-{'b' * 16}-01"
    gateway.request("GET", "/v1/orders/a", headers={
        "Authorization": "Bearer secret", "Traceparent": traceparent}).ok()
    assert gateway.service.calls[-1]["metadata"] == {
        "token": "secret", "traceparent": traceparent}
    assert gateway.process.records("answered")[-1]["trace_id"] == "a" * 32
    assert "secret" not in gateway.process.log()


def test_its_tokens_are_enforced_though_the_services_have_none(start):
    gateway = start(token="full", shop_token="shop,old-shop")

    def statuses(verb, path):
        return [gateway.request(verb, path, headers={
            "Authorization": token and f"Bearer {token}", "Host": "shop.example"}).status
            for token in (None, "wrong", "old-shop", "full")]

    before = len(gateway.service.calls)
    for route in ("POST /v1/counts", "POST /v1/adjustments", "POST /v1/orders/a/ship",
                  "GET /v1/orders", "GET /v1/stock/a/history", "GET /v1/warehouses",
                  "POST /v1/warehouses", "POST /v1/receipts", "POST /v1/transfers",
                  "POST /v1/removals", "POST /v1/rules", "POST /v1/limits"):
        assert statuses(*route.split()) == [401, 401, 403, 200], route
    assert {each["metadata"]["token"] for each in gateway.service.calls[before:]} == {"full"}
    for route in ("POST /v1/orders", "POST /v1/orders/a/cancel", "GET /v1/stock/a",
                  "GET /v1/availability"):
        assert statuses(*route.split()) == [401, 401, 200, 200], route
    assert statuses("GET", "/v1/health/order") == statuses("GET", "/") == [200] * 4


FOREIGN = [
    {"Host": "shop.example"}, {"Host": "localhost.shop.example"}, {"Host": "127.0.0.1.example"},
    {"Host": "shop.example:7400", "Origin": "http://shop.example:7400"},
    {"Origin": "https://shop.example"}, {"Origin": "null"},
    {"Host": "localhost:7400", "Origin": "http://localhost:3000"},
    {"Host": "localhost", "Origin": "https://localhost"},
]


@pytest.mark.parametrize("headers", FOREIGN, ids=str)
def test_without_a_token_no_web_page_gets_in(gateway, headers):
    calls = len(gateway.service.calls)
    for verb, path in [("POST", "/v1/adjustments"), ("GET", "/v1/orders"), ("GET", "/")]:
        refusal = gateway.request(verb, path, None, {"Content-Type": "text/plain", **headers})
        assert refusal.error(403, "PERMISSION_DENIED")["reason"].startswith("FOREIGN_")
    assert len(gateway.service.calls) == calls


@pytest.mark.parametrize("host", ["localhost", "localhost:8080", "127.0.0.1:7400", "[::1]:7400"])
def test_without_a_token_its_own_console_gets_in(gateway, host):
    response = gateway.request("POST", "/v1/counts", {}, {"Host": host, "Origin": f"http://{host}"})
    assert response.ok() == {}
    assert response.headers["Cross-Origin-Resource-Policy"] == "same-origin"


def test_no_web_page_reads_a_metrics_port_on_loopback(bench, start):
    port = next(bench.ports)
    start(metrics_listen=f"http://{LOOPBACK}:{port}")

    def status(headers):
        with closing(HTTPConnection(LOOPBACK, port, timeout=PATIENCE_S)) as connection:
            connection.request("GET", "/metrics", headers=headers)
            return connection.getresponse().status

    assert [status(headers) for headers in [{}, *FOREIGN]] == [200] + [403] * len(FOREIGN)


def test_listings_take_turns_and_checkout_passes_them(start):
    gateway = start()
    with ExitStack() as opened:
        staff = {opened.enter_context(gateway.connect(head("GET", "/v1/orders?page_token=held")))
                 for _ in range(200)}

        def turn_away():
            for connection in select.select(staff, [], [], 0)[0]:
                refusal = Response.read(connection)
                assert "listings" in refusal.error(429, "RESOURCE_EXHAUSTED")["message"]
                assert refusal.headers["Retry-After"] == "1"
                staff.remove(connection)
            return len(staff) == 16

        wait_until(turn_away, "all but a short queue to be turned away")
        gateway.service.wait_for_held(1)
        gateway.post("/v1/orders", note="checkout").ok()
        gateway.get("/v1/stock").ok()
        assert sum(each["method"].endswith("OrderService/List")
                   for each in gateway.service.calls) == 1
        gateway.service.release.set()
        assert [Response.read(connection).status for connection in staff] == [200] * 16
    gateway.get("/v1/orders?page_token=large").ok()


def test_a_listing_that_waited_too_long_is_turned_away(start):
    gateway = start(call_timeout="1s")
    listing = head("GET", "/v1/orders?page_token=held")
    with gateway.connect(listing) as first, gateway.connect(listing) as second:
        assert {Response.read(each).status for each in (first, second)} == {429, 504}


@pytest.mark.parametrize("code, status", [
    ("INVALID_ARGUMENT", 400), ("UNAUTHENTICATED", 401), ("PERMISSION_DENIED", 403),
    ("NOT_FOUND", 404), ("ALREADY_EXISTS", 409), ("ABORTED", 409), ("FAILED_PRECONDITION", 409),
    ("RESOURCE_EXHAUSTED", 429), ("INTERNAL", 500), ("DATA_LOSS", 500), ("A_NEW_CODE", 500),
    ("UNIMPLEMENTED", 501), ("UNAVAILABLE", 503), ("DEADLINE_EXCEEDED", 504),
])
def test_each_code_has_its_status(gateway, code, status):
    response = gateway.get(f"/v1/orders/{code}")
    response.error(status, code)
    assert ("Retry-After" in response.headers) == (status in (429, 503))


@pytest.mark.parametrize("verb, path, body, named", [
    ("GET", "/v1/orders?colour=red", None, "colour"),
    ("GET", "/v1/orders?state=PAID&state=PAID", None, "state"),
    ("GET", "/v1/orders?page_size=1.5", None, "page_size"),
    ("GET", "/v1/orders?page_size=99999999999999999999", None, "page_size"),
    ("GET", "/v1/orders?customer_id=", None, "customer_id is empty"),
    ("GET", "/v1/orders?warehouse=", None, "warehouse is empty"),
    ("GET", "/v1/orders?owing", None, "owing must be true or false"),
    ("GET", "/v1/orders?owing=1", None, "owing must be true or false"),
    ("GET", "/v1/orders?created_from_ms=", None, "created_from_ms"),
    ("GET", "/v1/orders?created_before_ms=", None, "created_before_ms"),
    ("GET", "/v1/orders/a?order_id=a", None, "order_id"),
    ("GET", "/v1/stock/a?skus=b", None, "skus"),
    ("GET", "/v1/availability?skus[]=a", None, "skus[]"),
    ("GET", "/v1/availability?customer_id=a&customer_id=b", None, "customer_id is given twice"),
    ("GET", "/v1/orders?state=%0", None, "escape"),
    ("GET", "/v1/stock/100%", None, "escape"),
    ("GET", "/v1/stock/%zz", None, "escape"),
    ("GET", "/v1/stock/a%00b", None, "NUL"),
    ("GET", "/v1/stock?prefix=a%00", None, "NUL"),
    ("GET", "/v1/stock/%ff", None, "UTF-8"),
    ("GET", "/v1/stock", b"{}", "no body"),
    ("POST", "/v1/counts?dry_run=true", b"{}", "dry_run"),
    ("POST", "/v1/orders/a/pay", b'{"order_id": "b"}', "order_id"),
    ("POST", "/v1/orders/1/pay", b'{"order_id": 1}', "order_id"),
    ("POST", "/v1/orders", b'{"order_id": "other"}', "Idempotency-Key"),
    ("POST", "/v1/orders", b'{"note": \n', "line 2"),
    ("POST", "/v1/orders", b'{"note": "a", "note": "b"}', "duplicate"),
    ("POST", "/v1/orders", b'{"note": "\xff"}', "bad JSON"),
    ("POST", "/v1/orders", b"{} {}", "bad JSON"),
    ("POST", "/v1/orders", b"[]", "object"),
    ("POST", "/v1/orders", b'{"a":' * 17 + b"1" + b"}" * 17, "nested"),
    ("POST", "/v1/orders", b"[" * 100_000, "bad JSON"),
    ("POST", "/v1/orders", b'{"lines": [' + b"{}," * MIB + b"{}]}", "400000 values"),
], ids=lambda value: str(value)[:32])
def test_a_bad_request_is_named_and_goes_no_further(gateway, verb, path, body, named):
    calls = len(gateway.service.calls)
    response = gateway.request(verb, path, body, {"Idempotency-Key": "key"})
    assert named in response.error(400, "INVALID_ARGUMENT")["message"]
    assert len(gateway.service.calls) == calls


def test_unknown_paths_and_verbs(gateway):
    for path in ("/v1", "/v1/orders/", "/v1/orders//pay", "/v1/stock/a/b", "/v1%2Forders"):
        assert gateway.get(path).error(404, "NOT_FOUND")["reason"] == "NO_SUCH_ROUTE"
    for verb, path, allowed in [
        ("DELETE", "/v1/orders", "GET, HEAD, POST"), ("GET", "/v1/orders/a/cancel", "POST"),
        ("POST", "/v1/stock", "GET, HEAD"), ("PUT", "/openapi.json", "GET, HEAD"),
    ]:
        response = gateway.request(verb, path)
        response.error(405, "UNIMPLEMENTED")
        assert response.headers["Allow"] == allowed


def test_one_connection_carries_many_requests(gateway):
    chunked = head("POST", "/v1/orders", "Transfer-Encoding: chunked")
    with gateway.connect(chunked + b'5\r\n{"not\r\n7\r\ne": ""}\r\n0\r\n\r\n') as connection:
        assert Response.read(connection).ok() == {"note": ""}
        connection.sendall(head("POST", "/nowhere", "Content-Length: 2") + b"{}")
        assert Response.read(connection).status == 404
        connection.sendall(head("HEAD", "/v1/orders/a"))
        assert Response.read(connection, "HEAD").status == 200
        connection.sendall(GET + head("GET", "/v1/orders/b", "Connection: close"))
        both = connection.makefile("rb").read()
        assert both.startswith(b"HTTP/1.1 200") and both.index(b'"a"}') < both.index(b'"b"}')


@pytest.mark.parametrize("headers", [
    ["Content-Length: 5", "Transfer-Encoding: chunked"],
    ["Content-Length: 0", "Content-Length: 5"],
    ["Transfer-Encoding: chunked", "Transfer-Encoding: chunked"],
    ["Transfer-Encoding: gzip, chunked"],
    ["Content-Length : 5"],
    ["Authorization: Bearer a", "Authorization: Bearer b"],
], ids=", ".join)
def test_an_ambiguous_request_ends_its_connection(gateway, headers):
    calls = len(gateway.service.calls)
    with gateway.connect(head("POST", "/v1/orders", *headers) + b"0\r\n\r\n" + GET) as connection:
        # Newer versions of libmicrohttpd refuse some of these themselves, in their own words.
        assert Response.read(connection).status in (400, 501)
        assert is_closed(connection)
    assert len(gateway.service.calls) == calls


def test_a_path_and_query_may_have_28_kibibytes(gateway):
    def get(size, **headers):
        path = ("/v1/availability?" + "skus=a&" * 4000).ljust(size, "&")
        return gateway.request("GET", path, headers=headers)

    assert get(28 * KIB, Padding="x" * 3 * KIB).ok() == {"skus": ["a"] * 4000}
    calls = len(gateway.service.calls)
    for size in (28 * KIB + 1, 31 * KIB):
        refusal = get(size).error(414, "INVALID_ARGUMENT")
        assert refusal["reason"] == "URL_TOO_LONG" and f"{size} bytes" in refusal["message"]
    assert get(33 * KIB).status == 414
    assert get(28 * KIB, Padding="x" * 5 * KIB).status == 431
    assert len(gateway.service.calls) == calls


def test_a_body_may_have_four_mebibytes(gateway):
    gateway.request("POST", "/v1/orders", b"{}".ljust(4 * MIB)).ok()
    for body in (b"{}".ljust(4 * MIB + 1), b" " * 20 * MIB,
                 b'{"note":"' + b"x" * (4 * MIB - 11) + b'"}'):
        reply = gateway.request("POST", "/v1/orders", body).error(413, "INVALID_ARGUMENT")
        assert reply["reason"] == "TOO_LARGE"


@pytest.mark.parametrize("header, body", [
    ("Content-Length: 10000000000", b""),
    ("Transfer-Encoding: chunked", (b"100000\r\n" + b" " * MIB + b"\r\n") * 5),
], ids=["declared", "chunked"])
def test_an_oversized_body_is_refused_before_its_end(gateway, header, body):
    with gateway.connect(head("POST", "/v1/orders", header) + body) as connection:
        Response.read(connection).error(413, "INVALID_ARGUMENT")


def test_dripping_bytes_does_not_put_off_the_deadline(start):
    gateway = start(request_timeout="1s")
    with ExitStack() as opened:
        silent, in_line, in_headers, in_body = (
            opened.enter_context(gateway.connect(first)) for first in (
                b"", GET, b"GET / HTTP/1.1\r\nSlow: ",
                head("POST", "/v1/orders", "Content-Length: 100000")))
        Response.read(in_line).ok()
        dripping = {in_line, in_headers, in_body}

        def drip():
            dripping.difference_update(select.select(dripping, [], [], 0)[0])
            for connection in dripping:
                connection.send(b"x")
            return not dripping

        wait_until(drip, "every slow client to be answered")
        for connection in (in_line, in_headers, in_body):
            Response.read(connection).error(408, "DEADLINE_EXCEEDED")
            assert is_closed(connection)
        assert is_closed(silent)


def test_a_client_that_does_not_read_gives_its_buffer_back(start):
    gateway = start(max_buffered_mib="4", request_timeout="1s")
    with socket.socket() as deaf:
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        deaf.connect((LOOPBACK, gateway.port))
        # More than the kernel will buffer.
        deaf.sendall(head("GET", "/v1/orders/large") * 8)

        def is_cut():
            try:
                deaf.send(b"x")
            except ConnectionError:
                return True
            return False

        wait_until(is_cut, "the gateway to hang up")
        # A HEAD needs the same room, and has no body to read in time.
        wait_until(lambda: gateway.request("HEAD", "/v1/orders/large").status == 200,
                   "room for a large reply")


def test_large_bodies_share_a_budget_that_small_ones_escape(start):
    gateway = start(max_buffered_mib="4")
    large = b"{}".ljust(2 * MIB)
    with gateway.connect(head("POST", "/v1/orders/held/pay", f"Content-Length: {3 * MIB}")
                         + b"{}".ljust(3 * MIB)) as hog:
        gateway.service.wait_for_held(1)
        gateway.request("POST", "/v1/orders", large).error(429, "RESOURCE_EXHAUSTED")
        gateway.get("/v1/orders/large").error(429, "RESOURCE_EXHAUSTED")
        gateway.post("/v1/orders", note="small").ok()
        gateway.service.release.set()
        Response.read(hog).ok()
    gateway.request("POST", "/v1/orders", large).ok()


def test_long_targets_share_the_budget(start):
    gateway = start(max_buffered_mib="4")
    long_target = "/v1/availability?" + "&".join(["skus=a"] * 4000)
    with gateway.connect(head("POST", "/v1/orders/held/pay", f"Content-Length: {4 * MIB}")
                         + b"{}".ljust(4 * MIB)) as hog:
        gateway.service.wait_for_held(1)
        gateway.get(long_target).error(429, "RESOURCE_EXHAUSTED")
        gateway.get("/v1/availability?" + "&".join(["skus=a"] * 48)).ok()
        gateway.service.release.set()
        Response.read(hog).ok()
    assert gateway.get(long_target).ok() == {"skus": ["a"] * 4000}
    gateway.get("/v1/health/order?" + "&" * 4000).error(400, "INVALID_ARGUMENT")


def test_a_reply_takes_the_room_of_its_json(start):
    gateway = start(max_buffered_mib="4")
    with gateway.connect(head("POST", "/v1/orders/held/pay", f"Content-Length: {MIB}")
                         + b"{}".ljust(MIB)) as hog:
        gateway.service.wait_for_held(1)
        gateway.get("/v1/orders/escaped").error(429, "RESOURCE_EXHAUSTED")
        gateway.service.release.set()
        Response.read(hog).ok()
    assert len(gateway.get("/v1/orders/escaped").data) > 6 * MIB


@pytest.mark.parametrize("route, refusal", [
    ("POST /v1/orders", (401, "UNAUTHENTICATED")),
    ("GET /v1/health/order", (400, "INVALID_ARGUMENT")),
])
def test_a_caller_without_a_token_takes_none_of_the_budget(start, route, refusal):
    gateway = start(token="full", max_buffered_mib="4")
    with gateway.connect(head(*route.split(), f"Content-Length: {4 * MIB}")
                         + b" " * (4 * MIB - 1)) as stranger:
        gateway.request("POST", "/v1/orders", b"{}".ljust(4 * MIB)).ok()
        stranger.sendall(b" ")
        Response.read(stranger).error(*refusal)


def test_calls_run_at_once_up_to_their_limit(start):
    gateway = start(max_calls="3")
    with ExitStack() as opened:
        leaver, *callers = (
            opened.enter_context(gateway.connect(head("GET", "/v1/orders/held"))) for _ in range(3))
        gateway.service.wait_for_held(3)
        leaver.close()
        gateway.get("/v1/orders/a").error(429, "RESOURCE_EXHAUSTED")
        gateway.service.release.set()
        for caller in callers:
            Response.read(caller).ok()
    gateway.get("/v1/orders/a").ok()


def test_idle_connections_make_room_when_it_is_full(start):
    gateway = start(max_connections="2")
    with gateway.connect() as first, gateway.connect() as second:
        gateway.get("/v1/orders/a").ok()
        assert is_closed(select.select([first, second], [], [], PATIENCE_S)[0][0])


def test_a_silent_service_is_504_and_an_absent_one_503(bench, start):
    gateway = start(call_timeout="300ms", stock_url=f"tcp://{LOOPBACK}:{next(bench.ports)}")
    gateway.get("/v1/orders/held").error(504, "DEADLINE_EXCEEDED")
    assert gateway.service.calls[0]["timeout_ms"] <= 300
    gateway.get("/v1/stock").error(503, "UNAVAILABLE")


def test_sigterm_finishes_the_requests_in_hand(start):
    gateway = start()

    def is_refusing():
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, gateway.port)) != 0

    with gateway.connect() as idle, gateway.connect(head("GET", "/v1/orders/held")) as caller:
        gateway.service.wait_for_held(1)
        gateway.process.terminate()
        wait_until(is_refusing, "the listener to close")
        gateway.service.release.set()
        response = Response.read(caller)
        assert (response.status, response.headers["Connection"]) == (200, "close")
        assert is_closed(idle)
        assert gateway.process.wait() == 0


def test_it_says_why_it_cannot_start(gateway, tmp_path):
    peers = {"ORDER_URL": gateway.service.url, "STOCK_URL": gateway.service.url}
    for listen, status, words in [("tcp://127.0.0.1:1", 2, "http://host:port"),
                                  (gateway.url, 1, "already in use")]:
        process = Process(BIN_DIR / "lockstock-gateway", tmp_path / "log",
                          peers | {"GATEWAY_LISTEN": listen})
        assert process.wait() == status
        assert words in process.log()
