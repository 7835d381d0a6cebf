"""The goods, and the baskets that shoppers choose from."""

from random import Random

from .records import Line, Place, Request

WAREHOUSES = ("east", "main", "west")

# In half of all orders, and never short.
HOT = ("hot-0", "hot-1")
PLAIN = tuple(f"plain-{number}" for number in range(200))
# Always about to sell out. Their supply only rises, so any moment of overselling can be proved.
SCARCE = tuple(f"scarce-{number}" for number in range(6))
# Counted and adjusted both ways, with dates in the past, while they sell.
COUNTED = tuple(f"counted-{number}" for number in range(6))
POSTAGE, DISCOUNT = "postage", "discount"
# Of a thousand stocked lines.
SHARES = {HOT: 350, PLAIN: 550, SCARCE: 40, COUNTED: 58, ("unknown",): 2}

# The hook reads from an order's note how to behave.
REFUSE, STALL, FLAKY, FICKLE = "refuse", "stall", "flaky", "fickle"
NOTES = {"": 940, REFUSE: 15, STALL: 10, FLAKY: 25, FICKLE: 10}

BASKETS = 5000


def opening_stock() -> dict[Place, int]:
    units = ((HOT + PLAIN, 10**9), (SCARCE, 20), (COUNTED, 300))
    return {(sku, warehouse): on_hand
            for skus, on_hand in units for sku in skus for warehouse in WAREHOUSES}


def baskets(dice: Random) -> list[Request]:
    return [_basket(dice) for _ in range(BASKETS)]


def stocked_line(dice: Random) -> Line:
    group = dice.choices(list(SHARES), list(SHARES.values()))[0]
    return Line(dice.choice(group), dice.randint(1, 4), dice.randrange(5000),
                reference=dice.choice(("", "", "", "gift")))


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
    return Request(
        "Submit", lines=tuple(lines), customer_id=customer(dice),
        text=dice.choices(list(NOTES), list(NOTES.values()))[0],
        warehouses=tuple(dice.sample(WAREHOUSES, dice.choice((0, 0, 1, 2, 3)))),
        pay_window_ms=dice.choice((0, 0, 0, 0, dice.randint(100, 3000))))
