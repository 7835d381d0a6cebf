"""No order gets more than `sellable`, and no transfer or removal takes what an order holds."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator

from ..records import Place, Violation
from .claims import Claim, running_totals
from .movements import IN, Unit
from .shelves import Shelves


class Supply:
    """`watched` names the SKUs whose shipments leave where they are held, and meet no count."""

    def __init__(self, shelves: Shelves, watched: Collection[str]) -> None:
        self._shelves = shelves
        self._watched = frozenset(watched)
        self._claims: defaultdict[Place, list[Claim]] = defaultdict(list)

    def enter(self, claims: list[Claim], units: list[Unit]) -> None:
        returns = [Claim(unit.at_ms, -1, unit.place) for unit in units if unit.sign == IN]
        for claim in claims + returns:
            if claim.place[0] in self._watched:
                self._claims[claim.place].append(claim)

    def check(self) -> Iterator[Violation]:
        for place in sorted({*self._claims, *self._shelves.withdrawals}):
            if place[0] in self._watched:
                totals = list(running_totals(self._claims[place]))
                yield from self._check_locks(place, totals)
                yield from self._check_withdrawals(place, totals)

    def _check_locks(self, place: Place, totals: list[tuple[Claim, int]]) -> Iterator[Violation]:
        timeline = self._shelves.timelines[place]
        for claim, total in totals:
            if claim.units < 0:
                continue
            most = max(each.capacity for each in timeline.between(claim.asked_ms, claim.at_ms))
            if total > most:
                yield Violation("oversold", claim.order_id, f"with it, orders had {total - most} "
                                f"more of {'@'.join(place)} than was for sale", (claim.at_ms,))
                return

    def _check_withdrawals(
        self, place: Place, totals: list[tuple[Claim, int]]
    ) -> Iterator[Violation]:
        for at_ms, change, supplied in self._shelves.withdrawals[place]:
            count = bisect_left(totals, (at_ms, 0), key=lambda pair: pair[0][:2])
            total = totals[count - 1][1] if count else 0
            if total > supplied:
                yield Violation("took-locked", change.change_id, f"{change.method} left orders "
                                f"{total - supplied} short of {'@'.join(place)}", (at_ms,))
