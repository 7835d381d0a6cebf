"""The shop's side of each story: the `lockstock` command line."""

import json
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import programs
import screen
from programs import Settings
from waiting import PATIENCE_S, Failure, check_signals, expect, wait_until

Body = dict[str, Any]

EXIT_DONE, EXIT_REFUSED, EXIT_UNKNOWN = 0, 1, 3


@dataclass(frozen=True)
class Reply:
    status: int
    body: Body

    @property
    def outcome(self) -> str:
        """The state of an order or a reservation, or else an error's reason or code."""
        if self.status == EXIT_DONE:
            return str(self.body.get("state", "OK"))
        return str(self.body.get("reason") or self.body.get("code"))

    def __str__(self) -> str:
        if self.status == EXIT_DONE:
            return self.outcome
        return f"{self.outcome}: {self.body.get('message')} (exit {self.status})"


@dataclass(frozen=True)
class Level:
    on_hand: int
    locked: int

    def __str__(self) -> str:
        return f"{self.on_hand} on hand, {self.locked} locked"


class Shop:
    """A command is what a user would type after `lockstock`."""

    def __init__(self, program: Path, settings: Settings) -> None:
        self._program = program
        self._settings = settings

    def run(self, command: str, outcome: str) -> Reply:
        """Shows a command and its reply, which must have this outcome."""
        reply = self._ask(command)
        _show(command, reply)
        expect(reply.outcome, outcome, "the outcome")
        return reply

    def run_unanswered(self, command: str) -> None:
        """Shows a command that must end with its outcome unknown."""
        reply = self._ask_once(command)
        _show(command, reply)
        expect(reply.status, EXIT_UNKNOWN, "the exit status")

    def stock_up(self, sku: str, quantity: int) -> None:
        self.run(f"stock count {sku} {quantity}", "OK")
        self.expect_level("before", sku, on_hand=quantity, locked=0)

    def show_level(self, moment: str, sku: str) -> Level:
        level = self._level(sku)
        screen.level(moment, f"{sku} has {level}")
        return level

    def expect_level(self, moment: str, sku: str, on_hand: int, locked: int) -> None:
        expect(self.show_level(moment, sku), Level(on_hand, locked), f"the level of {sku}")

    def reservation(self, order_id: str) -> Reply:
        request = json.dumps({"order_id": order_id})
        return self._ask(shlex.join(["call", "lockstock.v1.StockService/GetReservation", request]))

    def wait_for_reservation(self, order_id: str, state: str) -> float:
        """Waits for a lock to end, and returns how many seconds it lasted."""
        wait_until(lambda: self.reservation(order_id).outcome != "LOCKED", "the lock to end")
        reply = self.reservation(order_id)
        expect(reply.outcome, state, "the reservation")
        seconds = float(reply.body["settled_at_ms"] - reply.body["locked_at_ms"]) / 1000
        screen.event(f"The reservation is {state}, {seconds:.1f} s after the lock.")
        return seconds

    def wait_for_stock(self, order: Reply) -> None:
        """Waits until stock has applied the order's journal, as far as this reply has it."""
        order_id, length = order.body["order_id"], order.body["journal_length"]
        wait_until(lambda: self.reservation(order_id).body.get("applied") == length,
                   "stock to follow the order")

    def expect_never_locked(self, order_id: str) -> None:
        expect(self.reservation(order_id).outcome, "NOT_FOUND", "the reservation")

    def wait_until_healthy(self) -> None:
        wait_until(lambda: self._ask_once("status").status == EXIT_DONE, "healthy services")

    def _level(self, sku: str) -> Level:
        reply = self._ask(f"stock get {sku}")
        expect(reply.outcome, "OK", f"the reply to stock get {sku}")
        levels = reply.body["levels"]
        return Level(sum(row["on_hand"] for row in levels), sum(row["locked"] for row in levels))

    def _ask(self, command: str) -> Reply:
        """Repeats a command while its outcome is unknown, as any client should."""
        replies: list[Reply] = []

        def is_answered() -> bool:
            replies.append(self._ask_once(command))
            return replies[-1].status != EXIT_UNKNOWN

        wait_until(is_answered, f"an answer to lockstock {command}")
        return replies[-1]

    def _ask_once(self, command: str) -> Reply:
        check_signals()
        result = programs.run(
            [self._program, *shlex.split(command), "--json"], self._settings, PATIENCE_S)
        failure = Failure(
            f"lockstock {command} exited with {result.returncode}:\n{result.stdout}{result.stderr}")
        if result.returncode not in (EXIT_DONE, EXIT_REFUSED, EXIT_UNKNOWN):
            raise failure
        try:
            return Reply(result.returncode, json.loads(result.stdout))
        except json.JSONDecodeError:
            raise failure from None


def _show(command: str, reply: Reply) -> None:
    screen.command(["lockstock", *shlex.split(command)])
    screen.reply(str(reply))
