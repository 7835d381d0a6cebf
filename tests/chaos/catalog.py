"""The goods, and the baskets that shoppers choose from."""

from random import Random

from .records import ALWAYS_REFUSED, Content, Place

WAREHOUSES = ("east", "main", "west")

# In half of all orders, and never short.
HOT = ("hot-0", "hot-1")
PLAIN = tuple(f"plain-{number}" for number in range(200))
# Always about to sell out. Their supply only rises, so any moment of overselling can be proved.
SCARCE = tuple(f"scarce-{number}" for number in range(6))
# Counted and adjusted both ways, with dates in the past, while they sell.
COUNTED = tuple(f"counted-{number}" for number in range(6))
# Of a thousand lines.
SHARES = {HOT: 350, PLAIN: 550, SCARCE: 40, COUNTED: 58, ("unknown",): 2}

# The hook reads from an order's note how to behave.
STALL, FLAKY, FICKLE = "stall", "flaky", "fickle"
NOTES = {"": 940, ALWAYS_REFUSED: 15, STALL: 10, FLAKY: 25, FICKLE: 10}

BASKETS = 5000


def opening_stock() -> dict[Place, int]:
    units = ((HOT + PLAIN, 10**9), (SCARCE, 20), (COUNTED, 300))
    return {(sku, warehouse): on_hand
            for skus, on_hand in units for sku in skus for warehouse in WAREHOUSES}


def baskets(dice: Random) -> list[Content]:
    return [_basket(dice) for _ in range(BASKETS)]


def _basket(dice: Random) -> Content:
    size = dice.choices((1, 2, 3, 8), (55, 30, 14, 1))[0]
    groups = dice.choices(list(SHARES), list(SHARES.values()), k=size)
    return Content(
        lines=tuple((dice.choice(group), dice.randint(1, 4), dice.randrange(5000))
                    for group in groups),
        customer_id=f"customer-{dice.randrange(20)}",
        note=dice.choices(list(NOTES), list(NOTES.values()))[0],
        warehouses=tuple(dice.sample(WAREHOUSES, dice.choice((0, 0, 1, 2, 3)))),
        pay_window_ms=dice.choice((0, 0, 0, 0, dice.randint(100, 3000))))
