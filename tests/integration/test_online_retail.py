"""Three days of a real gift shop's invoices, replayed as they were written.

- An invoice is an order, in which postage and all else that is not goods are `no_stock` lines.
- A credit note's goods are a Return on that customer's shipped orders, newest first.
- What those cannot take was sold before the files begin, and is adjusted up.
- A credit note's other rows move only money, and are left out.
- A negative quantity outside a credit note is a write-off, and is adjusted down.

The data is Chen, D. (2015), Online Retail, UCI Machine Learning Repository, doi:10.24432/C5BW33.
"""

import csv
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from typing import NamedTuple

import pytest

from support.audit import audit
from support.shop import line
from support.stack import CHECKOUT
from support.waiting import wait_for_value

FOLDER = CHECKOUT.parent / "shared/online-retail"
BUYERS = 32


class Row(NamedTuple):
    number: str
    customer: str
    sku: str
    quantity: int
    pence: int

    @property
    def is_goods(self):
        """Goods' codes start with five digits. The others are such as POST, C2 and D."""
        return self.sku[:5].isdigit()

    @property
    def is_credit(self):
        return self.number.startswith("C")


# What the real days lack: a credit note that spans two orders, and one for more than was sold.
MADE_UP_ROWS = [
    Row("1", "ada", "10001", 3, 250), Row("1", "ada", "POST", 1, 1800),
    Row("2", "bob", "10001", 5, 250), Row("2", "bob", "10002", 2, 100),
    Row("3", "ada", "10001", 2, 210),
    Row("C4", "ada", "10001", -4, 210), Row("C4", "ada", "10002", -1, 100),
    Row("C4", "ada", "POST", -1, 1800),
    Row("C5", "ada", "10001", -2, 250),
    Row("6", "", "10002", -7, 0),
    Row("7", "bob", "POST", 1, 1800),
    Row("8", "ada", "10002", 4, 100),
]


@pytest.fixture(scope="module")
def rows():
    """In the order of their dates, as the files have them."""
    if not FOLDER.is_dir():
        pytest.skip("../shared/online-retail is absent, so there are no invoices")
    found = []
    for path in sorted(FOLDER.glob("*.csv")):
        with path.open(newline="", encoding="utf-8") as file:
            found += [Row(row["InvoiceNo"], row["CustomerID"].removesuffix(".0"), row["StockCode"],
                          int(row["Quantity"]), round(Decimal(row["UnitPrice"]) * 100))
                      for row in csv.DictReader(file)]
    assert found, f"no invoices in {FOLDER}"
    return found


class Ledger:
    """What the books must say, from the rows alone. The invoices in `unshipped` are only paid."""

    def __init__(self, rows, opening, unshipped):
        self.totals, self.returned = Counter(), Counter()
        on_hand, locked = Counter(opening), Counter()
        # Each unit that a customer has, as the number of the invoice that sold it.
        owned = defaultdict(list)
        for row in rows:
            if row.quantity > 0:
                self.totals[row.number] += row.quantity * row.pence
            if not row.is_goods:
                continue
            if row.number in unshipped:
                locked[row.sku] += row.quantity
                continue
            on_hand[row.sku] += abs(row.quantity) if row.is_credit else -abs(row.quantity)
            units = owned[row.customer, row.sku]
            if row.customer and row.is_credit:
                self.returned.update((number, row.sku) for number in units[row.quantity:])
                del units[row.quantity:]
            else:
                units += [row.number] * row.quantity
        self.levels = {sku: (on_hand[sku], locked[sku]) for sku in opening}


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return list(groups.values())


def documents(rows):
    """The rows of each invoice, credit note and write-off."""
    return grouped(rows, lambda row: row.number)


def invoices(rows):
    return documents(row for row in rows if row.quantity > 0)


def as_order(invoice):
    lines = [line(row.sku, row.quantity, row.pence)
             | {"no_stock": not row.is_goods, "reference": f"row {place}"}
             for place, row in enumerate(invoice, start=1)]
    return {"order_id": invoice[0].number, "customer_id": invoice[0].customer, "currency": "GBP",
            "lines": lines}


def demand(rows):
    """The units of each SKU that are sold or written off; 0 for one that only comes back."""
    units = Counter()
    for row in rows:
        if row.is_goods:
            units[row.sku] += 0 if row.is_credit else abs(row.quantity)
    return units


def open_shop(lab, stock):
    """Returns two order replicas, each with a stock replica, over these shelves."""
    lab.start_stock()
    lab.start_order()
    lab.start_worker()
    counts = [{"sku": sku, "on_hand": on_hand} for sku, on_hand in stock.items()]
    lab.stock.ok("Count", change_id="opening", counts=counts)
    return [lab.order, lab.add_order_replica(stock_url=lab.add_stock_replica().url)]


def in_parallel(replicas, work, items):
    with ThreadPoolExecutor(BUYERS) as buyers:
        return list(buyers.map(work, replicas * len(items), items))


def sell(orders, invoice, should_ship=True):
    """Submits an invoice, and pays for it if it is accepted. Returns Submit's outcome."""
    number = invoice[0].number
    reply = orders.call("Submit", **as_order(invoice))
    if reply.code == "OK":
        orders.ok("Pay", order_id=number, payment_id=f"pay-{number}")
        if should_ship:
            orders.ok("Ship", order_id=number)
    return reply.outcome


