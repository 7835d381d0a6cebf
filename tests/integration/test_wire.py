"""The envelope and its msgpack: what is accepted, and how the rest is refused."""

import socket
import struct
from urllib.parse import urlsplit

import pytest

from checks import assert_invalid, assert_nothing_stored
from support import wire
from support.shop import line, new_order, unique
from support.usage import processor_s
from support.wire import pack, pack_map

pytestmark = pytest.mark.capped


def send_packed(client, method, body):
    """Calls with a body that is already packed."""
    envelope = client.envelope(method, None)
    entries = [(key, body if key == "body" else pack(value)) for key, value in envelope.items()]
    return client.send(pack_map(*entries)).reply()


def exchange(client, envelope):
    return wire.unpack(client.send(pack(envelope)).payload.result(30))


def test_a_reply_is_a_code_and_a_body_with_its_zeros(shop):
    sku = unique("sku")
    shop.adjust(sku, 1).ok()
    shop.adjust(sku, -1).ok()
    assert exchange(shop.stock, shop.stock.envelope("List", {"prefix": sku})) == {
        "code": "OK",
        "body": {"next_page_token": "", "levels": [{
            "sku": sku, "warehouse": "main", "on_hand": 0, "locked": 0, "available": 0,
            "counted_at_ms": 0, "keep_back": 0, "backorder_limit": 0, "incoming": 0, "low_at": 0,
            "sellable": 0}]},
    }


def test_an_error_is_a_code_a_reason_a_message_and_details(shop):
    sku = shop.new_sku(0)
    error = exchange(shop.order, shop.order.envelope("Submit", new_order(sku)))
    assert error.pop("message")
    assert error == {
        "code": "FAILED_PRECONDITION", "reason": "OUT_OF_STOCK",
        "details": {"shortages": [{"sku": sku, "requested": 1, "available": 0}],
                    "unknown_skus": []},
    }


def test_the_body_and_the_timeout_may_be_absent_and_the_keys_in_any_order(shop):
    envelope = {"metadata": {"x-shop": "1", "token": shop.token},
                "method": f"{shop.stock.service}/List"}
    assert exchange(shop.stock, envelope)["code"] == "OK"


@pytest.mark.parametrize("packed", ["cc02", "cd0002", "ce00000002", "cf0000000000000002",
                                    "d002", "d30000000000000002"])
def test_an_integer_may_have_any_width(shop, packed):
    body = pack_map(("change_id", pack(unique("adjust"))), ("sku", pack(unique("sku"))),
                    ("delta", bytes.fromhex(packed)))
    assert send_packed(shop.stock, "Adjust", body).ok()["on_hand"] == 2


@pytest.mark.parametrize("method", [
    "lockstock.v1.OrderService/Refund", "lockstock.v1.OrderService/get",
    "lockstock.v1.OrderService/", "lockstock.v1.StockService/Get", "/Get",
])
def test_an_unknown_method_is_unimplemented(shop, method):
    assert shop.order.call(method).code == "UNIMPLEMENTED"


@pytest.mark.parametrize("quantity", [0, -1, 1.5, 1.0, "1", True, None, [1], 2**63, 2**64 - 1],
                         ids=repr)
def test_a_bad_quantity_is_named_and_nothing_is_stored(shop, quantity):
    sku = shop.new_sku(10)
    order = new_order(sku, lines=[line(sku), line(sku, quantity)])
    assert_invalid(shop.order.call("Submit", **order), "lines[1].quantity")
    assert_nothing_stored(shop, order["order_id"])


@pytest.mark.parametrize("change, field", [
    ({"note": 7}, "note"),
    ({"note": None}, "note"),
    ({"note": b"bytes"}, "note"),
    ({"note": "a\0b"}, "note"),
    ({"lines": {}}, "lines"),
    ({"lines": ["sku"]}, "lines[0]"),
    ({"warehouses": "main"}, "warehouses"),
    ({"warehouses": ["main", None]}, "warehouses[1]"),
    ({"customer": "ann"}, "customer"),
    ({"Note": ""}, "Note"),
    ({"lines": [{"sku": "a", "quantity": 1, "qty": 1}]}, "qty"),
], ids=repr)
def test_a_wrong_type_or_an_unknown_field_is_named(shop, change, field):
    order = new_order(shop.new_sku(10)) | change
    assert_invalid(shop.order.call("Submit", **order), field)
    assert_nothing_stored(shop, order["order_id"])


@pytest.mark.parametrize("state", ["paid", "REFUNDED", 2])
def test_an_enum_travels_as_its_exact_name(shop, state):
    assert_invalid(shop.order.call("List", state=state), "state")


@pytest.mark.parametrize("method, field, value", [
    ("Count", "dry_run", 1),
    ("List", "page_size", 2**32 + 1),
])
def test_a_value_is_never_bent_to_fit_its_field(shop, method, field, value):
    assert_invalid(shop.stock.call(method, **{field: value}), field)


