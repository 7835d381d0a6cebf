"""Runs every check, on orders that come one at a time."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain

from ..records import Case, Change, Level, Movement, Place, Violation
from .answers import check_answers, check_causes
from .books import Books
from .changes import check_change
from .events import check_events, check_life, versions_of
from .holdings import check_deductions, check_reservation


class Judge:
    def __init__(
        self, changes: Sequence[Change], recorded: Mapping[str, list[Movement]],
        rising: Collection[str],
    ) -> None:
        self._changes = changes
        self._recorded = recorded
        # The database decides only what its client could not know; the rest is checked against it.
        self._books = Books([each for each in changes if each.change_id in recorded], rising)

    def hear(self, case: Case) -> list[Violation]:
        self._books.enter(case)
        versions = versions_of(case)
        findings = chain(
            check_events(case, versions), check_life(versions), check_answers(case, versions),
            check_causes(case, versions), check_reservation(case), check_deductions(case))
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
