"""Who may call what, and whose name the histories then have."""

import re
from contextlib import closing

import pytest

from support.client import HEALTH_CHECK, Client
from support.database import Database
from support.gateway import Gateway
from support.shop import line, new_order, unique
from support.staffed import NAMES, hashed
from support.waiting import now_ms, wait_until

DESCRIBE = "lockstock.rpc.v1.Reflection/Describe"


def order(names):
    return {f"lockstock.v1.OrderService/{name}" for name in names.split()}


def stock(names):
    return {f"lockstock.v1.StockService/{name}" for name in names.split()}


# The table of docs/tokens.md. A new method has to be put into one of these.
OPEN = {HEALTH_CHECK}
ANY_TOKEN = OPEN | {DESCRIBE} | order("Whoami") | stock("Whoami")
READ = ANY_TOKEN | order("Get List History Events Stats") | stock(
    "Get Availability List ListWarehouses ListLimits GetReservation ListReservations History "
    "Events Locate Verify Stats Ping")
SHOP_TOKEN = ANY_TOKEN | order("Submit Get Pay Extend Cancel") | stock("Get Availability")
SUPPORT = READ | order("Pay Extend Confirm Amend Cancel Return")
WAREHOUSE = READ | order("Ship Return") | stock("Count Adjust Receive Transfer")
ADMIN = SHOP_TOKEN | SUPPORT | WAREHOUSE | order("Bookmark") | stock(
    "Remove SetRules SetLimit SetWarehouse Repair Bookmark")
EVERYTHING = ADMIN | order("Resolve Recover") | stock("Lock Settle Recover")
RIGHTS = {
    "shop": SHOP_TOKEN | order("Amend Confirm List"), "viewer": READ, "support": SUPPORT,
    "warehouse": WAREHOUSE, "admin": ADMIN, "service": EVERYTHING,
    "TOKEN": EVERYTHING, "SHOP_TOKEN": SHOP_TOKEN,
}

ROUTES = {
    "POST /v1/orders": order("Submit"),
    "GET /v1/orders": order("List"),
    "GET /v1/orders/{id}": order("Get"),
    **{f"POST /v1/orders/{{id}}/{name.lower()}": order(name)
       for name in "Pay Confirm Amend Extend Cancel Ship Return".split()},
    "GET /v1/orders/{id}/history": order("History"),
    "GET /v1/orders/{id}/reservation": stock("GetReservation"),
    "GET /v1/stock": stock("List"),
    "GET /v1/stock/{sku}": stock("Get"),
    "GET /v1/stock/{sku}/reservations": stock("ListReservations"),
    "GET /v1/stock/{sku}/history": stock("History"),
    "GET /v1/availability": stock("Availability"),
    "GET /v1/warehouses": stock("ListWarehouses"),
    "POST /v1/warehouses": stock("SetWarehouse"),
    "POST /v1/counts": stock("Count"),
    "POST /v1/adjustments": stock("Adjust"),
    "POST /v1/receipts": stock("Receive"),
    "POST /v1/transfers": stock("Transfer"),
    "POST /v1/removals": stock("Remove"),
    "POST /v1/rules": stock("SetRules"),
    "GET /v1/limits": stock("ListLimits"),
    "POST /v1/limits": stock("SetLimit"),
    "GET /v1/events/orders": order("Events"),
    "GET /v1/events/stock": stock("Events"),
    "GET /v1/whoami/order": order("Whoami"),
    "GET /v1/whoami/stock": stock("Whoami"),
    "GET /v1/stats/order": order("Stats"),
    "GET /v1/stats/stock": stock("Stats"),
    "GET /v1/health/order": OPEN,
    "GET /v1/health/stock": OPEN,
}

# What a call with an empty request may be told once it has been let in.
LET_IN = ("OK", "INVALID_ARGUMENT", "NOT_FOUND", "FAILED_PRECONDITION")
NO_TOKENS = {"token": None, "shop_token": None, "tokens_file": None}