@pytest.mark.parametrize("text", ["ff", "c3", "c0af", "eda080", "f4908080"],
                         ids=["stray", "truncated", "overlong", "surrogate", "beyond Unicode"])
def test_invalid_utf8_is_named(shop, text):
    data = bytes.fromhex(text)
    body = pack_map(("order_id", bytes([0xA0 | len(data)]) + data))
    assert_invalid(send_packed(shop.order, "Get", body), "order_id")


def test_a_key_sent_twice_is_named(shop):
    body = pack_map(("order_id", pack("a")), ("order_id", pack("b")))
    assert_invalid(send_packed(shop.order, "Get", body), "order_id")


@pytest.mark.parametrize("key",
                         [b"\xa2\xff\xfe", pack("é" * 5000), pack("x" + "é" * 5000), b"\x01"],
                         ids=["not UTF-8", "long", "long and shifted", "a number"])
def test_the_refusal_of_a_strange_key_can_itself_be_decoded(shop, key):
    assert send_packed(shop.order, "Get", b"\x81" + key + b"\x01").code == "INVALID_ARGUMENT"


@pytest.mark.parametrize("key, value", [
    ("method", 1), ("timeout_ms", "5s"), ("timeout_ms", -1), ("metadata", []), ("body", []),
])
def test_a_bad_part_of_the_envelope_is_named(shop, key, value):
    envelope = shop.order.envelope("List", {}) | {key: value}
    assert_invalid(shop.order.send(pack(envelope)).reply(), key)


UNDECODABLE = {
    "empty": b"",
    "JSON": b'{"method": "grpc.health.v1.Health/Check"}',
    "not a map": pack([1]),
    "unused type byte": b"\xc1",
    "truncated": pack({"method": "grpc.health.v1.Health/Check"})[:-1],
    "trailing bytes": pack({"method": "grpc.health.v1.Health/Check"}) + b"\x00",
    "claims a 2 GiB array": b"\xdd\x04\x00\x00\x00",
    "claims a huge map": b"\xdf\xff\xff\xff\xff",
    "claims a huge string": b"\xdb\xff\xff\xff\xff",
    "claims a huge array inside": pack_map(("body", b"\xdd\xff\xff\xff\xff")),
    "nested without end": b"\x91" * 100_000,
}


@pytest.mark.parametrize("payload", UNDECODABLE.values(), ids=UNDECODABLE)
def test_an_undecodable_message_gets_an_error_and_spares_the_calls_beside_it(shop, payload):
    for client in (shop.order, shop.stock):
        calls = [client.start("List"), client.send(payload), client.start("List")]
        assert [call.reply().code for call in calls] == ["OK", "INVALID_ARGUMENT", "OK"]


@pytest.mark.parametrize("payload", ["dd04000000", "dd80000000"], ids=["in all", "elements"])
def test_five_bytes_that_claim_2_gib_cost_next_to_nothing(shop, payload):
    for client, service in zip((shop.stock, shop.order), shop.processes):
        before_s = processor_s(service)
        calls = [client.send(bytes.fromhex(payload)) for _ in range(200)]
        assert {call.reply().code for call in calls} == {"INVALID_ARGUMENT"}
        assert processor_s(service) - before_s < 1


def test_hundreds_of_calls_on_one_connection_each_get_their_own_reply(shop):
    skus = [unique("sku") for _ in range(500)]
    shop.stock.ok("Count", change_id=unique("count"),
                  counts=[{"sku": sku, "on_hand": 0} for sku in skus])
    replies = shop.stock.call_all("Get", [{"skus": [sku]} for sku in skus])
    assert [reply.ok()["levels"][0]["sku"] for reply in replies] == skus


@pytest.mark.parametrize("sent", ["nothing", "HTTP", "half a request", "a request"])
def test_a_client_that_resets_its_connection_harms_nobody(shop, sent):
    request = wire.frame(b"\x80\0\0\1", pack(shop.stock.envelope("List", {})))
    with wire.connect("127.0.0.1", urlsplit(shop.stock.url).port) as peer:
        peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        peer.sendall({
            "nothing": b"",
            "HTTP": b"GET / HTTP/1.1\r\n\r\n",
            "half a request": wire.REQUESTER + request[:20],
            "a request": wire.REQUESTER + request,
        }[sent])
    assert shop.client(shop.stock, shop.token).call("List").code == "OK"


def test_a_request_of_empty_maps_is_not_decoded_to_its_end(shop):
    reply = shop.stock.call("Settle", orders=[{}] * 399_000)
    assert reply.code == "INVALID_ARGUMENT"
    assert "orders[133332] is beyond the 133333 maps" in reply.message
