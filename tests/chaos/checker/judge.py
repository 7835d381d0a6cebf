"""Runs every check, on orders that come one at a time."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain

from ..records import Case, Change, Filter, Level, Movement, Place, Violation
from .answers import check_answers
from .books import Books
from .changes import check_change
from .events import check_events, versions_of
from .history import check_history
from .holdings import check_reservation
from .life import retrace
from .lists import check_listed
from .movements import reconcile, units_moved
from .refusals import check_refusals
from .variety import kinds_of


class Judge:
    def __init__(
        self, changes: Sequence[Change], recorded: Mapping[str, list[Movement]],
        rising: Collection[str], listings: Mapping[Filter, Counter[str]],
    ) -> None:
        self._changes = changes
        self._recorded = recorded
        self._listings = listings
        # The database decides only what its client could not know; the rest is checked against it.
        self._books = Books([each for each in changes if each.change_id in recorded], rising)
        self.applied_kinds: Counter[str] = Counter()

    def hear(self, case: Case) -> list[Violation]:
        versions = versions_of(case)
        steps, in_life = retrace(case, versions)
        units = list(units_moved(case, steps))
        movements, in_movements = reconcile(units, case.movements)
        self._books.enter(case, steps, units, movements)
        self.applied_kinds.update(chain.from_iterable(map(kinds_of, steps)))
        findings = chain(
            check_events(case, versions), check_history(case, versions), in_life,
            check_answers(case, versions, steps), check_refusals(case, steps),
            check_reservation(case, steps), in_movements, check_listed(case, self._listings))
        return [Violation(check, case.order_id, detail) for check, detail in findings]

    def conclude(self, levels: Mapping[Place, Level], parked: int) -> Iterator[Violation]:
        for change in self._changes:
            moments = [each.sent_ms for each in change.attempts]
            for check, detail in check_change(change, self._recorded.get(change.change_id)):
                told = ", ".join(each.outcome for each in change.attempts)
                yield Violation(check, change.change_id, f"{detail} (told: {told})", moments)
        for change_id in self._recorded.keys() - {each.change_id for each in self._changes}:
            yield Violation("refused-write", change_id, "it is recorded, and was never asked for")
        yield from self._books.check(levels)
        if parked:
            yield Violation("parked", "the broker", f"{parked} message(s) were parked")