@pytest.fixture
def gateways(staffed):
    """In one only the services check tokens, and in the other only the gateway."""
    if not hasattr(staffed, "gateways"):
        open_stock = staffed.add_stock_replica(**NO_TOKENS)
        open_order = staffed.add_order_replica(stock_url=open_stock.url, **NO_TOKENS)
        staffed.gateways = {
            "the services": Gateway.before(staffed, TOKEN="", SHOP_TOKEN="", LOG_LEVEL="debug"),
            "the gateway": Gateway.before(
                staffed, TOKENS_FILE=str(staffed.tokens_file), ORDER_URL=open_order.url,
                STOCK_URL=open_stock.url, LOG_LEVEL="debug")}
    return staffed.gateways


def code_over_http(gateway, verb, target, token):
    response = gateway.request(verb, target, {} if verb == "POST" else None,
                               {"Authorization": f"Bearer {token}" if token else None})
    return "OK" if response.status == 200 else response.body["code"]


def test_every_method_and_route_is_open_to_just_the_roles_of_the_table(staffed, gateways):
    callers = staffed.tokens | {
        "TOKEN": staffed.token, "SHOP_TOKEN": staffed.shop_token, "none": None, "empty": "",
        "wrong": unique("wrong"), "cut short": staffed.token[:-1], "longer": staffed.token + "x",
        "the hash in the file": hashed(staffed.tokens["service"])}
    found, expected = {}, {}

    def note(caller, door, method, code):
        refusal = "PERMISSION_DENIED" if caller in RIGHTS else "UNAUTHENTICATED"
        expected[caller, door] = "let in" if method in RIGHTS.get(caller, OPEN) else refusal
        found[caller, door] = "let in" if code in LET_IN else code

    methods = {client: {each["name"] for each in client.ok(DESCRIBE)["methods"]}
               for client in (staffed.order, staffed.stock)}
    assert set().union(*methods.values()) == EVERYTHING
    paths = gateways["the gateway"].get("/openapi.json").ok()["paths"]
    assert {f"{verb.upper()} {path}" for path in paths for verb in paths[path]} == set(ROUTES)

    for caller, token in callers.items():
        for server, names in methods.items():
            with closing(Client(server.url, server.service, token)) as client:
                for method in names:
                    body = {"customer_id": "c"} if method in order("List") else {}
                    note(caller, (server.service, method), method, client.call(method, **body).code)
        for route, (method,) in ROUTES.items():
            verb, target = re.sub(r"\{\w+\}", "nothing", route).split()
            target += "?customer_id=c" if method in order("List") else ""
            for checker, gateway in gateways.items():
                note(caller, (checker, route), method, code_over_http(gateway, verb, target, token))
    assert found == expected

    secrets = [token for token in callers.values() if token]
    secrets += [hashed(token).removeprefix("sha256:") for token in secrets]
    for process in staffed.processes:
        assert not [secret for secret in secrets if secret in process.log()], process.log_path
    assert sum('"level":"debug"' in process.log() for process in staffed.processes) >= 4


def test_whoami_tells_each_caller_its_rights(staffed):
    unnamed = {"TOKEN": (staffed.token, "", "service"),
               "SHOP_TOKEN": (staffed.shop_token, "", "shop-token")}
    named = {role: (token, NAMES[role], role) for role, token in staffed.tokens.items()}
    for caller, (token, name, role) in (named | unnamed).items():
        for server in (staffed.order, staffed.stock):
            reply = staffed.client(server, token).ok("Whoami")
            assert (reply["name"], reply["role"]) == (name, role)
            assert ({f"lockstock.v1.{method}" for method in reply["methods"]}
                    == RIGHTS[caller] - {DESCRIBE, HEALTH_CHECK})


