"""Drives all five programs towards their worst case at once, and reads their peak memory."""

import re
import resource
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from support.gateway import Gateway
from support.process import Process
from support.receiver import SECRET, Exchange, Receiver, start_webhook
from support.shop import Shop, call_until_known, new_order
from support.stack import CHECKOUT, Stack
from support.usage import peak_resident_mib

from . import hogs
from .fresh import fresh_shop
from .report import Report

DEFAULTS = {"CALL_TIMEOUT": "5s", "REQUEST_TIMEOUT": "10s"}


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--seconds", type=float, default=25,
                        help="how long the HTTP traffic lasts alone, and then with all the rest")
    parser.add_argument("--only", nargs="+", choices=hogs.KINDS, help="some kinds of traffic")


def stated_mib(name: str) -> int:
    manual = (CHECKOUT / "docs/operating.md").read_text().partition("\n## Memory\n")[2]
    (mib,) = re.findall(rf"^\| {name} \| ([\d,]+) \|", manual, re.MULTILINE)
    return int(mib.replace(",", ""))


def limit_mib(name: str) -> int:
    folder = "components/webhook" if name == "webhook" else "base"
    manifest = CHECKOUT / "deploy/k8s" / folder / f"{name}.yaml"
    ((number, unit),) = re.findall(r"limits:.*memory: (\d+)([MG])i", manifest.read_text())
    return int(number) * (1024 if unit == "G" else 1)


def start(shop: Shop) -> tuple[dict[str, Process], Gateway]:
    """The receiver never answers. Nor does the hook, once an order is to be changed."""
    receiver, hook = shop.own(Receiver()), shop.own(Receiver())
    receiver.behave = Exchange.stall
    hook.behave = lambda call: call.stall() if hogs.STALLING in call.post.body else call.answer()
    programs = {"stock": shop.start_stock(),
                "order": shop.start_order(hook_url=hook.url, webhook_secret=SECRET),
                "release-worker": shop.start_worker()}
    gateway = Gateway.before(shop, **DEFAULTS)
    webhook = start_webhook(shop, receiver.url)
    return programs | {"gateway": gateway.process, "webhook": webhook.process}, gateway


def drive(scene: hogs.Scene, kinds: list[str], seconds: float) -> Counter[str]:
    scene.until_s = time.monotonic() + seconds
    with ThreadPoolExecutor(len(hogs.KINDS)) as pool:
        return Counter(dict(pool.map(lambda kind: (kind, hogs.KINDS[kind](scene)), kinds)))


def measure(stack: Stack, options: Namespace, report: Report) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with fresh_shop(stack) as shop:
        programs, gateway = start(shop)
        scene = hogs.Scene(shop, gateway)
        kinds = options.only or list(hogs.KINDS)
        # Beside the rest, the gateway gets too little of a small machine to accept every caller.
        counts = drive(scene, [kind for kind in kinds if kind.startswith("http")], options.seconds)
        counts += drive(scene, kinds, options.seconds)

        report.heading("Requests and messages sent")
        for kind in kinds:
            report.target(kind, str(counts[kind]), "some", counts[kind] > 0)
        report.heading("Afterwards")
        order = new_order(scene.skus[0])
        outcome = call_until_known(shop.order, "Submit", **order).outcome
        report.target("a Submit", outcome, "OK", outcome == "OK")
        report.heading("Peak memory")
        for name, process in programs.items():
            peak, stated, limit = peak_resident_mib(process), stated_mib(name), limit_mib(name)
            report.target(name, f"{peak:.0f} MiB", f"within the stated {stated}, and that within "
                          f"the manifest's {limit}", peak <= stated <= limit)
