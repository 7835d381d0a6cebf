"""`lockstock recover`, after a loss from the order database, the stock database or both."""

import shlex

from checks import DAY_MS, HOUR_MS, assert_sells
from support.dumps import dump, restore
from support.gateway import Gateway
from support.shop import line, new_order
from support.waiting import now_ms, wait_for_value, wait_until
from test_cli_support import DONE, REFUSED, UNKNOWN, USAGE, Cli

NAME = "2030-01-31"


class Records:
    """A shop's own record of its writes, which it can send again."""

    def __init__(self, lab, on_hand=100):
        lab.start_all()
        self._lab = lab
        self.sku = lab.new_sku(on_hand)
        self.sent = []

    def send(self, method, order_id, **body):
        self.sent.append((method, {"order_id": order_id, **body}))
        order = self._lab.order.ok(method, order_id=order_id, **body)
        wait_for_value(lambda: self._lab.stock.ok("GetReservation", order_id=order_id)["applied"],
                       order["journal_length"], "the entries applied")

    def submit(self, *order_ids):
        for order_id in order_ids:
            self.send("Submit", order_id, lines=[line(self.sku, 10)])

    def pay(self, order_id, **fields):
        self.send("Pay", order_id, payment_id=f"pay-{order_id}", **fields)

    def place(self, *order_ids):
        for order_id in order_ids:
            self.submit(order_id)
            self.pay(order_id)

    def expire(self, order_id):
        self._lab.end_pay_window(order_id)
        self._lab.wait_for_reservation(order_id, "RELEASED")

    def change(self, method, order_id, quantity, member="lines"):
        self.send(method, order_id, change_id=f"{method}-{member}",
                  **{member: [{"sku": self.sku, "quantity": quantity}]})

    def send_again(self):
        for method, body in self.sent:
            self._lab.order.ok(method, **body, recovery=True)

    def begin_day(self):
        self.place("still", "partly", "grown", "withdrawn")
        self.submit("paid", "lapsed", "revived", "dormant")
        self.expire("dormant")

    def end_day(self):
        """Leaves 72 on hand, of which 50 are locked."""
        self.pay("paid")
        self.expire("lapsed")
        self.send("Cancel", "withdrawn")
        self.expire("revived")
        self.pay("revived", revive=True)
        self.pay("dormant", revive=True)
        self.change("Amend", "grown", 5, "add")
        self.change("Ship", "grown", 12)
        self.place("new", "shipped")
        self.change("Amend", "new", 1, "remove")
        for order_id in ("partly", "new"):
            self.change("Ship", order_id, 6)
            self.change("Return", order_id, 3)
        self.send("Ship", "shipped")
        self.submit("cancelled", "abandoned")
        self.send("Cancel", "cancelled")
        self.expire("abandoned")
        assert self._lab.level(self.sku) == (72, 50)


def lose_a_day(lab, *urls):
    shop = Records(lab)
    shop.begin_day()
    backup = dump(lab, *urls)
    shop.end_day()
    restore(lab, backup, recovery=NAME)
    return shop, Cli(lab)


def cases(report, remedy):
    return {each["order_id"] or each["sku"]: each["kind"]
            for each in report["cases"] if each["remedy"] == remedy}


def faults(cli, **options):
    report = cli.json("audit", "--max-age", "0s", "--delay", "0s", **options)
    return {each["order_id"]: each["kind"] for each in report["faults"]}


def everything(lab, sku):
    return (lab.order.rows("List", "orders"), lab.stock.rows("ListReservations", "reservations"),
            lab.levels(sku), lab.history(sku))


def assert_trades_on(lab, shop, cli):
    """The worker finds nothing wrong, and the changed orders go on from where they were."""
    lab.start_worker()
    lab.run_check(*(order["order_id"] for order in lab.order.rows("List", "orders")))
    assert (faults(cli), lab.level(shop.sku)) == ({}, (72, 50))
    shop.change("Return", "shipped", 1)
    for order_id in ("grown", "partly", "revived"):
        shop.send("Ship", order_id)
    shop.send("Cancel", "dormant")
    assert (faults(cli), lab.level(shop.sku)) == ({}, (56, 23))
    assert_sells(lab, shop.sku, 33)
    assert cli.json("parked", "list")["total"] == 0


def test_a_lost_stock_database_follows_the_orders_with_no_question(lab):
    shop, cli = lose_a_day(lab, lab.stock_db)
    before = everything(lab, shop.sku)
    plan = cli.json("recover", status=REFUSED)
    assert cli.json("recover", "--finish", status=REFUSED) == plan
    assert everything(lab, shop.sku) == before
    assert (plan["recovery"], plan["is_closed"], plan["blocking"]) == (NAME, True, 8)
    assert cases(plan, "APPLY") == {"revived": "OUT_OF_STEP"} | dict.fromkeys(
        ("lapsed", "withdrawn", "dormant", "grown", "new", "shipped", "partly"), "STOCK_BEHIND")

    # A count that comes first has seen the shipments, which keep their dates.
    lab.count(shop.sku, 72)
    assert cases(cli.json("recover", "--apply"), "APPLIED") == cases(plan, "APPLY")
    assert cli.json("recover", "--apply")["cases"] == []
    assert f"recovery {NAME}" in {each["reason"] for each in lab.history(shop.sku)}
    assert "checkout is open" in cli.run("recover", "--finish").out
    assert_trades_on(lab, shop, cli)