def test_a_shop_lists_only_one_customers_orders(staffed, gateways):
    sku, customer = staffed.new_sku(2), unique("customer")
    own = staffed.submit(sku, customer_id=customer)
    staffed.submit(sku, customer_id=unique("customer"))
    storefront, token = staffed.order_as("shop"), staffed.tokens["shop"]
    assert [each["order_id"] for each in storefront.rows("List", "orders", customer_id=customer)
            ] == [own]
    for body in ({}, {"customer_id": ""}, {"state": "UNPAID"}):
        refusal = storefront.call("List", **body)
        assert refusal.code == "PERMISSION_DENIED" and "customer_id" in refusal.message

    for gateway in gateways.values():
        page = gateway.request("GET", f"/v1/orders?customer_id={customer}", None,
                               {"Authorization": f"Bearer {token}"}).ok()
        assert [each["order_id"] for each in page["orders"]] == [own]
        for query in ("", "?state=UNPAID"):
            assert code_over_http(gateway, "GET", f"/v1/orders{query}", token
                                  ) == "PERMISSION_DENIED"
        for query in ("customer_id=c&customer_id=", "customer_id=&customer_id=c", "customer_id",
                      "customer_id=", "customer_id=%00"):
            assert code_over_http(gateway, "GET", f"/v1/orders?{query}", token) in (
                "PERMISSION_DENIED", "INVALID_ARGUMENT")


def order_actors(shop, order_id):
    return [(entry["kind"].removeprefix("order."), entry["actor"])
            for entry in shop.order.rows("History", "entries", order_id=order_id)]


def stock_actors(shop, sku, count):
    """Oldest first, once there are `count`."""
    wait_until(lambda: len(shop.history(sku)) >= count, "the movements")
    return [(movement["kind"], movement["actor"]) for movement in reversed(shop.history(sku))]


def test_a_changed_order_and_its_goods_name_who_did_each_step(staffed):
    sku = staffed.new_sku(9)
    storefront, sam, wanda, zoe = map(staffed.order_as, ("shop", "support", "warehouse", "admin"))
    key = {"order_id": storefront.ok("Submit", **new_order(sku, 2))["order_id"]}
    one = [{"sku": sku, "quantity": 1}]
    sam.ok("Extend", **key, expires_at_ms=now_ms() + 86_400_000)
    zoe.ok("Amend", **key, change_id="more", add=[line(sku)])
    sam.ok("Confirm", **key)
    staffed.client(staffed.order, staffed.shop_token).ok("Pay", **key, payment_id="p")
    wanda.ok("Ship", **key, change_id="first", lines=one)
    zoe.ok("Ship", **key, change_id="first", lines=one)
    zoe.ok("Ship", **key)
    sam.ok("Return", **key, change_id="back", lines=one)
    assert order_actors(staffed, **key) == [
        ("created", "storefront"), ("extended", "sam"), ("amended", "zoë"), ("confirmed", "sam"),
        ("paid", ""), ("partly_shipped", "wanda"), ("shipped", "zoë"), ("returned", "sam")]
    assert stock_actors(staffed, sku, 4) == [
        ("COUNT", ""), ("DEDUCTION", "wanda"), ("DEDUCTION", "zoë"), ("RETURN", "sam")]


@pytest.mark.parametrize("is_deducted_first", [True, False])
def test_so_do_a_plain_order_and_its_return(staffed, is_deducted_first):
    sku = staffed.new_sku(9)
    key = {"order_id": staffed.submit(sku, 2)}
    staffed.order_as("shop").ok("Pay", **key, payment_id="p")

    def ship_and_return():
        staffed.order_as("warehouse").ok("Ship", **key)
        if is_deducted_first:
            staffed.wait_for_reservation(key["order_id"], "DEDUCTED")
        staffed.order_as("support").ok("Return", **key, change_id="back",
                                       lines=[{"sku": sku, "quantity": 1}])

    if is_deducted_first:
        ship_and_return()
    else:
        with staffed.without_worker():
            ship_and_return()
    assert order_actors(staffed, **key) == [
        ("created", ""), ("paid", "storefront"), ("shipped", "wanda"), ("returned", "sam")]
    assert stock_actors(staffed, sku, 3)[1:] == [("DEDUCTION", "wanda"), ("RETURN", "sam")]


