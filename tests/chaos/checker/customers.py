"""No customer gets more than the limit, and the stored counts end at what each one has."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from ..records import Purchase, Violation
from .claims import Claim, running_totals
from .policies import Limit
from .timeline import Timeline


class Customers:
    """A lock that raced the beginning or the end of a limit may count or not. All else is exact."""

    def __init__(self, limits: Mapping[str, Timeline[Limit]]) -> None:
        self._limits = limits
        # Those that surely count.
        self._claims: defaultdict[Purchase, list[Claim]] = defaultdict(list)
        self._least: Counter[Purchase] = Counter()
        self._most: Counter[Purchase] = Counter()

    def enter(self, claims: list[Claim]) -> None:
        """Takes those of one order, in their order."""
        if not (claims := [each for each in claims if each.place[0] in self._limits]):
            return
        sure: Counter[Purchase] = Counter()
        possible: Counter[Purchase] = Counter()
        had: Counter[str] = Counter()
        for claim in claims:
            sku = claim.place[0]
            had[sku] += claim.units
            if claim.units > 0:
                purchases = {Purchase(sku, claim.customer_id, each.since_ms)
                             for each in self._limits[sku].between(claim.asked_ms, claim.at_ms)}
                possible.update(dict.fromkeys(purchases, claim.units))
                shares = dict.fromkeys(purchases if len(purchases) == 1 else (), claim.units)
            else:
                shares = {each: -min(-claim.units, units)
                          for each, units in sure.items() if each.sku == sku and units}
                for each in possible:
                    possible[each] = min(possible[each], had[each.sku])
            sure.update(shares)
            for purchase, units in shares.items():
                self._claims[purchase].append(claim._replace(units=units))
        self._least.update(sure)
        self._most.update(possible)

    def check(self, stored: Mapping[Purchase, int]) -> Iterator[Violation]:
        for purchase, claims in self._claims.items():
            if purchase.since_ms:
                yield from self._check_locks(purchase, claims)
        for purchase in sorted({*stored, *self._most}):
            sku, customer_id, since_ms = purchase
            # What an earlier limit has left counts no more.
            if sku in self._limits and since_ms < (self._limits[sku].last.since_ms or since_ms + 1):
                continue
            least, most = self._least[purchase], self._most[purchase]
            if not least <= stored.get(purchase, 0) <= most:
                yield Violation("wrong-purchases", f"{sku} of {customer_id}",
                                f"{stored.get(purchase, 0)} are counted, and not {least} to {most}")

    def _check_locks(self, purchase: Purchase, claims: list[Claim]) -> Iterator[Violation]:
        sku, customer_id, _ = purchase
        for claim, total in running_totals(claims):
            if claim.units < 0:
                continue
            limits = self._limits[sku].between(claim.asked_ms, claim.at_ms)
            most = max(each.per_customer for each in limits) if customer_id else 0
            if total > most:
                yield Violation("over-limit", claim.order_id, f"with it, {customer_id!r} had "
                                f"{total} of {sku}, and the limit was {most}", (claim.at_ms,))
                return
