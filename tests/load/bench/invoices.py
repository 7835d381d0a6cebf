"""The same baskets in two files: for `lockstock load --replay`, and for the baseline."""

import csv
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .watch import BrokenRun

COLUMNS = ("InvoiceNo", "StockCode", "Quantity", "UnitPrice", "CustomerID")
Row = dict[str, str]

# A gift shop's few days: most baskets are small, a few are huge, and some goods are in many.
GENERATED, CATALOGUE, CUSTOMERS = 350, 2500, 250
LOG_LINES_MEAN, LOG_LINES_DEVIATION, MOST_LINES = 2.3, 1.3, 600
POPULARITY_OFFSET = 80


@dataclass(frozen=True)
class Invoices:
    name: str
    replay_path: Path
    baskets_path: Path
    mean_lines: float


def _read(paths: Sequence[Path]) -> Iterator[Row]:
    """Leaves out returns and credits, as a replay does."""
    for path in paths:
        with path.open(newline="", encoding="utf-8-sig", errors="replace") as file:
            rows = csv.DictReader(file, restval="")
            if missing := [name for name in COLUMNS[:3] if name not in (rows.fieldnames or ())]:
                raise BrokenRun(f"{path} has no column {missing[0]}")
            for row in rows:
                try:
                    if int(row["Quantity"]) > 0 and float(row.get("UnitPrice") or 0) >= 0:
                        yield {name: row.get(name, "").strip() for name in COLUMNS}
                except ValueError as error:
                    raise BrokenRun(f"{path}, line {rows.line_num}: {error}") from None


def _generate() -> Iterator[Row]:
    chance = random.Random(1)
    weights = [1 / (POPULARITY_OFFSET + rank) for rank in range(CATALOGUE)]
    codes = chance.sample(range(10_000, 100_000), CATALOGUE)
    for number in range(GENERATED):
        lines = 1 + int(chance.lognormvariate(LOG_LINES_MEAN, LOG_LINES_DEVIATION))
        customer = chance.randrange(CUSTOMERS)
        for code in chance.choices(codes, weights, k=min(lines, MOST_LINES)):
            yield dict(zip(COLUMNS, map(str, (number, code, chance.randint(1, 12), 2.5, customer))))


def prepare(paths: Sequence[Path], folder: Path) -> Invoices:
    """From CSV files, or generated if there are none."""
    rows = list(_read(paths) if paths else _generate())
    if not rows:
        raise BrokenRun(f"{paths[0]} has no row with a quantity above 0")
    codes = sorted({row["StockCode"] for row in rows})
    numbers = {code: number for number, code in enumerate(codes, 1)}
    baskets: dict[str, Counter[int]] = defaultdict(Counter)
    for row in rows:
        baskets[row["InvoiceNo"]][numbers[row["StockCode"]]] += int(row["Quantity"])

    invoices = Invoices("real invoices" if paths else "generated baskets", folder / "invoices.csv",
                        folder / "baskets.txt", len(rows) / len(baskets))
    with invoices.replay_path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        writer.writerows(rows)
    invoices.baskets_path.write_text("".join(
        " ".join(f"{sku}:{units}" for sku, units in sorted(basket.items())) + "\n"
        for basket in baskets.values()))
    return invoices