def test_an_expiry_is_nobodys_even_if_a_caller_finds_it(staffed):
    sku, sam = staffed.new_sku(9), staffed.order_as("support")
    alone, found, revived, cancelled = (
        staffed.order_as("shop").ok("Submit", **new_order(sku))["order_id"] for _ in range(4))
    sam.ok("Cancel", order_id=cancelled)
    staffed.end_pay_window(found)
    assert sam.call("Pay", order_id=found, payment_id="p").outcome == "ORDER_EXPIRED"
    staffed.end_pay_window(revived)
    sam.ok("Pay", order_id=revived, payment_id="p", revive=True)
    staffed.end_pay_window(alone)
    wait_until(lambda: len(order_actors(staffed, alone)) > 1, "the expiry")
    expired = [("created", "storefront"), ("expired", "")]
    assert order_actors(staffed, alone) == order_actors(staffed, found) == expired
    assert order_actors(staffed, revived) == [*expired, ("paid", "sam")]
    assert order_actors(staffed, cancelled)[1:] == [("cancelled", "sam")]


def test_a_skus_history_names_who_made_each_write(staffed):
    def write(client, method, **body):
        client.ok(method, change_id=unique("change"), **body)

    sku, wanda, zoe = unique("sku"), staffed.stock_as("warehouse"), staffed.stock_as("admin")
    write(wanda, "Count", counts=[{"sku": sku, "on_hand": 5}])
    write(zoe, "Receive", lines=[line(sku)])
    write(wanda, "Transfer", destination="north", lines=[line(sku)])
    write(staffed.stock_as("service"), "Adjust", sku=sku, warehouse="north", delta=-1)
    write(zoe, "Remove", levels=[{"sku": sku, "warehouse": "north"}])
    write(zoe, "SetRules", rules=[{"sku": sku, "low_at": 1}])
    write(zoe, "SetLimit", sku=sku, per_customer=2)
    Database(staffed.stock_db).query("UPDATE levels SET locked = 1 WHERE sku = %s", sku)
    assert zoe.ok("Repair", sku=sku)["changed"]
    assert stock_actors(staffed, sku, 9) == [
        ("COUNT", "wanda"), ("RECEIPT", "zoë"), ("TRANSFER", "wanda"), ("TRANSFER", "wanda"),
        ("ADJUSTMENT", "robot"), ("REMOVAL", "zoë"), ("RULES", "zoë"), ("LIMIT", "zoë"),
        ("REPAIR", "zoë")]


def test_writes_that_share_a_batch_keep_their_own_actors(staffed):
    sku = staffed.new_sku(100)
    roles = ["warehouse", "admin", "service"] * 10
    clients = {role: staffed.stock_as(role) for role in set(roles)}
    for call in [clients[role].start("Adjust", change_id=unique("change"), sku=sku, delta=1,
                                     reason=role) for role in roles]:
        call.reply().ok()
    assert sorted((each["reason"], each["actor"]) for each in staffed.history(sku)[:-1]) == sorted(
        (role, NAMES[role]) for role in roles)


def test_only_a_service_counts_as_a_worker(lab):
    def is_in_touch_after_ping(token):
        lab.client(lab.stock, token).ok("Ping", is_worker=True)
        return lab.stock.ok("Stats")["is_worker_in_touch"]

    lab.start_stock(tokens="vic viewer v\nada admin a\nrobot service s", shop_token=None)
    assert [is_in_touch_after_ping(token) for token in "vas"] == [False, False, True]
    for token in (None, "", lab.shop_token):
        assert lab.client(lab.stock, token).call("Get").code == "UNAUTHENTICATED"
