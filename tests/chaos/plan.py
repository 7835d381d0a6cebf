"""Draws the faults from the seed alone, so that a seed always gives the same ones."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat
from random import Random
from typing import NamedTuple

from support.broker import DELAY_QUEUE, RELEASE_QUEUE

from .cluster import REPLICAS

# An action, and what it is aimed at.
Card = tuple[str, str]

# Faults are dealt from a shuffled deck, so that the slow ones stay rare.
DECK = {
    ("kill", "order"): 6, ("kill", "stock"): 6, ("kill", "worker"): 6,
    ("kill", "mariadb"): 1, ("kill", "rabbitmq"): 1, ("kill", "mariadb+rabbitmq"): 1,
    ("freeze", "order"): 4, ("freeze", "stock"): 4, ("freeze", "worker"): 4,
    ("freeze", "mariadb"): 2, ("freeze", "rabbitmq"): 2,
    ("cut", "rpc"): 9, ("cut", "sql"): 6, ("cut", "amqp"): 6,
    ("delay", "rpc"): 7, ("delay", "sql"): 4, ("delay", "amqp"): 5,
    ("half-open", "rpc"): 6, ("half-open", "sql"): 4, ("half-open", "amqp"): 5,
    ("lose-commit", "sql"): 20, ("duplicate", "messages"): 7, ("purge", "queue"): 4,
}


class Fault(NamedTuple):
    action: str
    aim: str
    target: str
    length_s: float
    # From 0 to 1; chooses among an action's variants.
    roll: float
    # How many places early it starts, which makes faults overlap.
    lead: float

    @property
    def kind(self) -> str:
        return f"{self.action} {self.aim}"


def draw(dice: Random, deck: Mapping[Card, int], routes: Sequence[str] = ()) -> Iterator[Fault]:
    whole = [card for card, copies in deck.items() for _ in range(copies)]
    # One of each comes first, so that even a short run sees every kind.
    for cards in chain([list(deck)], repeat(whole)):
        dice.shuffle(cards)
        for action, aim in cards:
            yield Fault(action, aim, dice.choice(_targets(aim, routes)), _length_s(dice, action),
                        dice.random(), dice.uniform(0, 2))


def _targets(aim: str, routes: Sequence[str]) -> Sequence[str]:
    if aim in ("order", "stock", "worker", "proxy"):
        return [f"{aim}-{number}" for number in REPLICAS]
    if aim in ("rpc", "sql", "amqp"):
        return [route for route in routes if route.startswith(aim)]
    return (DELAY_QUEUE, RELEASE_QUEUE) if aim == "queue" else (aim,)


def _length_s(dice: Random, action: str) -> float:
    """Most are brief. Some outlast the delay and the lock timeouts, and a few every timeout."""
    roll = dice.random()
    if roll < 0.02 and action in ("freeze", "half-open"):
        return dice.uniform(10, 12)
    return dice.uniform(1, 4.5) if roll < 0.1 else dice.uniform(0.02, 0.4)
