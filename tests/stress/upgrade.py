"""The upgrade from release 0.2.0, with that release's own programs, also when it goes wrong."""

import subprocess
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from support.client import Client
from support.database import Database
from support.process import Process
from support.releases import SCHEMA_VERSION, read_everything, takeover
from support.releases.trade import DEAD_COUPON, HOUR_MS, start_example_hook, trade
from support.shop import Shop, line
from support.stack import CHECKOUT, Stack
from support.waiting import now_ms
from support.wire import Body

from .build import build_programs
from .fresh import fresh_shop
from .report import Report

SERVICES = ("stock", "order")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("release", help="its commit, or a folder of its programs, with the hook")
    parser.add_argument("--only", choices=SCENES, help="run one scene")


def provide_programs(release: str, folder: Path) -> Path:
    if Path(release).is_dir():
        return Path(release).resolve()
    archive = subprocess.run(["git", "-C", CHECKOUT, "archive", "--end-of-options", release],
                             stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-xC", folder], input=archive, check=True)
    (folder / ".deps").symlink_to(CHECKOUT / ".deps")
    return build_programs(folder, folder / "build", "example-hook")


class Scene:
    """Begins with what the release's programs have stored, and none of them running."""

    def __init__(self, shop: Shop, old_bin_dir: Path, report: Report) -> None:
        self.shop = shop
        self.old_bin_dir = old_bin_dir
        self.report = report
        with shop.stack.using(old_bin_dir):
            self.then = trade(shop)

    def expect(self, name: str, step: Callable[..., object], *arguments: object) -> None:
        try:
            step(self.shop, *arguments)
        except (AssertionError, TimeoutError) as error:
            self.report.target(name, f"no: {error!r}", "yes", False)
        else:
            self.report.target(name, "yes", "yes", True)

    def spawn_old(self, name: str) -> Process:
        with self.shop.stack.using(self.old_bin_dir):
            return self.shop.spawn(name)

    def start_services(self, **order_settings: str) -> None:
        self.shop.start_stock()
        self.shop.start_order(**order_settings)

    def finish(self) -> None:
        self.expect("stock follows the changes", takeover.wait_for_levels, takeover.ONCE_CHANGED)
        self.expect("History tells what the rows told", takeover.history_tells_what_the_rows_told,
                    self.then, takeover.CHANGES)
        self.expect("the changed orders end", takeover.changed_orders_end)
        self.expect("the audit is clean, once it has repaired", takeover.audit_is_clean)


def is_refused(old: Process) -> bool:
    return old.wait() == 1 and "too new" in old.records("cannot go on")[0]["cause"]


def killed(scene: Scene) -> None:
    """The migration is killed at each step, and the old services try to start meanwhile"""
    shop = scene.shop
    for name in SERVICES:
        database = Database(getattr(shop, f"{name}_db"))
        refusals = [is_refused(scene.spawn_old(name))
                    for _ in takeover.kill_at_each_step(shop, name)
                    if database.query("SELECT 1 FROM schema_version WHERE oldest_supported > %s",
                                      SCHEMA_VERSION)]
        scene.report.target(f"restarts of the old {name} that are refused",
                            f"{sum(refusals)} of {len(refusals)}", "all, and several",
                            all(refusals) and len(refusals) > 2)
    scene.start_services()
    scene.expect("everything reads as before", takeover.reads_as_before, scene.then)
    shop.start_worker()
    scene.expect("all queued work completes", takeover.queued_work_completes)
    scene.expect("old orders can change", takeover.change_orders)
    scene.finish()


def old_worker(scene: Scene) -> None:
    """An old worker is left running"""
    def checks_each_change(shop: Shop) -> None:
        shop.run_check(*takeover.CHANGES)
        assert worker.records("an order has an unknown verdict; upgrade this worker"), "no warning"

    worker = scene.spawn_old("release-worker")
    worker.wait_for_log("pausing")
    scene.start_services()
    scene.expect("it completes the queued work", takeover.queued_work_completes)
    scene.expect("old orders can change", takeover.change_orders)
    scene.expect("it checks them, and asks to be upgraded", checks_each_change)
    scene.expect("it has moved no stock for them", takeover.wait_for_levels, takeover.ONCE_GROWN)
    scene.shop.start_worker()
    scene.finish()


def harmful_calls(counted_at_ms: int) -> list[tuple[str, str, Body]]:
    """What would do harm from a service that misread the changed orders."""
    return [
        ("order", "Resolve", {"order_ids": list(takeover.CHANGES)}),
        ("order", "Submit", {"order_id": "new", "lines": [line("MUG")]}),
        ("order", "Pay", {"order_id": "extended", "payment_id": "for-the-old-total"}),
        ("order", "Ship", {"order_id": "split"}),
        ("order", "Cancel", {"order_id": "split"}),
        ("stock", "Lock", {"orders": [{"order_id": "new", "lines": [line("MUG")]}]}),
        ("stock", "Settle", {"orders": [
            {"order_id": "split", "verdict": "DEDUCT", "shipped_at_ms": counted_at_ms}]}),
        ("stock", "Repair", {"sku": "LAMP"}),
        ("stock", "Repair", {"sku": "SHADE"}),
        ("stock", "Repair", {"sku": "BULB"}),
        ("stock", "Count", {"change_id": "before-the-return", "counted_at_ms": counted_at_ms,
                            "counts": [{"sku": "BULB", "on_hand": 3}]}),
    ]


def warm_up(replica: Client, method: str) -> None:
    """Connects the threads that serve a method, since a new connection would see the schema."""
    bodies: dict[str, Body] = {
        "Resolve": {"order_ids": ["shipped"]},
        "Submit": {"order_id": "shipped", "lines": [line("MUG")]},
        "Pay": {"order_id": "shipped", "payment_id": "pay-shipped"},
        "Ship": {"order_id": "shipped"},
        "Cancel": {"order_id": "shipped"},
        "Lock": {"orders": [{"order_id": "shipped", "lines": [line("MUG")]}]},
        "Settle": {"orders": [{"order_id": "cancelled", "verdict": "RELEASE"}]},
        "Repair": {"sku": "MUG"},
        "Count": {"change_id": "stale", "counted_at_ms": now_ms() - HOUR_MS,
                  "counts": [{"sku": "EMPTY", "on_hand": 0}]}}
    for _ in range(5):
        replica.call_all(method, [bodies[method]] * 20)


def outcome_of(replica: Client, method: str, body: Body) -> str:
    try:
        return replica.call(method, **body).outcome
    except ConnectionError:
        return "it has exited"


def old_services(scene: Scene) -> None:
    """Old services are left running: one for each call, since a failure ends it"""
    def stored() -> object:
        return takeover.levels(shop), read_everything(shop)["orders"]

    shop = scene.shop
    calls = harmful_calls(now_ms())
    with shop.stack.using(scene.old_bin_dir):
        replicas = [getattr(shop, f"add_{name}_replica")() for name, _, _ in calls]
    old_processes = shop.processes[-len(calls):]
    try:
        for replica, (_, method, _) in zip(replicas, calls):
            warm_up(replica, method)
        scene.start_services()
        shop.start_worker()
        scene.expect("all queued work completes", takeover.queued_work_completes)
        scene.expect("old orders can change", takeover.change_orders)
        takeover.wait_for_levels(shop, takeover.ONCE_CHANGED)
        for replica, (name, method, body) in zip(replicas, calls):
            before = stored()
            outcome = outcome_of(replica, method, body)
            is_harmless = stored() == before
            scene.report.target(f"the old {name}'s {method} {body.get('sku', '')}",
                                outcome if is_harmless else f"{outcome}, and harm",
                                "no order or level changes", is_harmless)
    finally:
        for process in old_processes:
            process.terminate()
            process.wait()
    scene.finish()


def old_hook(scene: Scene) -> None:
    """The shop's hook was built on the release"""
    shop = scene.shop
    with shop.stack.using(scene.old_bin_dir):
        hook_url = start_example_hook(shop)
    scene.start_services(hook_url=hook_url)
    for name, note, wanted in (("a plain order", "", "OK"),
                               ("one with a dead coupon", DEAD_COUPON, "HOOK_REFUSED")):
        outcome = shop.order.call(
            "Submit", order_id=name, lines=[line("TWIN", 9, 250), line("MUG")], note=note,
            customer_id="zoë", currency="GBP").outcome
        scene.report.target(name, outcome, wanted, outcome == wanted)
    postage = line("POST", 1, 300) | {"no_stock": True}
    for name, method, body in (
            ("one with postage", "Submit", {"order_id": "post", "lines": [line("MUG"), postage]}),
            ("an Amend of an unpaid order", "Amend",
             {"order_id": "unpaid", "change_id": "more", "add": [line("MUG")]}),
            ("an Amend of a paid order", "Amend",
             {"order_id": "paid", "change_id": "more", "add": [line("MUG")]}),
            ("a revival", "Pay", {"order_id": "expired", "payment_id": "late", "revive": True})):
        scene.report.figure(name, shop.order.call(method, **body).outcome)


SCENES = {"killed": killed, "old-worker": old_worker, "old-services": old_services,
          "old-hook": old_hook}


def measure(stack: Stack, options: Namespace, report: Report) -> None:
    with tempfile.TemporaryDirectory(prefix="lockstock-older-") as folder:
        old_bin_dir = provide_programs(options.release, Path(folder))
        for name, play in SCENES.items():
            if options.only in (None, name):
                report.heading(f"{name}: {play.__doc__}")
                with fresh_shop(stack) as shop:
                    play(Scene(shop, old_bin_dir, report))
