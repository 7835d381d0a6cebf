"""That /openapi.json and the manual tell the truth about the real services. tests/client generates
a client from the description."""

import hashlib
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from support.gateway import Gateway
from support.shop import unique
from support.stack import CHECKOUT
from support.waiting import now_ms

VALIDATE = """
my $schema = JSON::Validator->new->schema($ARGV[0])->schema;
print join "\\n", ref $schema, @{$schema->errors};
"""
SCHEMA_URL = b"https://spec.openapis.org/oas/3.0/schema/2019-04-02"
SCHEMA_COPY = Path("/usr/share/openapi-specification/schemas/v3.0/schema.yaml")

ROLES = ("shop", "viewer", "support", "warehouse", "admin", "service")
# What these operations need besides, as their descriptions say: one field or another.
ALTERNATIVES = {
    "amendOrder": ["add", "remove"], "removeLevels": ["levels", "warehouses"],
    "transferStock": ["source", "destination"],
}


@pytest.fixture(scope="module")
def gateway(shared_shop):
    return Gateway.before(shared_shop.open())


@pytest.fixture(scope="module")
def document(gateway):
    return gateway.request("GET", "/openapi.json", headers={"Authorization": None}).ok()


@pytest.fixture(scope="module")
def schemas(document):
    return document["components"]["schemas"]


@pytest.fixture(scope="module")
def operations(document):
    return {(verb.upper(), path): operation
            for path, verbs in document["paths"].items() for verb, operation in verbs.items()}


def validate(document, folder):
    """Returns the dialect that JSON::Validator sees, and the faults that it finds."""
    path = folder / "openapi.json"
    path.write_text(json.dumps(document))
    # Debian 13's validator would download the schema unless it is in its cache.
    cached = folder / hashlib.md5(SCHEMA_URL).hexdigest()
    cached.write_text(json.dumps(yaml.safe_load(SCHEMA_COPY.read_text())))
    return subprocess.run(["perl", "-MJSON::Validator", "-e", VALIDATE, path],
                          env=os.environ | {"JSON_VALIDATOR_CACHE_PATH": str(folder)},
                          capture_output=True, text=True, check=True).stdout.splitlines()


def resolve(schemas, schema):
    schema = schema.get("allOf", [schema])[0]
    return schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def schema_of(body):
    return body["content"]["application/json"]["schema"]


def fill(path):
    return re.sub("{.*}", unique("name"), path)


def least(schemas, schema, name=""):
    """A value with only the fields that are marked as required."""
    schema = resolve(schemas, schema)
    if schema["type"] == "object":
        return {each: least(schemas, schema["properties"][each], each)
                for each in schema.get("required", [])}
    if schema["type"] == "array":
        return [least(schemas, schema["items"])]
    return {"string": unique("x"), "boolean": False,
            "integer": now_ms() if name.endswith("_ms") else 1}[schema["type"]]


def lesser(value):
    """Yields each field's name, at any depth, and the value without that field."""
    if isinstance(value, list):
        yield from ((name, [less]) for name, less in lesser(value[0]))
    elif isinstance(value, dict):
        for field in value:
            yield field, {each: value[each] for each in value if each != field}
            yield from ((name, value | {field: less}) for name, less in lesser(value[field]))


def assert_fits(schemas, schema, value):
    """A reply has just the fields that are promised, and only values that are known."""
    schema = resolve(schemas, schema.get("anyOf", [schema])[0])
    assert type(value) is {"object": dict, "array": list, "string": str, "integer": int,
                           "boolean": bool}[schema["type"]]
    assert value in schema.get("enum", [value])
    if schema["type"] == "object":
        assert list(value) == schema["required"] == list(schema["properties"])
        for name, member in value.items():
            assert_fits(schemas, schema["properties"][name], member)
    elif schema["type"] == "array":
        for item in value:
            assert_fits(schemas, schema["items"], item)


def found_in_sources(pattern, *folders):
    return {name for folder in folders for file in (CHECKOUT / folder).rglob("*.[ch]")
            for name in re.findall(pattern, file.read_text())}


def test_it_is_valid_and_carries_the_comments(document, schemas, operations, tmp_path):
    assert validate(document, tmp_path) == ["JSON::Validator::Schema::OpenAPIv3"]
    # The validator skips extensions, so the webhooks take a turn as paths.
    webhooks = {f"/{name}": each for name, each in document["x-webhooks"].items()}
    assert not validate(document | {"paths": webhooks}, tmp_path)[1:]
    spoiled = document | {"paths": {"/v1/orders": {"post": {}}}}
    assert validate(spoiled, tmp_path)[1:], "the validator must be able to refuse"

    assert all(operation["description"] for operation in operations.values())
    assert schemas["Line"]["properties"]["quantity"]["description"] == "1 to 1,000,000,000."
    assert "later count" in schemas["CountResultOutcome"]["description"]
    assert '"default"' not in json.dumps(schemas)
    assert [(each["name"], each["schema"]["type"], each.get("explode"))
            for each in operations["GET", "/v1/availability"]["parameters"]] == [
        ("skus", "array", True), ("warehouses", "array", True), ("customer_id", "string", None)]