def take_back(orders, note):
    """Returns what the customer's orders can take. Gives the units that they took of each row."""
    number, customer = note[0].number, note[0].customer
    taken = [0] * len(note)
    for order in orders.rows("List", "orders", customer_id=customer) if customer else []:
        returnable = Counter()
        for each in order["allocations"]:
            returnable[each["sku"]] += each["shipped"] - each["returned"]
        lines = []
        for place, row in enumerate(note):
            if units := min(-row.quantity - taken[place], returnable[row.sku]):
                lines.append({"sku": row.sku, "quantity": units})
                returnable[row.sku] -= units
                taken[place] += units
        if lines:
            request = {"order_id": order["order_id"], "change_id": number, "lines": lines}
            # Entered twice, it counts once.
            assert orders.ok("Return", **request) == orders.ok("Return", **request)
    return taken


def enter(orders, stock, document, unshipped):
    """Enters one invoice, credit note or write-off. Returns a tally of what it became."""
    first = document[0]
    if first.quantity > 0:
        outcome = sell(orders, document, should_ship=first.number not in unshipped)
        return Counter({"invoices": 1, "invoices refused": int(outcome != "OK"),
                        "no_stock lines": sum(not row.is_goods for row in document)})
    taken = take_back(orders, document) if first.is_credit else [0] * len(document)
    tally = Counter({"credit notes" if first.is_credit else "write-offs": 1,
                     "credit notes with a return": int(any(taken))})
    for place, (row, returned) in enumerate(zip(document, taken)):
        tally["rows returned"] += bool(returned)
        if not row.is_goods:
            tally["rows of money only"] += 1
        elif delta := -row.quantity - returned if row.is_credit else row.quantity:
            stock.ok("Adjust", change_id=f"{row.number}-{place}", sku=row.sku, delta=delta)
            tally["rows adjusted up" if delta > 0 else "rows adjusted down"] += 1
    return tally


def assert_books_match(lab, ledger):
    def wrong_levels():
        return ledger.levels.items() ^ {
            (level["sku"], (level["on_hand"], level["locked"]))
            for level in lab.stock.rows("List", "levels", page_size=1000)}

    orders = lab.order.rows("List", "orders", page_size=1000)
    assert {order["order_id"]: (order["total"], order["paid_total"]) for order in orders} == {
        number: (total, total) for number, total in ledger.totals.items()}
    assert {(order["order_id"], each["sku"]): each["returned"] for order in orders
            for each in order["allocations"] if each["returned"]} == ledger.returned
    wait_for_value(wrong_levels, set(), "the levels that differ from the ledger's")
    assert audit(lab) == []
    return orders


def replay(lab, rows, packing):
    """Enters every row, with just enough stock. The last `packing` invoices ship only once the
    books have been compared with their units locked. Returns the tally."""
    opening = demand(rows)
    unshipped = {invoice[0].number for invoice in invoices(rows)[-packing:]}
    replicas = open_shop(lab, opening)

    def enter_in_turn(orders, own_rows):
        return [enter(orders, lab.stock, each, unshipped) for each in documents(own_rows)]

    # Customers race each other, and each one's own papers keep their order.
    tallies = in_parallel(
        replicas, enter_in_turn, grouped(rows, lambda row: row.customer or ("none", row.number)))
    assert_books_match(lab, Ledger(rows, opening, unshipped))

    in_parallel(replicas, lambda orders, number: orders.ok("Ship", order_id=number), unshipped)
    orders = assert_books_match(lab, Ledger(rows, opening, unshipped=()))
    stored = {order["order_id"]: order for order in orders}
    for invoice in invoices(rows):
        expected = as_order(invoice) | {"state": "SHIPPED"}
        assert {name: stored[invoice[0].number][name] for name in expected} == expected
    return sum((tally for own in tallies for tally in own), Counter())


def test_every_row_is_entered_and_the_books_match_a_ledger(lab, rows):
    assert replay(lab, rows, packing=20) == Counter({
        "invoices": 352, "invoices refused": 0, "no_stock lines": 25,
        "credit notes": 36, "credit notes with a return": 6, "rows returned": 7,
        "rows adjusted up": 76, "rows of money only": 1,
        "write-offs": 30, "rows adjusted down": 30})


def test_a_credit_note_may_span_orders_or_exceed_them(lab):
    replay(lab, MADE_UP_ROWS, packing=1)
    returned = [lab.order.ok("Get", order_id=number)["allocations"][0]["returned"]
                for number in "1238"]
    assert returned == [3, 0, 2, 0]
    assert (lab.level("10001"), lab.level("10002")) == ((6, 0), (1, 0))


def test_with_half_the_stock_nothing_is_oversold(lab, rows):
    offered = invoices(rows)
    stock = {sku: units // 2
             for sku, units in demand(row for each in offered for row in each).items()}
    outcomes = in_parallel(open_shop(lab, stock), sell, offered)
    assert set(outcomes) == {"OK", "OUT_OF_STOCK"}

    sold = [row for each, outcome in zip(offered, outcomes) if outcome == "OK" for row in each]
    ledger = Ledger(sold, stock, unshipped=())
    assert_books_match(lab, ledger)
    left = {sku: on_hand for sku, (on_hand, _) in ledger.levels.items()}
    assert min(left.values()) >= 0
    # Stock only fell, so an invoice that was rightly refused still cannot be covered.
    for invoice, outcome in zip(offered, outcomes):
        if outcome != "OK":
            assert any(units > left[sku] for sku, units in demand(invoice).items())
