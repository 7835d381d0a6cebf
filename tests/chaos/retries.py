"""How patient the clients are."""

import asyncio
from random import Random

MOST_TRIES = 6


def choose_timeout_ms(dice: Random) -> int:
    """A few calls are given up while the services are still at work on them."""
    return dice.randint(1, 150) if dice.random() < 0.02 else 4000


async def tries_again(dice: Random, tries: int) -> bool:
    """After an unknown outcome, backs off, or gives up and leaves it unknown."""
    if tries >= MOST_TRIES or dice.random() < 0.08:
        return False
    await asyncio.sleep(dice.uniform(0, 0.05 * 2**tries))
    return True
