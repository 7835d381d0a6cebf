"""Three days of a real gift shop's invoices.

The data is Chen, D. (2015), Online Retail, UCI Machine Learning Repository, doi:10.24432/C5BW33.
"""

import csv
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from support.shop import line
from support.stack import CHECKOUT
from support.waiting import wait_for_value

FOLDER = CHECKOUT.parent / "shared/online-retail"
BUYERS = 32

pytestmark = pytest.mark.skipif(
    not FOLDER.is_dir(), reason="../shared/online-retail is absent, so there are no invoices")


@pytest.fixture(scope="module")
def invoices():
    """A Submit for each invoice's positive lines. The rest are returns and write-offs."""
    orders = {}
    for path in sorted(FOLDER.glob("*.csv")):
        with path.open(newline="", encoding="utf-8") as file:
            for row in csv.DictReader(file):
                if int(row["Quantity"]) > 0:
                    order = orders.setdefault(row["InvoiceNo"], {
                        "order_id": row["InvoiceNo"], "currency": "GBP", "lines": [],
                        "customer_id": row["CustomerID"].removesuffix(".0")})
                    pence = round(Decimal(row["UnitPrice"]) * 100)
                    order["lines"].append(line(row["StockCode"], int(row["Quantity"]), pence))
    assert orders, f"no invoices in {FOLDER}"
    return list(orders.values())


def demand(orders):
    units = Counter()
    for order in orders:
        for each in order["lines"]:
            units[each["sku"]] += each["quantity"]
    return units


def open_shop(lab, stock):
    """Returns two order replicas, each with a stock replica, over these shelves."""
    lab.start_stock()
    lab.start_order()
    lab.start_worker()
    counts = [{"sku": sku, "on_hand": on_hand} for sku, on_hand in stock.items()]
    lab.stock.ok("Count", change_id="opening", counts=counts)
    return [lab.order, lab.add_order_replica(stock_url=lab.add_stock_replica().url)]


def buy_all(replicas, invoices):
    """Submits every invoice, and pays and ships those accepted. Returns Submit's replies."""
    def buy(number, invoice):
        client, key = replicas[number % len(replicas)], {"order_id": invoice["order_id"]}
        reply = client.call("Submit", **invoice)
        if reply.code == "OK":
            client.ok("Pay", payment_id=f"pay-{number}", **key)
            client.ok("Ship", **key)
        return reply

    with ThreadPoolExecutor(BUYERS) as buyers:
        return list(buyers.map(buy, range(len(invoices)), invoices))


def settled_levels(lab):
    wait_for_value(lambda: len(lab.stock.ok("ListReservations", state="LOCKED")["reservations"]),
                   0, "the reservations still locked")
    levels = lab.stock.rows("List", "levels", page_size=1000)
    return {level["sku"]: (level["on_hand"], level["locked"]) for level in levels}


def test_with_stock_equal_to_demand_everything_sells(lab, invoices):
    stock = demand(invoices)
    replies = buy_all(open_shop(lab, stock), invoices)
    assert Counter(reply.outcome for reply in replies) == {"OK": len(invoices)}
    assert settled_levels(lab) == {sku: (0, 0) for sku in stock}

    shipped = {each["order_id"]: each for each in lab.order.rows("List", "orders", state="SHIPPED")}
    for invoice in invoices:
        total = sum(each["quantity"] * each["unit_price"] for each in invoice["lines"])
        assert (invoice | {"total": total}).items() <= shipped[invoice["order_id"]].items()


def test_with_half_the_stock_nothing_is_oversold(lab, invoices):
    stock = {sku: units // 2 for sku, units in demand(invoices).items()}
    replies = buy_all(open_shop(lab, stock), invoices)
    assert {reply.outcome for reply in replies} == {"OK", "OUT_OF_STOCK"}

    accepted = [invoice for invoice, reply in zip(invoices, replies) if reply.code == "OK"]
    sold = demand(accepted)
    left = {sku: units - sold[sku] for sku, units in stock.items()}
    assert min(left.values()) >= 0
    assert settled_levels(lab) == {sku: (units, 0) for sku, units in left.items()}
    assert {order["order_id"] for order in lab.order.rows("List", "orders")} == {
        invoice["order_id"] for invoice in accepted}
    # Stock only fell, so an invoice that was rightly refused still cannot be covered.
    for invoice, reply in zip(invoices, replies):
        if reply.code != "OK":
            assert any(units > left[sku] for sku, units in demand([invoice]).items())
