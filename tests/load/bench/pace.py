"""How long and how often to measure."""

from dataclasses import dataclass

IN_FLIGHT = 256


@dataclass(frozen=True)
class Span:
    warm_up_s: float
    measure_s: float

    def flags(self) -> list[str]:
        return ["--warm-up", milliseconds(self.warm_up_s),
                "--duration", milliseconds(self.measure_s)]


@dataclass(frozen=True)
class Pace:
    name: str
    # From a lock to its check. Our warm-ups outlast it, so that checks run all the way through.
    delay_s: float
    rounds: int
    side_rounds: int
    ours: Span
    baseline: Span
    # The numbers of clients among which each baseline's best is found. The first has ours too.
    monolith_clients: tuple[int, ...]
    basket_clients: dict[str, tuple[int, ...]]
    design_clients: dict[str, tuple[int, ...]]
    # For one client, and for the runs that look for a trend.
    short: Span
    long: Span
    # Long enough that a worker which is a few percent too slow falls visibly behind.
    sustained: Span
    stored_orders: int
    audited_orders: int
    idle_s: float
    compared_rounds: int
    # In each round.
    compared_orders: int
    rule_rounds: int
    recorded_customers: int
    # Enough that the purge outlasts a long run.
    purged_rows: int


def milliseconds(seconds: float) -> str:
    return f"{round(seconds * 1000)}ms"


FULL = Pace(
    name="full", delay_s=1, rounds=3, side_rounds=2, ours=Span(1.3, 4), baseline=Span(0.4, 2.5),
    monolith_clients=(1, 8, 16, 32, 64, 128, IN_FLIGHT),
    basket_clients={"monolith": (8, 16, 32, 64), "life": (4, 8, 16, 32)},
    design_clients={"monolith": (4, 32, 128), "recipe": (16, 64), "xa": (64, 224), "limit": (2, 4)},
    short=Span(1.2, 2), long=Span(3, 10), sustained=Span(2, 30),
    stored_orders=2_000_000, audited_orders=1_000_000, idle_s=5,
    compared_rounds=20, compared_orders=6_000, rule_rounds=14, recorded_customers=1_000_000,
    purged_rows=60_000,
)

QUICK = Pace(
    name="quick", delay_s=0.5, rounds=1, side_rounds=1, ours=Span(0.7, 2), baseline=Span(0.2, 1),
    monolith_clients=(1, 16, 64, IN_FLIGHT), basket_clients={"monolith": (16,), "life": (4,)},
    design_clients={"monolith": (32,), "recipe": (32,), "xa": (64,), "limit": (2,)},
    short=Span(0.6, 1), long=Span(2, 3), sustained=Span(1, 5),
    stored_orders=100_000, audited_orders=20_000, idle_s=2,
    compared_rounds=2, compared_orders=2_000, rule_rounds=2, recorded_customers=50_000,
    purged_rows=15_000,
)
