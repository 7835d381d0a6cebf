"""The command line, and when a run has done enough."""

import argparse
import re
import secrets
from dataclasses import dataclass

DEFAULT_DURATION_S = 120.0
FAULTS_PER_S = 1.5
LEAST_FAULTS_PER_S, MOST_FAULTS_PER_S = 0.5, 5.0


@dataclass(frozen=True)
class Options:
    seed: int
    duration_s: float
    faults: int
    orders: int
    keep: bool
    cluster: bool
    short: bool

    def is_met(self, elapsed_s: float, faults: int, orders: int) -> bool:
        return elapsed_s >= self.duration_s and faults >= self.faults and orders >= self.orders

    @property
    def limit_s(self) -> float:
        """Only a system that barely works takes this long."""
        slack_s = 1500 if self.cluster and not self.short else 300
        return slack_s + self.duration_s + 2 * self.faults + self.orders / 100

    def faults_due(self, elapsed_s: float, orders: int) -> float:
        """Spreads --faults over the other goals, so that all are met at about the same time."""
        shares = [done / goal for done, goal in
                  ((elapsed_s, self.duration_s), (orders, self.orders)) if goal]
        if not self.faults or not shares:
            return elapsed_s * FAULTS_PER_S
        # The floor keeps a slow machine from getting a calm run.
        due = max(self.faults * min(shares), elapsed_s * LEAST_FAULTS_PER_S)
        return min(due, elapsed_s * MOST_FAULTS_PER_S)


def duration(text: str) -> float:
    match = re.fullmatch(r"([1-9]\d*)([smh])", text)
    if not match:
        raise argparse.ArgumentTypeError("must be like 90s, 15m or 1h")
    return int(match[1]) * {"s": 1.0, "m": 60.0, "h": 3600.0}[match[2]]


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse() -> Options:
    parser = argparse.ArgumentParser(
        allow_abbrev=False,
        prog="tests/chaos/run",
        description="Runs a private stack under faults until every goal given is met, heals it, "
                    "and checks it. With no goal it runs for 120s. It always goes on until every "
                    "kind of fault has hit, an audit has finished among them, and the clients have "
                    "seen each kind of stock call and refusal.",
        epilog="LOCKSTOCK_BIN_DIR names ready programs; else an optimised build is made. "
               "SIGUSR1 interrupts it, but checks what it has done. "
               "Exits 0 if all is well, 1 if not, 2 on bad usage, and 130 if interrupted.")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**9), metavar="N",
                        help="fixes the faults and the clients' dice, but not their timing")
    parser.add_argument("--duration", type=duration, default=0.0, metavar="TIME",
                        help="goal: how long the faults go on, such as 120s or 15m")
    parser.add_argument("--faults", type=count, default=0, metavar="N",
                        help="goal: faults that hit something")
    parser.add_argument("--orders", type=count, default=0, metavar="N",
                        help="goal: orders whose Submit was acknowledged")
    parser.add_argument("--keep", action="store_true",
                        help="keep the logs and the data, as a failed run does")
    parser.add_argument("--cluster", action="store_true",
                        help="on Galera and three brokers, in a network namespace; needs root")
    parser.add_argument("--short", action="store_true",
                        help="with --cluster: only a few kinds of fault, and no goal by default")
    given = parser.parse_args()
    if given.short and not given.cluster:
        parser.error("--short needs --cluster")
    has_goal = given.duration or given.faults or given.orders or given.short
    return Options(given.seed, given.duration if has_goal else DEFAULT_DURATION_S,
                   given.faults, given.orders, given.keep, given.cluster, given.short)


if __name__ == "__main__":
    parse()
