"""Runs `lockstock` as a user does. The other test_cli files share this."""

import json
import re
import subprocess
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from support.process import SANITIZER_OPTIONS, SANITIZER_REPORT
from support.stack import neutral_environment
from support.waiting import PATIENCE_S

DONE, REFUSED, USAGE, UNKNOWN = range(4)


@dataclass(frozen=True)
class Output:
    out: str
    err: str

    @property
    def rows(self):
        """The cells of each line of stdout."""
        return [re.split(r" {2,}", line.strip()) for line in self.out.splitlines()]

    def column(self, title):
        """The cells under that title, in the first table that has it."""
        titles, *rest = dropwhile(lambda row: title not in row, self.rows)
        return [row[titles.index(title)]
                for row in takewhile(lambda row: len(row) == len(titles), rest)]

    @property
    def error_words(self):
        """Stderr with one space between words."""
        return " ".join(self.err.split())


class Cli:
    """A setting is a keyword in lower case. None leaves it unset."""

    def __init__(self, shop, zone="UTC", **changes):
        self.program = shop.stack.bin_dir / "lockstock"
        self.state_folder = shop.stack.folder / "cli-state"
        settings = {
            "order_url": shop.order.url, "stock_url": shop.stock.url, "amqp_url": shop.amqp_url,
            "token": shop.token, "timeout": "30s",
        } | changes
        self.environment = SANITIZER_OPTIONS | neutral_environment() | {
            "TZ": zone, "XDG_STATE_HOME": str(self.state_folder)} | {
            f"LOCKSTOCK_{name.upper()}": value for name, value in settings.items() if value}

    def run(self, *arguments, status=DONE, stdin=""):
        result = subprocess.run(
            [self.program, *arguments], env=self.environment, input=stdin, capture_output=True,
            encoding="utf-8", timeout=PATIENCE_S)
        assert not SANITIZER_REPORT.search(result.stderr), result.stderr
        assert result.returncode == status, result.stdout + result.stderr
        return Output(result.stdout, result.stderr)

    def json(self, *arguments, **options):
        return json.loads(self.run("--json", *arguments, **options).out)
