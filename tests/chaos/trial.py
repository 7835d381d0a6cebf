"""One run, from start to verdict."""

import asyncio
import itertools
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from random import Random
from typing import Any

from support.broker import DELAY_QUEUE, PARKED_QUEUE, Broker
from support.client import ORDER_SERVICE, STOCK_SERVICE
from support.waiting import now_ms

from . import catalog, clerk, plan, probes, report, witness
from .auditor import Auditor
from .bookkeeper import Bookkeeper
from .caller import Caller
from .checker.judge import Judge
from .checker.variety import check_variety, unseen
from .cluster import REPLICAS, Cluster
from .crowd import Crowd
from .event_tap import EventTap
from .final_state import FinalState
from .follower import Follower
from .hook import Hook
from .logbook import Logbook
from .keeper import Keeper
from .manager import Manager
from .nemesis import Nemesis
from .options import Options
from .records import Ending, Violation, order_id
from .shopper import Shopper
from .tables import Tables
from .tasks import Work, alongside
from .verdict import Verdict
from .visit import Visit

KEEPERS = 16
PROBED_FANS = 10
POLL_S = 0.25
PROGRESS_S = 10
# With no new order, or no fall in the backlog, for this long, the system is stuck.
STUCK_S = 300


class Trial:
    def __init__(self, options: Options, cluster: Cluster) -> None:
        self._options = options
        self._cluster = cluster
        self._tables = Tables(cluster.stack.settings)
        self._began = time.monotonic()
        self._crowd = self._gather_crowd()
        self._order_numbers = itertools.count()
        self.is_cut_short = False
        self.logbook = Logbook()
        self.verdict = Verdict()
        self.auditor = Auditor(cluster, options.limit_s)
        # The callers of order and of stock that reach only one replica.
        self._replicas = [self._callers(self.logbook.calls, [number]) for number in REPLICAS]
        self.nemesis = self._summon_nemesis()
        self.phases_s: dict[str, float] = {}

    def _gather_crowd(self) -> Crowd:
        # The latency is under the delay, yet long enough for batches to fill.
        return Crowd(least=300, most=2500, wanted_latency_ms=1200)

    def _summon_nemesis(self) -> Nemesis:
        faults = plan.draw(self._dice("faults"), plan.DECK, [*self._cluster.network.ports])
        return Nemesis(self._cluster, faults, plan.DECK)

    async def run(self) -> None:
        cluster, hook_dice = self._cluster, self._dice("hook")
        asyncio.get_running_loop().set_exception_handler(self._note_mishap)
        hook = await asyncio.get_running_loop().create_server(
            lambda: Hook(hook_dice, self.logbook), "127.0.0.1", cluster.hook_port)
        tap = EventTap(cluster.stack.settings["AMQP_URL"], self.logbook)
        with closing(hook), closing(tap):
            await cluster.carry(alongside(self._live(tap), asyncio.to_thread(tap.listen)))

    def _note_mishap(self, loop: object, context: dict[str, Any]) -> None:
        """Such as a message that cannot be decoded. asyncio would only print it, and hang up."""
        self.verdict.add([Violation(
            "mishap", str(context.get("protocol", "the run")),
            f"{context['message']} {context.get('exception')!r}", (now_ms(),))])

    async def _live(self, tap: EventTap) -> None:
        await self._cluster.start_all()
        orders, stock = self._callers(self.logbook.calls)
        followers = Follower(self.logbook), Follower(self.logbook)
        with self._phase("faults"):
            await alongside(
                self._trade(orders, stock), self.auditor.keep_auditing(),
                *map(Caller.keep_connected, itertools.chain((orders, stock), *self._replicas)),
                *map(Follower.follow, followers, (orders, stock)))
        for server in self._cluster.servers:
            self._cluster.require_server(server)
        self._cluster.bypass_proxies()
        orders, stock = self._callers(Counter())
        await alongside(self._conclude(orders, stock, tap, followers), orders.keep_connected(),
                        stock.keep_connected())

    async def _conclude(
        self, orders: Caller, stock: Caller, tap: EventTap, followers: Sequence[Follower]
    ) -> None:
        final, dice = FinalState(orders, stock, self._tables, self.logbook), self._dice("probes")
        with self._phase("settling"):
            await self._settle(final)
            # The services still run behind the proxies, whose latency makes transactions overlap.
            deadlocks = await asyncio.wait_for(probes.count_deadlocks(
                Bookkeeper(stock, self.logbook, dice), self._tables, dice), STUCK_S)
        with self._phase("restarting"):
            # A call that its client gave up may land late. Only a restart rules that out.
            await self._cluster.stop_all()
            await self._cluster.start_all()
            if "unsettled" not in self.verdict.counts:
                await self._settle(final)
            await asyncio.to_thread(tap.drain)
            for follower, service in zip(followers, (orders, stock)):
                self.verdict.add(await follower.finish(service))
        with self._phase("checking"):
            ending = await final.ending(self._depth(PARKED_QUEUE), deadlocks)
            judge = await self._check(final, ending)
        with self._phase("buying up"):
            # It comes last, since its orders are in no logbook.
            fans = sorted({each.customer_id for each in ending.purchases})[-PROBED_FANS:]
            bought = await probes.buy_up(orders, stock, ["newcomer", *fans], dice)
            self.verdict.add(judge.hear_probes(bought, ending))
            if not self.is_cut_short:
                self.verdict.add(check_variety(judge.applied_kinds))
            await self._cluster.stop_all()

    def _callers(
        self, tally: Counter[tuple[str, str]], replicas: Sequence[int] = REPLICAS
    ) -> tuple[Caller, Caller]:
        token, ports = self._cluster.stack.settings["TOKEN"], self._cluster.client_ports
        return (Caller(ORDER_SERVICE, ports("order", replicas), token, tally),
                Caller(STOCK_SERVICE, ports("stock", replicas), token, tally))

    async def _trade(self, orders: Caller, stock: Caller) -> None:
        async def shop(number: int) -> None:
            dice = self._dice(f"shopper {number}")
            while await self._crowd.admits(number):
                order_number = next(self._order_numbers)
                visit = Visit(order_id(order_number), orders, self.logbook, dice, self._crowd)
                await Shopper(visit, baskets, dice).shop(order_number)

        async def keep_reading(
            name: str, read: Callable[[Random], Awaitable[list[Violation]]]
        ) -> None:
            dice = self._dice(name)
            while not self._crowd.is_dismissed:
                self.verdict.add(await read(dice))

        async def repeat(work: Callable[[], Awaitable[None]]) -> None:
            while not self._crowd.is_dismissed:
                await work()

        baskets = catalog.baskets(self._dice("baskets"))
        books = Bookkeeper(stock, self.logbook, self._dice("bookkeeper"))
        keeper = Keeper(books, self.logbook.sights, self._dice("keeper"))
        manager = Manager(books, self._dice("manager"))
        await asyncio.wait_for(manager.open_shop(), STUCK_S)
        self._began = time.monotonic()
        async with asyncio.timeout(None) as deadline, asyncio.TaskGroup() as tasks:
            for number in range(self._crowd.most):
                tasks.create_task(shop(number))
            for work in (*[keeper.work] * KEEPERS, manager.open_and_close_outlet,
                         manager.change_a_limit):
                tasks.create_task(repeat(work))
            for number, callers in enumerate(self._replicas):
                tasks.create_task(keep_reading(
                    f"witness {number}", partial(witness.read_latest, *callers, self.logbook)))
            tasks.create_task(keep_reading("clerk", partial(clerk.browse, orders)))
            tasks.create_task(keep_reading("glances", partial(clerk.glance, orders, stock)))
            tasks.create_task(self._crowd.regulate())
            tasks.create_task(self._rage())
            await self._watch()
            self._crowd.dismiss()
            deadline.reschedule(asyncio.get_running_loop().time() + 2 * STUCK_S)

    def _rage(self) -> Work:
        return self.nemesis.rage(self._faults_due, lambda: self._crowd.is_dismissed)

    async def _watch(self) -> None:
        """Prints progress until the goals are met, or plainly never will be."""
        orders, advanced_s, printed_s = 0, 0.0, 0.0
        while (not self._options.is_met(elapsed_s := self._elapsed_s(), self.nemesis.hits, orders)
               or self._untried()):
            if self.logbook.acknowledged_orders > orders:
                orders, advanced_s = self.logbook.acknowledged_orders, elapsed_s
            if elapsed_s > min(advanced_s + STUCK_S, self._options.limit_s):
                self.verdict.add([Violation(
                    "stuck", "the run", f"{orders:,} orders and {self.nemesis.hits} faults after "
                    f"{elapsed_s:.0f} s; the last order came at {advanced_s:.0f} s; "
                    f"untried: {', '.join(self._untried()) or 'nothing'}")])
                return
            if self.is_cut_short:
                return
            if elapsed_s >= printed_s + PROGRESS_S:
                printed_s = elapsed_s
                print(f"{elapsed_s:5.0f} s {orders:>10,} orders {orders / elapsed_s:>7,.0f}/s "
                      f"{self.logbook.event_count:>10,} events {self.nemesis.hits:>6,} faults "
                      f"{self._crowd.size:>6,} shoppers")
                if self._options.is_met(elapsed_s, self.nemesis.hits, orders):
                    print(f"        still untried: {', '.join(self._untried())}")
            await self._cluster.revive_crashed()
            await asyncio.sleep(POLL_S)
        if not orders:
            self.verdict.add([Violation("stuck", "the run", "no order was acknowledged")])

    def _untried(self) -> list[str]:
        """A run must not pass for want of a fault, an audit, or a kind of call."""
        audit = [] if self.auditor.has_judged_faults else ["an audit"]
        return (sorted(self.nemesis.untried_kinds) + audit
                + unseen(self.logbook.calls, self.logbook.sights))

    async def _settle(self, final: FinalState) -> None:
        least: dict[str, int] = {}
        fell_s = printed_s = self._elapsed_s()
        while backlog := await self._backlog(final):
            now_s = self._elapsed_s()
            for name, count in backlog.items():
                if count < least.get(name, count + 1):
                    least[name], fell_s = count, now_s
            if now_s > fell_s + STUCK_S:
                self.verdict.add([Violation("unsettled", "the run", f"still owed: {backlog}")])
                return
            if now_s >= printed_s + PROGRESS_S:
                printed_s = now_s
                print(f"{now_s:5.0f} s settling: {backlog}")
            await self._cluster.revive_crashed()
            # The question costs in proportion to the backlog.
            await asyncio.sleep(POLL_S + min(sum(backlog.values()) / 20_000, 5))

    async def _check(self, final: FinalState, ending: Ending) -> Judge:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self.auditor.audit_at_rest())
            judge = await self.verdict.reach(final, self.logbook.changes, self._tables, ending)
            print(f"Checked {self.verdict.states.total():,} ids: "
                  f"{self.verdict.counts.total():,} violations")
        return judge

    async def _backlog(self, final: FinalState) -> dict[str, int]:
        backlog = await asyncio.to_thread(self._tables.backlog)
        if delayed := await asyncio.to_thread(self._depth, DELAY_QUEUE):
            backlog["delayed messages"] = delayed
        # This is the dearest question, so it waits for the others.
        if not backlog and (pending := await final.pending_holds()):
            backlog["pending holds"] = pending
        return backlog

    def _depth(self, queue: str) -> int:
        with closing(Broker(self._cluster.stack.settings["AMQP_URL"])) as broker:
            return broker.depth(queue) or 0

    def _faults_due(self) -> float:
        return self._options.faults_due(self._elapsed_s(), self.logbook.acknowledged_orders)

    def _elapsed_s(self) -> float:
        return time.monotonic() - self._began

    def _dice(self, purpose: str) -> Random:
        return Random(f"{self._options.seed} {purpose}")

    @contextmanager
    def _phase(self, name: str) -> Iterator[None]:
        print(f"Phase: {name}")
        began = time.monotonic()
        yield
        self.phases_s[name] = time.monotonic() - began

    def summary(self) -> Iterator[str]:
        yield report.row("orders", f"{self.logbook.acknowledged_orders:,} acknowledged; ids at "
                                   f"the end: {report.tally(self.verdict.states) or 'not read'}")
        yield report.row("changes", report.tally(self.verdict.applied_kinds) or "not read")
        yield report.row("also seen", report.tally(self.logbook.sights) or "nothing")
        yield report.row("events", f"{self.logbook.event_count:,}, repeats included")
        yield report.row("feeds", f"{len(self.logbook.event_ids):,} events, of which "
                                  f"{sum(map(len, self.logbook.crossings.values())):,} of levels")
        yield from report.call_rows(self.logbook.calls)
        yield from report.fault_rows(self.nemesis.strikes)
        audits = {f"{when} with exit {status}:": count
                  for (when, status), count in self.auditor.statuses.items()}
        yield report.row("audits", report.tally(audits) or "none")
