"""Runs every check, on orders that come one at a time."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain

from ..records import Case, Change, Ending, Filter, Probe, Record, Violation
from .answers import check_answers
from .availability import check_probes, check_sellable
from .books import Books
from .changes import check_change
from .claims import claims_of
from .customers import Customers
from .events import check_events, versions_of
from .feeds import check_crossings, check_event_ids, check_feed
from .history import check_history
from .holdings import check_reservation
from .life import retrace
from .lists import check_listed
from .movements import reconcile, units_moved
from .policies import Policies
from .refusals import check_refusals
from .shelves import Shelves
from .supply import Supply
from .variety import kinds_of, kinds_of_probes


class Judge:
    def __init__(
        self, changes: Sequence[Change], recorded: Mapping[str, Record],
        watched: Collection[str], listings: Mapping[Filter, Counter[str]],
    ) -> None:
        self._changes = changes
        self._recorded = recorded
        self._listings = listings
        # The database decides only what its client could not know; the rest is checked against it.
        applied = [each for each in changes if each.change_id in recorded]
        self._books = Books(applied, recorded)
        self._shelves = Shelves(applied, recorded)
        self._policies = Policies(applied, recorded)
        self._supply = Supply(self._shelves, watched)
        self._customers = Customers(self._policies.limits)
        self._claimed_skus = {*watched, *self._policies.limits}
        self.applied_kinds: Counter[str] = Counter()

    def hear(self, case: Case) -> list[Violation]:
        versions = versions_of(case)
        steps, in_life = retrace(case, versions)
        units = list(units_moved(case, steps))
        movements, in_movements = reconcile(units, case.movements)
        claims = list(claims_of(case, steps, self._claimed_skus, self._policies.warehouses))
        self._books.enter(case, movements)
        self._supply.enter(claims, units)
        self._customers.enter(claims)
        self.applied_kinds.update(chain.from_iterable(map(kinds_of, steps)))
        findings = chain(
            check_events(case, versions), check_feed(case, versions),
            check_history(case, versions), in_life,
            check_answers(case, versions, steps), check_reservation(case, steps), in_movements,
            check_refusals(case, steps, self._policies.limits), check_listed(case, self._listings))
        return [*(Violation(check, case.order_id, detail) for check, detail in findings),
                *self._policies.check_claims(claims)]

    def conclude(self, ending: Ending) -> Iterator[Violation]:
        for change in self._changes:
            moments = [each.sent_ms for each in change.attempts]
            for check, detail in check_change(change, self._recorded.get(change.change_id)):
                told = ", ".join(each.outcome for each in change.attempts)
                yield Violation(check, change.change_id, f"{detail} (told: {told})", moments)
        for change_id in self._recorded.keys() - {each.change_id for each in self._changes}:
            yield Violation("refused-write", change_id, "it is recorded, and was never asked for")
        yield from self._books.check(ending.levels)
        yield from self._shelves.check(ending.levels)
        yield from self._supply.check()
        yield from self._policies.check(ending.warehouses)
        yield from self._customers.check(ending.purchases)
        yield from check_sellable(ending)
        yield from check_crossings(ending)
        yield from check_event_ids(ending.event_ids)
        if ending.parked:
            yield Violation("parked", "the broker", f"{ending.parked} message(s) were parked")
        if ending.deadlocks:
            yield Violation("deadlock", "MariaDB", f"opposite transfers met {ending.deadlocks}")

    def hear_probes(self, probes: Sequence[Probe], ending: Ending) -> Iterator[Violation]:
        self.applied_kinds.update(kinds_of_probes(probes))
        return check_probes(probes, ending, self._policies.limits)