def test_a_body_needs_what_is_marked_and_nothing_else(shop, gateway, schemas, operations):
    def fault(path, body, key=True):
        headers = {"Idempotency-Key": unique("key") if key else None}
        response = gateway.request("POST", fill(path), body, headers)
        assert response.status in (200, 400, 404, 409), response
        return response.body["message"] if response.status == 400 else ""

    posts = {path: each for (verb, path), each in operations.items() if verb == "POST"}
    assert posts
    for path, operation in posts.items():
        schema = resolve(schemas, schema_of(operation["requestBody"]))
        fields, choices = schema["properties"], ALTERNATIVES.get(operation["operationId"])
        assert "{id}" not in path or "order_id" not in fields
        needed = least(schemas, schema)
        extras = [{name: least(schemas, fields[name])} for name in choices] if choices else [{}]
        if operation["operationId"] == "shipOrder":
            extras.append({"lines": least(schemas, fields["lines"])})
        for extra in extras:
            assert fault(path, needed | extra) == "", path
            for name, less in lesser(needed | extra):
                assert name in extra or name in fault(path, less), (path, name)
        assert bool(fault(path, needed)) == bool(choices), path

        keyed = [name for name, field in fields.items()
                 if field.get("description", "").startswith("Required, unless Idempotency-Key")]
        keyless = fault(path, needed | extras[0], key=False)
        assert keyed[0] in keyless if keyed else keyless == "", path
        assert bool(fault(path, None, key=False)) == operation["requestBody"]["required"], path


def test_a_query_needs_nothing_and_a_reply_has_every_field(shop, gateway, schemas, operations):
    sku = shop.new_sku(5)
    order_id = shop.sell(sku, 1)
    shop.set_limit(sku, 1)
    for (verb, path), operation in operations.items():
        if verb == "GET":
            assert [each["in"] for each in operation["parameters"] if each["required"]] == (
                ["path"] * path.count("{"))
            reply = gateway.get(path.format(id=order_id, sku=sku)).ok()
            assert_fits(schemas, schema_of(operation["responses"]["200"]), reply)


def test_every_reason_and_kind_in_the_code_is_listed(schemas, operations):
    refusals = found_in_sources(r'status_refuse\([^;"]*"([A-Z_]+)"',
                                "services/order", "services/stock", "lib/feed")
    # Only Repair gives that one, and it has no route.
    assert refusals - set(schemas["Reason"]["enum"]) == {"HISTORY_DAMAGED"}
    assert set(schemas["Reason"]["enum"]) <= found_in_sources(r'"([A-Z_]+)"', "services", "lib")
    refusal = schema_of(operations["POST", "/v1/orders/{id}/pay"]["responses"]["409"])
    known = refusal["allOf"][1]["properties"]["reason"]["anyOf"][0]
    assert resolve(schemas, known)["enum"] == ["ALREADY_PAID", "ORDER_EXPIRED", "ORDER_CLOSED"]

    for name, service in [("OrderEventKind", "order"), ("OrderChangeKind", "order"),
                          ("StockEventKind", "stock")]:
        kinds = found_in_sources(rf'= "({service}\.[a-z_]+)"', f"services/{service}")
        assert sorted(schemas[name]["enum"]) == sorted(kinds)


def test_each_route_lets_in_the_roles_that_it_names(shop, operations):
    tokens = {role: unique(f"token-of-{role}") for role in ROLES}
    lines = [f"{role} {role} {token}" for role, token in tokens.items()]
    gateway = Gateway.before(shop, TOKENS="\n".join(lines))
    tokens["shop-token"] = shop.shop_token
    for (verb, path), operation in operations.items():
        query = "?customer_id=ann" if operation["operationId"] == "listOrders" else ""
        statuses = {role: gateway.request(verb, fill(path) + query, None, {
            "Authorization": token and f"Bearer {token}"}).status
            for role, token in (tokens | {"nobody": None}).items()}
        assert (statuses.pop("nobody") == 401) == ("x-roles" in operation), path
        assert [role for role, status in statuses.items() if status != 403] == operation.get(
            "x-roles", list(tokens)), path


def test_the_manual_has_the_same_routes_and_roles(operations):
    def roles(cell):
        named = cell.replace("staff", "viewer, support, warehouse").split(", ")
        return set() if cell == "anyone" else {*named, "admin", "service"}

    rows = re.findall(r"^\| (`[A-Z]+ /v1/.*) \| ([a-z, ]+) \|$",
                      (CHECKOUT / "docs/http.md").read_text(), re.MULTILINE)
    assert {route: roles(cell) for row, cell in rows
            for route in re.findall(r"`(\w+) (/\S+)`", row)} == {
        route: set(each.get("x-roles", [])) - {"shop-token"} for route, each in operations.items()}
