"""Health and reflection."""

import re

import pytest

from support.client import HEALTH_CHECK
from support.stack import CHECKOUT

DESCRIBE = "lockstock.rpc.v1.Reflection/Describe"
SCALARS = {"string", "bytes", "int32", "int64", "bool"}


@pytest.fixture(params=["order", "stock"])
def service(request):
    return request.param


def test_health_needs_no_token(shop, service):
    client = shop.client(getattr(shop, service), None)
    for name in ("", client.service, "liveness"):
        assert client.ok(HEALTH_CHECK, service=name) == {"status": "SERVING", "cause": ""}
    assert client.call(HEALTH_CHECK, service="lockstock.v1.HookService").code == "NOT_FOUND"


def test_reflection_takes_either_token(shop, service):
    client = getattr(shop, service)
    assert shop.client(client, shop.shop_token).ok(DESCRIBE) == client.ok(DESCRIBE)
    assert shop.client(client, None).call(DESCRIBE).code == "UNAUTHENTICATED"


def test_reflection_lists_the_methods_of_the_proto_file(shop, service):
    client = getattr(shop, service)
    proto = (CHECKOUT / f"proto/lockstock/v1/{service}.proto").read_text()
    declared = re.findall(r"rpc (\w+)\(([\w.]+)\) returns \(([\w.]+)\)", proto)
    methods = {each["name"]: (each["request"], each["reply"])
               for each in client.ok(DESCRIBE)["methods"]}
    assert methods.pop(HEALTH_CHECK) and methods.pop(DESCRIBE)
    assert methods == {
        f"{client.service}/{name}": tuple(
            each if "." in each else f"lockstock.v1.{each}" for each in messages)
        for name, *messages in declared}


def test_reflection_describes_every_message_that_it_mentions(shop, service):
    description = getattr(shop, service).ok(DESCRIBE)
    names = [message["name"] for message in description["messages"]]
    mentioned = {each[side] for each in description["methods"] for side in ("request", "reply")}
    mentioned |= {field["type"] for message in description["messages"]
                  for field in message["fields"] if not field["values"]}
    assert mentioned - SCALARS <= set(names)
    assert len(names) == len(set(names))
    assert re.match(r"\d+\.\d+\.\d+", description["version"])


def test_reflection_gives_each_fields_type(shop):
    messages = {each["name"]: each["fields"] for each in shop.order.ok(DESCRIBE)["messages"]}
    fields = {field.pop("name"): field for field in messages["lockstock.v1.Order"]}
    assert fields["total"] == {"type": "int64", "is_list": False, "values": []}
    assert fields["lines"] == {"type": "lockstock.v1.Line", "is_list": True, "values": []}
    assert fields["state"]["type"] == "lockstock.v1.OrderState"
    assert {"UNPAID", "ABORTED"} <= set(fields["state"]["values"])
