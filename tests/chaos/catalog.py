"""The goods, and the baskets that shoppers choose from."""

from random import Random

from .records import Line, Place, Request

WAREHOUSES = ("east", "main", "west")
# The first is never for sale, and the second now and then.
TRANSIT, OUTLET = "transit", "outlet"
WAREHOUSES_FOR_SALE = (*WAREHOUSES, OUTLET)

# In half of all orders, and never short.
HOT = ("hot-0", "hot-1")
PLAIN = tuple(f"plain-{number}" for number in range(200))
# Always about to sell out, under changing rules.
SCARCE = tuple(f"scarce-{number}" for number in range(6))
# Counted and adjusted both ways, with dates in the past, while they sell.
COUNTED = tuple(f"counted-{number}" for number in range(6))
# Their levels are removed and made again, while shoppers hold them for a moment.
PASSING = tuple(f"passing-{number}" for number in range(6))
# No count meets a shipment of these, so any moment of overselling can be proved.
WATCHED = SCARCE + PASSING
# Never short, but limited. The last one's limit is lifted and begun again.
LIMITED = tuple(f"limited-{number}" for number in range(3))
LIFTED = LIMITED[-1]
UNSTOCKED = "unknown"
POSTAGE, DISCOUNT = "postage", "discount"
# Of a thousand stocked lines.
SHARES = {HOT: 350, PLAIN: 550, SCARCE: 40, COUNTED: 58, (UNSTOCKED,): 2}

# The hook reads from an order's note how to behave.
REFUSE, STALL, FLAKY, FICKLE = "refuse", "stall", "flaky", "fickle"
NOTES = {"": 940, REFUSE: 15, STALL: 10, FLAKY: 25, FICKLE: 10}

BASKETS = 5000

FAN_PREFIX = "fan-"
# So many race for the limited goods at a time. One makes way for a new one after so many orders,
# since what has shipped counts for good.
FANS, ORDERS_PER_FAN = 6, 60


def opening_stock() -> dict[Place, int]:
    units = ((HOT + PLAIN + LIMITED, 10**9), (SCARCE, 5), (COUNTED, 300), (PASSING, 0))
    return {(sku, OUTLET): 10**9 for sku in (HOT[0], LIMITED[0])} | {
        (sku, warehouse): on_hand
        for skus, on_hand in units for sku in skus for warehouse in WAREHOUSES}


def baskets(dice: Random) -> list[Request]:
    return [_basket(dice) for _ in range(BASKETS)]


def stocked_line(dice: Random) -> Line:
    group = dice.choices(list(SHARES), list(SHARES.values()))[0]
    return Line(dice.choice(group), dice.randint(1, 4), dice.randrange(5000),
                reference=dice.choice(("", "", "", "gift")))


def limited_line(dice: Random) -> Line:
    return Line(dice.choice(LIMITED), dice.choice((1, 1, 2)), dice.randrange(5000))


def fans_basket(dice: Random, usual: Request, order_number: int) -> Request:
    """A few forget to say who they are."""
    fan = f"{FAN_PREFIX}{order_number // ORDERS_PER_FAN + dice.randrange(FANS):07}"
    lines = (limited_line(dice), *dice.choice(((), (), (limited_line(dice),), usual.lines)))
    return usual._replace(lines=lines, customer_id=fan if dice.random() < 0.95 else "")


def passing_basket(dice: Random, usual: Request) -> Request:
    return usual._replace(lines=(Line(dice.choice(PASSING), 1),), pay_window_ms=500)


def postage(dice: Random) -> Line:
    return Line(POSTAGE, dice.randint(1, 2), dice.randrange(500), no_stock=True)


def discount(dice: Random) -> Line:
    return Line(DISCOUNT, 1, -dice.randint(1, 2000), no_stock=True)


def customer(dice: Random) -> str:
    return f"customer-{dice.randrange(20)}"


def _basket(dice: Random) -> Request:
    size = dice.choices((0, 1, 2, 3, 8), (2, 53, 30, 14, 1))[0]
    lines = [stocked_line(dice) for _ in range(size)]
    if not lines or dice.random() < 0.1:
        lines.append(postage(dice))
    warehouses = dice.sample(WAREHOUSES, dice.choice((0, 0, 1, 2, 3)))
    if warehouses and dice.random() < 0.15:
        warehouses.insert(0, dice.choice((TRANSIT, OUTLET)))
    return Request(
        "Submit", lines=tuple(lines), customer_id=customer(dice),
        text=dice.choices(list(NOTES), list(NOTES.values()))[0],
        warehouses=tuple(warehouses),
        pay_window_ms=dice.choice((0, 0, 0, 0, dice.randint(100, 3000))))
