"""What rules and limits cost, and the calls that take many levels."""

import random
import statistics
import sys
from collections.abc import Callable, Sequence
from functools import partial

from support.shop import line, unique
from support.wire import Body

from ..findings import Findings, Target, at_least, at_most
from ..measurement import Spread, ratio
from ..pace import Pace
from ..pump import pump
from ..rig import Rig, Site
from ..turns import Phase, order_phase, take_turns
from ..watch import BrokenRun
from .compare import SKUS, UNITS, plain_bodies

# They lie between the plain SKUs in every index.
RULED_SKUS = [f"{sku}-ruled" for sku in SKUS[::10]]
NOT_FOR_SALE = "damaged"
# "Nothing more", less what two shops that are alike may differ by.
LEAST_PLAIN_RATIO = 0.97
PER_CUSTOMER = 2
FEW_LINES, MANY_LINES = 1_000, 10_000
PAGE_SKUS = 100
MAX_REFUSAL_MS = 100


class Sheet:
    def __init__(self) -> None:
        self.table = [["figure", "found", "beside", "ratio within a round", "target"]]
        self.targets: list[Target] = []

    def add(self, name: str, these: Sequence[float], those: Sequence[float], style: str,
            judge: Callable[[str, float], Target] | None = None) -> None:
        ratios = Spread.of(map(ratio, these, those))
        self.add_row(name, f"{Spread.of(these):{style}}", f"{Spread.of(those):{style}}",
                     f"{ratios:.2f}", target=judge(name, ratios.median) if judge else None)

    def add_row(self, *cells: str, target: Target | None) -> None:
        self.table.append([*cells, target.wanted if target else ""])
        self.targets += [target] if target else []
        print(f"  {cells[0]}: {cells[1]}", file=sys.stderr)

    def add_orders(self, name: str, these: list[Phase], those: list[Phase], least: float,
                   of: str) -> None:
        self.add(f"{name}: orders a second", *([each.rate for each in side]
                                               for side in (these, those)), ",.0f",
                 partial(at_least, least=least, of=of))
        self.add(f"{name}: CPU us", *([each.cpu_us for each in side] for side in (these, those)),
                 ",.0f")


def _call_ms(site: Site, method: str, bodies: list[Body], code: str = "OK") -> float:
    """The median of calls that are made one at a time."""
    moments_s = pump(site.stock, method, bodies, 1, code)
    return 1000 * statistics.median(b - a for a, b in zip([0, *moments_s], moments_s))


def _lines(skus: Sequence[str]) -> list[Body]:
    return [{"sku": sku, "quantity": 1} for sku in skus]


def _furnish(plain: Site, ruled: Site) -> None:
    """Both get the same levels, and only one the rules."""
    for site in (plain, ruled):
        site.stock_up([*SKUS, *RULED_SKUS], UNITS)
        site.stock.ok("Receive", change_id="damage", warehouse=NOT_FOR_SALE,
                      lines=_lines(RULED_SKUS))
    ruled.stock.ok("SetWarehouse", change_id="close", warehouse=NOT_FOR_SALE, not_for_sale=True)
    ruled.stock.ok("SetRules", change_id="rules", rules=[
        {"sku": sku, "keep_back": 2, "backorder_limit": 5, "incoming": 10, "low_at": 3}
        for sku in RULED_SKUS])
    pump(ruled.stock, "SetLimit", ({"change_id": f"limit-{sku}", "sku": sku, "per_customer": 1}
                                   for sku in RULED_SKUS), 8)


def _plain_skus(sheet: Sheet, pace: Pace, plain: Site, ruled: Site) -> None:
    def spread(site: Site, number: int) -> Phase:
        orders = range(number * pace.compared_orders, (number + 1) * pace.compared_orders)
        return order_phase(site, "Submit", plain_bodies("Submit", orders))

    turns = take_turns(pace.rule_rounds,
                       {"plain": partial(spread, plain), "ruled": partial(spread, ruled)})
    sheet.add_orders("spread, with rules on other SKUs", turns["ruled"], turns["plain"],
                     LEAST_PLAIN_RATIO, "a shop with none")


def _customer(number: int) -> str:
    return f"customer-{number:08}"


