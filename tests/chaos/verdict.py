"""Feeds the final state to the checker, and keeps enough of what it finds to explain it."""

import asyncio
from collections import Counter
from collections.abc import Iterable

from .catalog import SCARCE
from .checker.judge import Judge
from .journal import Journal
from .records import Case, Violation
from .tables import Tables

EXAMPLES_PER_CHECK = 2


class Verdict:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.examples: list[Violation] = []
        self.cases: dict[str, Case] = {}
        self.states: Counter[str] = Counter()

    def add(self, violations: Iterable[Violation], case: Case | None = None) -> None:
        for violation in violations:
            self.counts[violation.check] += 1
            if self.counts[violation.check] <= EXAMPLES_PER_CHECK:
                self.examples.append(violation)
                if case:
                    self.cases[case.order_id] = case

    async def reach(self, journal: Journal, tables: Tables, parked: int) -> None:
        judge = Judge(journal.changes, tables.changes(), SCARCE)
        for number, case in enumerate(tables.cases(journal)):
            self.add(judge.hear(case), case)
            self.states[case.row.order.state if case.row else "no row"] += 1
            if number % 1000 == 0:
                await asyncio.sleep(0)  # Lets Ctrl-C in.
        self.add(judge.conclude(tables.levels(), parked))
        # Overselling shows only at the end, when its order has gone by.
        unseen = {each.subject for each in self.examples if each.check == "oversold"}
        if unseen:
            self.cases |= {each.order_id: each for each in tables.cases(journal)
                           if each.order_id in unseen}