def test_a_lost_order_database_is_sent_its_writes_again(lab):
    shop, cli = lose_a_day(lab, lab.order_db)
    plan = cli.json("recover", "--apply", "--finish", status=REFUSED)
    assert cases(plan, "PERSON") == {
        "new": "LOST_ORDER", "shipped": "LOST_ORDER", "withdrawn": "LOST_CANCEL",
        "grown": "LOST_CHANGES", "partly": "LOST_CHANGES", "dormant": "LOST_REVIVAL",
        "revived": "LOST_REVIVAL"}
    assert cases(plan, "FINISH") == {
        "lapsed": "LAPSED", "cancelled": "UNFENCED", "abandoned": "UNFENCED"}

    shop.send_again()
    assert lab.level(shop.sku) == (72, 50)
    assert cases(cli.json("recover", "--apply", "--finish"), "FINISH") == {
        "lapsed": "LAPSED", "abandoned": "LAPSED"}
    # The shop's own late repeats find their changes.
    for method, body in shop.sent:
        lab.order.ok(method, **body)
    assert_trades_on(lab, shop, cli)


def test_a_lost_order_database_with_no_records_is_settled_by_the_listed_commands(lab):
    shop, cli = lose_a_day(lab, lab.order_db)
    listed = {each["order_id"]: each["commands"]
              for each in cli.json("recover", status=REFUSED)["cases"]}
    assert "      lockstock order cancel --recovery new\n" in cli.run("recover", status=REFUSED).out
    for order_id, verb, blanks in (
            ("new", "cancel", {}), ("withdrawn", "cancel", {}), ("grown", "cancel", {}),
            ("dormant", "pay", {"PAYMENT_ID": "found"}), ("revived", "pay", {"PAYMENT_ID": "late"}),
            ("partly", "ship", {"SKU:QTY...": f"{shop.sku}:6"}),
            ("partly", "return", {"SKU:QTY...": f"{shop.sku}:3"})):
        (words,) = [each for each in map(shlex.split, listed[order_id]) if each[2] == verb]
        cli.run(*(blanks.get(word, word) for word in words[1:]))

    assert cases(cli.json("recover", "--apply", "--finish"), "PERSON") == {
        "shipped": "LOST_ORDER", "new": "LOST_MOVEMENT", "grown": "LOST_MOVEMENT"}
    assert faults(cli, status=REFUSED) == dict.fromkeys(
        ("shipped", "new", "grown"), "WRONGLY_DEDUCTED")
    assert lab.level(shop.sku) == (72, 44)
    assert_sells(lab, shop.sku, 28)


def test_a_person_may_take_an_order_as_it_stands(lab):
    shop = Records(lab)
    shop.place("kept", "plain")
    shop.submit("dormant")
    shop.expire("dormant")
    backup = dump(lab, lab.order_db)
    shop.send("Cancel", "kept")
    shop.pay("dormant", revive=True)
    assert lab.lock({"order_id": "plain", "hold": "amend:lost", "lines": [line(shop.sku)]})[
        "outcome"] == "HELD"
    restore(lab, backup, recovery=NAME)
    cli = Cli(lab)
    # This bars the revival for good.
    cli.run("order", "cancel", "dormant", "--recovery")
    assert cases(cli.json("recover", "--apply", status=REFUSED), "PERSON") == {
        "kept": "LOST_CANCEL", "dormant": "LOST_REVIVAL", "plain": "PENDING_HOLD"}
    assert "no case" in cli.run("recover", "--trust", "other", status=USAGE).err
    for order_id, status in (("kept", REFUSED), ("dormant", REFUSED), ("plain", DONE)):
        report = cli.json("recover", "--trust", order_id, status=status)
        assert list(cases(report, "APPLIED")) == [order_id]
    assert cli.json("recover", "--finish")["cases"] == []
    assert (faults(cli), lab.level(shop.sku)) == ({}, (100, 20))


def test_a_gateway_keeps_a_storefront_from_recovery_where_the_services_have_no_tokens(lab):
    lab.start_stock(token=None, shop_token=None, recovery=NAME)
    lab.start_order(token=None, shop_token=None, recovery=NAME)
    gateway = Gateway.before(lab, TOKEN=lab.token, SHOP_TOKEN=lab.shop_token)
    order = new_order(lab.new_sku(0), recovery=True)
    for token, status in ((lab.shop_token, 403), (lab.token, 200)):
        headers = {"Authorization": f"Bearer {token}"}
        assert gateway.request("POST", "/v1/orders", order, headers).status == status


