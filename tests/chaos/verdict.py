"""Feeds the final state to the checker, and keeps enough of what it finds to explain it."""

from collections import Counter
from collections.abc import Iterable

from .catalog import WAREHOUSES, WATCHED
from .checker.judge import Judge
from .final_state import FinalState
from .records import ORDER_PREFIX, Case, Change, Ending, Filter, Violation
from .tables import Tables

EXAMPLES_PER_CHECK = 2


class Verdict:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.examples: list[Violation] = []
        self.cases: dict[str, Case] = {}
        self.states: Counter[str] = Counter()
        self.applied_kinds: Counter[str] = Counter()

    def add(self, violations: Iterable[Violation], case: Case | None = None) -> None:
        for violation in violations:
            self.counts[violation.check] += 1
            if self.counts[violation.check] <= EXAMPLES_PER_CHECK:
                self.examples.append(violation)
                if case:
                    self.cases[case.order_id] = case

    async def reach(
        self, final: FinalState, changes: list[Change], tables: Tables, ending: Ending
    ) -> Judge:
        listings = {each: await final.listed(each) for each in _filters(await final.load())}
        judge = Judge(changes, tables.changes(), WATCHED, listings)
        async for case in final.cases():
            self.add(judge.hear(case), case)
            self.states[case.order.state or "no row"] += 1
        self.add(judge.conclude(ending))
        self.applied_kinds = judge.applied_kinds
        # Overselling shows only at the end, when its order has gone by.
        for each in self.examples:
            if each.subject.startswith(ORDER_PREFIX) and each.subject not in self.cases:
                self.cases[each.subject] = await final.case(each.subject)
        return judge


def _filters(created_ms: list[int]) -> list[Filter]:
    """The span's ends are times of real orders, which must fall on the right side of each."""
    middle = created_ms[len(created_ms) // 2:][:1000] or [0]
    span = Filter(created_from_ms=middle[-1], created_before_ms=middle[0])
    return [
        span, span._replace(state="SHIPPED", owing=True), Filter(owing=True),
        Filter(owing=True, customer_id="customer-0"), Filter(state="CONFIRMED"),
        *(Filter(warehouse=name) for name in WAREHOUSES),
        Filter(warehouse=WAREHOUSES[0], owing=True, created_from_ms=middle[0])]