def _limited_sku(sheet: Sheet, pace: Pace, site: Site) -> None:
    """The customers on record have the even numbers and one unit, so new ones land among them."""
    recorded = pace.recorded_customers
    orders = (1 + pace.rule_rounds) * pace.compared_orders
    site.stock_up(["hot", "limited"], 2 * orders + PER_CUSTOMER)
    limit = site.stock.ok("SetLimit", change_id="limit", sku="limited", per_customer=PER_CUSTOMER)
    site.stock_database.query(
        "INSERT INTO purchases (sku, customer_id, since_ms, units)"
        " SELECT 'limited', CONCAT('customer-', LPAD(2 * seq, 8, '0')), %s, 1"
        f" FROM seq_0_to_{recorded - 1}", limit["since_ms"])
    chance = random.Random(1)
    returning = [2 * number for number in chance.sample(range(recorded), orders)]
    new = [2 * number + 1 for number in chance.sample(range(recorded), orders)]

    def sell(sku: str, customers: Sequence[int], number: int) -> Phase:
        return order_phase(site, "Submit", [
            {"order_id": unique("order"), "customer_id": _customer(customer),
             "lines": [line(sku, 1, 250)]}
            for customer in customers[number * pace.compared_orders:][:pace.compared_orders]])

    # `hot` is in the middle, and so next to both in every round. It has one customer.
    turns = take_turns(pace.rule_rounds, {
        "new": partial(sell, "limited", new), "hot": partial(sell, "hot", [0] * orders),
        "returning": partial(sell, "limited", returning)})
    ((units,),) = site.stock_database.query("SELECT SUM(units) FROM purchases")
    third = site.order.call("Submit", order_id="one-too-many", lines=[line("limited")],
                            customer_id=_customer(returning[0]))
    if (units, third.outcome) != (recorded + 2 * orders, "LIMIT_REACHED"):
        raise BrokenRun(f"the limit is not in force: it counts {units}, and one more is {third}")
    for name in ("new", "returning"):
        sheet.add_orders(f"a limit with {recorded:,} on record, {name} customers", turns[name],
                         turns["hot"], 0.7, "hot's rate")


def _receipts(sheet: Sheet, pace: Pace, site: Site) -> None:
    """In a turn, both sizes book the same number of lines."""
    def receive(size: int, is_new: bool, number: int) -> float:
        skus = [f"new-{number:02}-{size}-{sku}" for sku in SKUS] if is_new else SKUS
        return _call_ms(site, "Receive", [
            {"change_id": unique("note"), "lines": _lines(skus[start:start + size])}
            for start in range(0, MANY_LINES, size)])

    for levels in ("existing", "new"):
        turns = take_turns(pace.rule_rounds, {
            "many": partial(receive, MANY_LINES, levels == "new"),
            "few": partial(receive, FEW_LINES, levels == "new")})
        sheet.add(f"Receive of {MANY_LINES:,} {levels} levels: ms", turns["many"], turns["few"],
                  ".1f", partial(at_most, most=12, of=f"{FEW_LINES:,} lines"))


def _availability(sheet: Sheet, pace: Pace, site: Site) -> None:
    def read(method: str, skus: Sequence[str], fields: Body, number: int) -> float:
        chance = random.Random(number)
        return _call_ms(site, method, [{"skus": chance.sample(skus, PAGE_SKUS), **fields}
                                       for _ in range(50)])

    for name, skus, fields in (("plain SKUs", SKUS, {}),
                               ("limited SKUs, for a customer", RULED_SKUS, {"customer_id": "c"})):
        turns = take_turns(pace.rule_rounds, {
            "Availability": partial(read, "Availability", skus, fields),
            "Get": partial(read, "Get", skus, {})})
        sheet.add(f"Availability of {PAGE_SKUS} {name}: ms", turns["Availability"], turns["Get"],
                  ".2f", partial(at_most, most=3, of="a Get"))


def _refusals(sheet: Sheet, pace: Pace, site: Site) -> None:
    skus = [f"past-{number:05}" for number in range(5 * MANY_LINES)]
    change = {"change_id": "past-the-limit"}
    requests: list[tuple[str, str, Sequence[object], int, Body]] = [
        ("Receive", "lines", _lines(skus[:10_001]), 10_000, change),
        ("Receive", "lines", _lines(skus), 10_000, change),
        ("Transfer", "lines", _lines(skus[:5_001]), 5_000, change | {"destination": NOT_FOR_SALE}),
        ("SetRules", "rules", [{"sku": sku, "low_at": 1} for sku in skus[:10_001]], 10_000, change),
        ("Remove", "levels", [{"sku": sku} for sku in skus[:10_001]], 10_000, change),
        ("Availability", "skus", skus[:1_001], 1_000, {})]
    for method, field, items, limit, fields in requests:
        body = fields | {field: items}
        if str(limit) not in (reply := site.stock.call(method, **body)).message.replace(",", ""):
            raise BrokenRun(f"{method} does not name its limit: {reply}")
        found = Spread.of(_call_ms(site, method, [body], "INVALID_ARGUMENT")
                          for _ in range(pace.rule_rounds))
        name = f"refusing {method} of {len(items):,} {field}: ms"
        sheet.add_row(name, f"{found:.1f}", "", "", target=Target(
            name, f"under {MAX_REFUSAL_MS} ms", f"{found.median:.1f} ms",
            found.median < MAX_REFUSAL_MS))


def rules_and_limits(rig: Rig) -> Findings:
    """plain and limited SKUs among rules, large receipts, Availability, and refusals"""
    bin_dir, pace = rig.stack.bin_dir, rig.pace
    sheet = Sheet()
    with rig.site_apart(bin_dir) as ruled:
        with rig.site_apart(bin_dir) as plain:
            _furnish(plain, ruled)
            _plain_skus(sheet, pace, plain, ruled)
        for measure in (_limited_sku, _availability, _receipts, _refusals):
            measure(sheet, pace, ruled)
    return Findings("Rules, limits and many levels", sheet.table, sheet.targets)