def test_both_databases_are_sent_the_lost_writes_again(lab):
    shop, cli = lose_a_day(lab, lab.order_db, lab.stock_db)
    assert cli.json("recover")["cases"] == []
    shop.send_again()
    # Nobody remembers that these two expired, so they have their goods for a while longer.
    for order_id in ("lapsed", "abandoned"):
        cli.run("order", "cancel", order_id, "--recovery")
    assert cases(cli.json("recover", "--apply", "--finish"), "PERSON") == {}
    assert_trades_on(lab, shop, cli)


def test_goods_that_two_orders_have_keep_the_shop_closed_until_a_person_decides(lab):
    shop = Records(lab, on_hand=10)
    delivered = lab.new_sku(0)
    shop.submit("first")
    backup = dump(lab, lab.order_db, lab.stock_db)
    shop.expire("first")
    shop.place("second")
    lab.receive(delivered, 5).ok()
    shop.send("Submit", "third", lines=[line(delivered, 3)])
    restore(lab, backup, recovery=NAME)
    cli = Cli(lab)

    shop.send_again()
    report = cli.json("recover", "--apply", "--finish", status=REFUSED)
    assert cases(report, "PERSON") == {shop.sku: "SHORT", delivered: "SHORT"}
    cli.run("order", "cancel", "first", "--recovery")
    # A count that finds too few is a shortage like any other.
    lab.count(delivered, 2)
    assert cases(cli.json("recover", "--apply", "--finish"), "PERSON") == {delivered: "SHORT"}
    assert (faults(cli), lab.level(shop.sku)) == ({}, (10, 10))
    assert_sells(lab, shop.sku, 0)
    assert_sells(lab, delivered, 0)


def test_nothing_happens_from_the_first_moment_until_it_is_opened(lab, hook):
    lab.start_stock()
    service = lab.start_order()
    sku = lab.new_sku(10)
    overdue, paid = lab.submit(sku), lab.submit(sku)
    patient = lab.order.ok("Submit", **new_order(sku, pay_window_ms=100 * HOUR_MS))
    lost = new_order(sku)
    assert lab.lock(lost)["outcome"] == "HELD"
    service.stop()
    lab.end_pay_window(overdue)
    lab.end_pay_window(paid)
    lab.broker.remind(lost["order_id"])
    worker = lab.start_worker()
    settings = {"recovery": NAME, "hook_url": hook.url}
    service = lab.start_order(**settings)
    wait_until(lambda: "lost data is recovered" in worker.log(), "the worker to be refused")

    # It holds for a replica that lacks the setting, and a storefront cannot get round it.
    replica = lab.add_order_replica()
    assert replica.ok("Stats")["recovery"] == NAME
    refusal = replica.call("Submit", **new_order(sku))
    assert (refusal.code, refusal.reason) == ("UNAVAILABLE", "RECOVERING")
    response = Gateway.before(lab).request(
        "POST", f"/v1/orders/{paid}/cancel", {}, {"Authorization": f"Bearer {lab.shop_token}"})
    assert response.status == 503
    assert lab.client(lab.order, lab.shop_token).call(
        "Cancel", order_id=paid, recovery=True).code == "PERMISSION_DENIED"
    cli = Cli(lab)
    assert NAME in cli.run("status", status=UNKNOWN).err
    assert "--recovery" in cli.run("order", "pay", paid, "payment", status=UNKNOWN).err

    # Stock lacks the setting, so the command closes it.
    assert cases(cli.json("recover", status=REFUSED), "PERSON") == {lost["order_id"]: "LOST_ORDER"}
    assert lab.stock.call("Lock", orders=[new_order(sku)]).reason == "RECOVERING"
    assert (lab.order_state(overdue), lab.order_state(lost["order_id"])) == ("UNPAID", "NOT_FOUND")
    cli.run("order", "pay", paid, "payment", "--recovery")
    lab.order.ok("Submit", **lost, recovery=True)
    assert hook.requests == []

    assert cli.json("recover", "--finish")["extended"] == 2
    assert lab.order.ok("Get", order_id=overdue)["expires_at_ms"] > now_ms() + DAY_MS - HOUR_MS
    assert lab.order.ok("Get", order_id=patient["order_id"]) == patient
    replica.ok("Submit", **new_order(sku))
    assert replica.call("Cancel", order_id=paid, recovery=True).reason == "NOT_RECOVERING"

    # The setting may stay, and finishing again closes nothing.
    service.stop()
    lab.start_order(**settings)
    assert cli.json("recover", "--finish")["is_closed"] is False
    lab.end_pay_window(overdue)
    lab.wait_for_reservation(overdue, "RELEASED")
